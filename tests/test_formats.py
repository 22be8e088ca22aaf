"""Projects and protocols written by each released format open whole. `formats/make.py` writes today's."""

import hashlib
import json
import shutil
from pathlib import Path

import family
import pytest
from test_backups import dump, query

from workbench import PassageSearch, Project, Protocol
from workbench.storage.schema import FORMAT_VERSION

FORMATS = Path(__file__).with_name("formats")
KEPT = sorted(FORMATS.glob("[0-9]*"))
each_format = pytest.mark.parametrize("folder", KEPT, ids=lambda folder: folder.name)


def observed(project):
    """What a user sees of a project, as plain JSON."""
    report = project.report(project.path.with_name("frozen.html"), frozen=1).read_text("utf-8")
    results = project.results().items()
    seen = {
        "status": project.status(),
        "flow": {name: sorted(counts.items()) for name, counts in vars(project.flow().total).items()},
        "results": {name: json.loads(cells.to_json(orient="values", double_precision=4)) for name, cells in results},
        "team": project.team.settings(),
        "people": project.people(),
        "tagged": sorted(project.search("tag:follow up")),
        "found": sorted(project.search("randomised")),
        "sample_sizes": project.extraction()["sample_size"].dropna().tolist(),
        "documents": {each.name: project.document_file(each.id).decode() for each in project.documents()},
        "studies": project.studies(),
        "audit_sample": project.audit_sample(),
        "frozen_report": hashlib.sha256(report.encode()).hexdigest(),
    }
    return json.loads(json.dumps(seen))


def within(found, expected):
    """As much of `found` as `expected` speaks of, since a later version may tell more."""
    if isinstance(found, dict) and isinstance(expected, dict):
        return {key: within(found[key], expected[key]) for key in expected if key in found}
    return found


def copied(folder, tmp_path):
    return Path(shutil.copyfile(folder / "project.db", tmp_path / "project.db"))


def test_the_current_format_is_kept():
    assert FORMATS / str(FORMAT_VERSION) in KEPT, "A new format needs its sample: python tests/formats/make.py"


@each_format
def test_a_project_opens_whole(folder, tmp_path, empty):
    path = copied(folder, tmp_path)
    assert query(path, "PRAGMA user_version") == [(int(folder.name),)]
    assert not [table for table, rows in dump(path).items() if not rows], "Give these rows in tests/formats/make.py"
    project, expected = Project(path), json.loads((folder / "expected.json").read_text("utf-8"))
    schema = "SELECT name, sql FROM sqlite_master ORDER BY name"
    assert query(path, schema) == query(empty.path, schema), "A released step of the schema was edited: add another"
    assert query(path, "PRAGMA integrity_check") == [("ok",)] and not query(path, "PRAGMA foreign_key_check")
    assert within(observed(project), expected) == expected
    assert any(tmp_path.glob("*.backup")) == (int(folder.name) < FORMAT_VERSION)
    assert project.search_documents("adults", 1, settings=PassageSearch(semantic=False)) and project.transcript(
        1, "full_text"
    )
    assert project.report(tmp_path / "report.html").stat().st_size


@each_format
def test_its_protocol_reads_the_same_and_buys_nothing_again(folder, tmp_path, server):
    project, kept = Project(copied(folder, tmp_path)), Protocol.from_toml(folder / "protocol.toml")
    assert kept == project.protocol == Protocol.parse_toml(kept.to_toml())
    server.script, before = family.script, dump(project.path)
    moved = [each.replace(api_base=server.url) if each.api_base else each for each in kept.reviewers]
    project.run(kept.replace(reviewers=moved), show_progress=False)
    assert {(call.model, call.number) for call in server.calls} == {("extractor", 3), ("scorer", 4)}  # had failed
    after = dump(project.path)
    assert (after["versions"], after["reviews"]) == (before["versions"], before["reviews"])
