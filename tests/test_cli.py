import sqlite3

import pytest
from support import ROOT, command, free_port, llm, protocol, read_csv, studies

from workbench import Project, StorageError
from workbench.cli import cli


def test_import_run_decide_export(tmp_path, server):
    path = tmp_path / "review.db"
    studies(4, site=["a", "b", "c", "d"]).to_csv(tmp_path / "in.csv", index=False)
    protocol(llm(server)).to_toml(tmp_path / "protocol.toml")
    assert command("import", path, tmp_path / "in.csv", "--json")["records"] == 4
    assert command("run", path, tmp_path / "protocol.toml", "--limit", 3, "--json", status=3)["reviews"]["pending"] == 1
    assert command("run", path, "--json")["reviews"] == {"done": 4, "failed": 0, "pending": 0}
    command("decide", path, 2, "exclude", "--by", "me", "--note", "children")
    command("export", path, tmp_path / "out.csv")
    rows = read_csv(tmp_path / "out.csv")
    assert list(rows[0])[:9] == "record_id title abstract doi site duplicate_of verdict decided_by priority".split()  # noqa: SIM905
    assert [(row["verdict"], row["decided_by"]) for row in rows[:2]] == [("include", "panel"), ("exclude", "human")]
    assert "4 done" in command("status", path).stdout


def test_bad_input_exits_2_and_leaves_nothing(tmp_path, project):
    (tmp_path / "empty.csv").touch()
    assert "is empty" in command("import", tmp_path / "new.db", tmp_path / "empty.csv", status=2).stderr
    assert "no project" in command("status", tmp_path / "new.db", "--json", status=2)["error"]
    assert not list(tmp_path.glob("new*"))
    assert "no criteria" in command("run", project.path, status=2).stderr
    assert "no record 99" in command("decide", project.path, 99, "include", "--by", "me", status=2).stderr
    assert "not a verdict" in command("decide", project.path, 1, "keep", "--by", "me", status=2).stderr
    assert ".csv" in command("export", project.path, tmp_path / "out.pdf", status=2).stderr
    assert "cannot be written" in command("export", project.path, tmp_path / "no" / "out.csv", status=2).stderr


def test_an_unreachable_endpoint_exits_3_with_the_work_pending(project, server):
    project.set_protocol(protocol(llm(server, api_base=f"http://127.0.0.1:{free_port()}/v1")))
    assert "cannot be reached" in command("run", project.path, status=3).stderr
    assert project.status()["reviews"] == {"done": 0, "failed": 0, "pending": 6}


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("CREATE TABLE t (x)", "another program"),
        ("PRAGMA application_id = 0x52574231; PRAGMA user_version = 99", "newer"),
    ],
)
def test_a_foreign_or_newer_file_is_left_untouched(tmp_path, sql, message):
    path = tmp_path / "other.db"
    sqlite3.connect(path).executescript(sql).connection.close()
    before = path.read_bytes()
    with pytest.raises(StorageError, match=message):
        Project(path)
    assert path.read_bytes() == before


def test_every_command_and_flag_is_documented():
    import typer

    manual = (ROOT / "docs" / "commands.md").read_text()
    for name, entry in typer.main.get_command(cli).commands.items():
        assert f"workbench {name}" in manual
        for flag in (flag for parameter in entry.params for flag in parameter.opts if flag.startswith("--")):
            assert flag in manual
