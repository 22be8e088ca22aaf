"""Backing up, restoring, upgrading and deleting a project, alone and while others work in it."""

import io
import sqlite3
import subprocess
import sys
import threading
from contextlib import ExitStack, closing

import pytest
from scripted import agreeable
from support import command, llm, protocol, studies, until

from workbench import InputError, Project, ProjectBusyError, StorageError, library
from workbench.storage import backups, checks, database, deleting, schema

# Decides until told to stop, and names each decision once it is saved.
PERSON = """
import itertools, sys, threading, workbench
project, name = workbench.Project(sys.argv[1]), sys.argv[2]
(listener := threading.Thread(target=sys.stdin.read)).start()
for count in itertools.count():
    project.decide(1 + count % 100, "include", by=name, note=f"{name}/{count}")
    print(f"{name}/{count}", flush=True)
    listener.join(0.02)
    if not listener.is_alive():
        break
"""


def query(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(sql).fetchall()


def dump(path):
    tables = query(path, "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage")
    rows = {table: query(path, f"SELECT * FROM {table}") for (table,) in tables}
    return rows | {"settings": [row for row in rows["settings"] if row[0] != "revision"]}  # which a restore raises


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_a_backup_is_one_file_and_restores_every_row(project, server, tmp_path):
    project.run(protocol(llm(server)), show_progress=False)
    project.attach(1, [("paper.txt", b"We randomised adults.")])
    (folder := tmp_path / "100% kept? #1 é").mkdir()
    with closing(sqlite3.connect(project.path)) as other:
        other.execute("SELECT * FROM records")  # keeps the next decision in the log, and out of the file itself
        project.decide(1, "exclude", by="first")
        backup = project.backup(folder / "review.backup")
    before = files(folder)
    restored = Project.restore(backup, tmp_path / "again.db")
    assert list(before) == ["review.backup"] and files(folder) == before
    assert dump(restored.path) == dump(project.path) and restored.people() == ["first"]
    assert restored.run(show_progress=False).state == "done" and len(server.calls) == 6


def test_the_commands(project, tmp_path):
    assert "Wrote" in command("backup", project.path, tmp_path / "a.backup").stdout
    assert "Restored" in command("restore", tmp_path / "a.backup", tmp_path / "new.db").stdout
    assert dump(tmp_path / "new.db") == dump(project.path)
    assert "never overwrites" in command("restore", tmp_path / "a.backup", project.path, status=2).stderr


def test_a_backup_replaces_only_an_earlier_backup_of_the_same_project(project, tmp_path):
    earlier = project.backup(tmp_path / "nightly.backup")
    project.decide(1, "include", by="first")
    assert Project(project.backup(earlier)).people() == ["first"]
    Project(project.backup(tmp_path / "worked in")).decide(2, "include", by="second")
    Project.restore(earlier, tmp_path / "restored.db")
    Project(tmp_path / "other.db").backup(tmp_path / "other.backup")
    (tmp_path / "thesis.txt").write_text("Years of work")
    before = files(tmp_path)
    for name, message in {
        **dict.fromkeys(("worked in", "restored.db", "other.db", "other.backup", "thesis.txt"), "not a backup of this"),
        "review.db": "the project itself",
        "review.db-wal": "working files",
        ".": "is a folder",
        "missing/a.backup": "no folder",
        "x" * 300: "too long",
    }.items():
        with pytest.raises(InputError, match=message):
            project.backup(tmp_path / name)
    assert files(tmp_path) == before


def test_a_failed_backup_leaves_the_earlier_one(project, tmp_path, monkeypatch):
    earlier, connect = project.backup(tmp_path / "nightly.backup"), checks.connect
    before = files(tmp_path)

    def on_a_small_disk(path, *how):
        connection = connect(path, *how)
        if path != project.path and path != earlier:
            connection.execute("PRAGMA max_page_count = 5")  # SQLite's own way to be full
        return connection

    monkeypatch.setattr(checks, "connect", on_a_small_disk)
    with pytest.raises(StorageError, match="nightly.backup is full"):
        project.backup(earlier)
    assert files(tmp_path) == before


def test_restoring_never_overwrites(project, tmp_path):
    backup = project.backup(tmp_path / "a.backup")
    (tmp_path / "crashed.db-wal").write_bytes(b"left behind")
    before = files(tmp_path)
    for source, name, message in (
        (backup, "review.db", "never overwrites"),
        (backup, "crashed.db", "crashed.db-wal already exists"),
        (tmp_path / "missing", "new.db", "no backup file"),
    ):
        with pytest.raises(InputError, match=message):
            Project.restore(source, tmp_path / name)
    with pytest.raises(StorageError, match=r"^upload\.csv is not a Review Workbench"):
        library.restore(io.BytesIO(b""), "upload.csv", "New")
    assert files(tmp_path) == before and not library.projects()


def test_an_open_project_follows_a_backup_restored_in_its_place(project, tmp_path):
    backup = project.backup(tmp_path / "a.backup")
    project.decide(1, "include", by="first")
    assert project.results()["verdict"][0] == "include"
    deleting.delete(project.path)
    Project.restore(backup, project.path)
    assert project.results()["verdict"][0] == "pending"


def add_step(monkeypatch, *statements):
    """Become the next release."""
    monkeypatch.setitem(schema._STEPS, "next", list(statements))
    for module in (backups, checks, database, schema):
        monkeypatch.setattr(module, "FORMAT_VERSION", len(schema._STEPS))


def test_an_upgrade_is_backed_up_first(project, tmp_path, monkeypatch):
    before, name = dump(project.path), f"review.format-{schema.FORMAT_VERSION}"
    (taken := tmp_path / f"{name}.backup").write_text("Not ours")
    with monkeypatch.context() as patch:
        add_step(patch, "CREATE TABLE later (x)")
        Project(project.path), Project(project.path)
        restored = Project.restore(backup := tmp_path / f"{name}.2.backup", tmp_path / "restored.db")
        assert "later" in dump(project.path) and "later" in dump(restored.path)
    assert set(tmp_path.glob("*.backup")) == {taken, backup} and taken.read_text() == "Not ours"
    assert dump(Project.restore(backup, tmp_path / "older.db").path) == before
    with pytest.raises(StorageError, match="newer"):
        project.decide(1, "include", by="someone who had it open")


def test_an_upgrade_that_fails_or_has_no_backup_changes_nothing(project, monkeypatch):
    before = project.path.read_bytes()
    add_step(monkeypatch, "CREATE TABLE later (x)", "SELECT * FROM missing")
    with pytest.raises(sqlite3.OperationalError):
        Project(project.path)

    def full(source, target):
        raise checks.trouble(sqlite3.SQLITE_FULL, target)

    monkeypatch.setattr(backups, "write", full)
    with pytest.raises(StorageError, match="the backup that comes first failed.* is full"):
        Project(project.path)
    assert project.path.read_bytes() == before


def test_deleting_waits_for_the_run_and_leaves_backups(project, server, tmp_path):
    release = threading.Event()
    server.script = lambda call: release.wait(60) and agreeable(call)
    run = project.start(protocol(llm(server)))
    project.backup(tmp_path / "review.backup")
    with pytest.raises(ProjectBusyError, match="stop the run"):
        deleting.delete(project.path)
    release.set()
    run.wait()
    (tmp_path / "damaged.db").write_bytes(b"Not a database at all")
    deleting.delete(tmp_path / "damaged.db")
    deleting.delete(project.path)
    with pytest.raises(StorageError, match="moved or deleted"):
        project.decide(1, "include", by="someone who had it open")
    assert list(files(tmp_path)) == ["review.backup"]


def test_five_people_and_a_backup_during_a_run(empty, server, tmp_path):
    empty.import_records(studies(100), keep_duplicates=True)
    backed_up = threading.Event()
    server.script = lambda call: (call.number < 100 or backed_up.wait(120)) and agreeable(call)
    with ExitStack() as stack:
        launch = [sys.executable, "-c", PERSON, empty.path]
        people = [stack.enter_context(subprocess.Popen([*launch, n], stdin=-1, stdout=-1, text=True)) for n in "abcde"]
        for person in people:
            stack.callback(person.stdin.close)
        stack.callback(backed_up.set)
        earlier = [person.stdout.readline().strip() for person in people]
        run = empty.start(protocol(llm(server)))
        done = until(lambda: empty.status()["reviews"]["done"])
        backup = empty.backup(tmp_path / "review.backup")
        backed_up.set()
        assert run.wait().done == len(server.calls) == 100
        for person in people:
            person.stdin.close()
        made = earlier + [mark for person in people for mark in person.stdout.read().split()]
    assert [person.returncode for person in people] == [0] * 5
    assert sorted(note for (note,) in query(empty.path, "SELECT note FROM decisions")) == sorted(made)

    restored = Project.restore(backup, tmp_path / "restored.db")
    kept, whole = dump(restored.path), dump(empty.path)
    for table in ("records", "decisions", "reviews", "answers"):
        assert kept[table] == whole[table][: len(kept[table])]
    assert {note for (note,) in query(restored.path, "SELECT note FROM decisions")} >= set(earlier)
    assert len(kept["reviews"]) >= done and not query(restored.path, "PRAGMA foreign_key_check")
    assert restored.progress().state == "interrupted" and restored.run(show_progress=False).state == "done"
