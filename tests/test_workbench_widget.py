"""The steps that a notebook reaches through Workbench's tabs."""

import io

import pandas as pd
import pytest
from clicking import choose, click, desk_of, download, find, from_browser, text, upload, visit
from scripted import screening
from support import column, llm, protocol, studies, until

from workbench import Project, Protocol, Team
from workbench.components import consent, protocol_files, team_form
from workbench.components.steps import STEPS
from workbench.project import queries
from workbench.widgets import Workbench


def test_files_are_settled_named_imported_and_undone(empty):
    sheets = io.BytesIO()
    with pd.ExcelWriter(sheets) as book:
        studies(1).to_excel(book, sheet_name="Old", index=False)
        studies(2, first=7).set_axis(["title", "gist"], axis=1).to_excel(book, sheet_name="New", index=False)
    bench = Workbench(empty)
    upload(bench, "Upload search results", {"blank.csv": b"", "search.xlsx": sheets.getvalue()})
    assert 'role="alert"' in text(bench) and "blank.csv" in text(bench)
    assert find(bench, "Import 2 files").disabled
    click(bench, "Remove")
    choose(bench, "Which sheet holds the records?", "New")
    choose(bench, "Abstract column", "gist")
    choose(bench, "Source", "<b>Embase")
    choose(bench, "Date of the search", "March")
    click(bench, "Import 1 file")
    assert "is not a date" in text(bench) and not empty.imports()
    choose(bench, "Date of the search", "2026-03-31")
    click(bench, "Import 1 file")
    [entry] = empty.imports()
    assert (entry.search.source, entry.search.date, entry.with_abstract) == ("<b>Embase", "2026-03-31", 2)
    choose(bench, "Platform", "Ovid")
    click(bench, "Save the details")
    assert empty.imports()[0].search.platform == "Ovid"
    click(bench, "Undo this import")
    assert not queries.counts(empty)[0]


def test_duplicates_are_settled_and_records_and_decisions_added(empty):
    title = "Treadmill training for walking after stroke: a randomised trial"
    empty.import_records(pd.DataFrame({"title": [title, title], "old": ["include", ""]}))
    bench = Workbench(empty)
    assert "Possible duplicates to check: 1 pair" in text(bench)
    visit(bench, "Duplicates")
    click(bench, "Same: link them")
    assert empty.duplicate_groups() == [[1, 2]]
    click(bench, "Unlink record 2")
    assert not empty.duplicate_groups() and "No possible duplicates" in text(bench)
    visit(bench, "Add by hand")
    choose(bench, "Title", "Found in a reference list")
    click(bench, "Add the record")
    assert queries.counts(empty)[0] == 3 and not find(bench, "Title").value
    visit(bench, "Earlier decisions")
    choose(bench, "Column with the verdicts", "old")
    click(bench, "Bring them in")
    assert empty.results().verdict[0] == "include"
    click(bench, "Undo their latest decisions")
    assert "Took back 1 decision" in text(bench)


@pytest.fixture
def scored(empty):
    left = [5] * 4 + [1] * 26
    empty.import_records(studies(30, left=left, right=left, label=[1] * 5 + [0] * 25), keep_duplicates=True)
    empty.run(protocol(column("left"), column("right")), show_progress=False)
    return empty


@pytest.mark.parametrize("state", ["empty", "scored", "blind"])
def test_every_step_opens(request, state):
    project = request.getfixturevalue("empty" if state == "empty" else "scored")
    project.set_team(Team(blind=state == "blind"))
    bench = Workbench(project)
    for step in STEPS.values():
        visit(bench, step.title)
        assert 'role="alert"' not in text(bench) and (state != "blind" or "Study" not in text(bench)), step


def test_a_protocol_is_downloaded_loaded_and_gone_back_to(project, server, tmp_path):
    project.run(first := protocol(llm(server)), show_progress=False)
    bench = Workbench(project, by="me")
    click(bench, "→ Next: write your criteria")
    assert Protocol.parse_toml(download(bench, "Download protocol.toml"), "protocol.toml") == first
    choose(bench, protocol_files.INCLUDE, "Children")
    click(bench, "Save criteria")
    assert "costs nothing" in text(bench)
    server.script = lambda call: screening(call, 1)
    click(bench, "→ Next: run the reviewers")
    choose(bench, "Records in the pilot", 2)
    from_browser(find(bench, "For alice"), key="sk-secret")
    click(bench, "Pilot first")
    until(lambda: "The chosen records are done" in text(bench))
    assert len(server.calls) == 8 and server.calls[-1].headers["authorization"] == "Bearer sk-secret"
    visit(bench, "4. Results")
    visit(bench, "Since the criteria changed")
    assert "Panel verdicts that changed: 2" in text(bench)

    visit(bench, "2. Criteria and reviewers")
    find(bench, "Protocols that were run before").index = 1
    click(bench, "Go back to this protocol")
    assert project.protocol == first
    protocol(llm(server, prompt_folder=tmp_path)).to_toml(tmp_path / "theirs.toml")
    upload(bench, "Load a protocol (TOML)", {"theirs.toml": (tmp_path / "theirs.toml").read_bytes()})
    click(bench, "Use this protocol")
    assert project.protocol == first
    choose(bench, consent.AGREE, True)
    click(bench, "Use this protocol")
    assert project.protocol != first and not project.permissions()


def test_a_record_is_found_and_opened_at_the_desk(scored):
    bench = Workbench(scored, by="me")
    visit(bench, "4. Results")
    visit(bench, "Records")
    choose(bench, "Search", "#17")
    click(bench, "Open it at the desk")
    assert desk_of(bench).view["record"] == 17


def test_an_audit_is_drawn_once_and_a_cut_off_applied(scored):
    for record_id in (1, 2, 3, 4):
        scored.decide(record_id, "include", by="me")
    bench = Workbench(scored, by="me")
    visit(bench, "Stopping and audit")
    choose(bench, "Sample size", 3)
    draw = find(bench, "Draw the sample")
    draw.click()
    draw.click()
    assert len(scored.recall()[0].audits) == 1 and len(scored.audit_sample()) == 3
    click(bench, '→ Screen the queue "Audit sample"')
    for _ in range(3):
        from_browser(desk := desk_of(bench), **desk.view, action="decide", value="exclude")
    click(bench, "→ Can I stop yet?")
    choose(bench, "Extend the sample to", 5)
    click(bench, "Extend the sample")
    assert len(scored.audit_sample()) == 2

    visit(bench, "Reviewer accuracy")
    assert "kept 4 of 5 includes" in text(bench) and "Study 5 of" in text(bench)
    choose(bench, "Share of the includes that a cut-off must keep", 0.8)
    click(bench, "Apply the highest cut-off")
    assert scored.protocol.priority_cutoff is not None
    click(bench, "Remove the cut-off")
    assert scored.protocol.priority_cutoff is None


def test_exports_keep_to_blind_mode_and_a_backup_restores(scored, tmp_path):
    scored.decide(9, "include", by="me")
    bench = Workbench(scored, by="me")
    visit(bench, "7. Report")
    choose(bench, "include", True)
    assert download(bench, "Download RIS").count(b"TY  - ") == 5
    click(bench, "Freeze today's report")
    assert b"PRISMA" in download(bench, "Download report 1")
    visit(bench, "Team")
    choose(bench, team_form.FIELDS[0].label, True)
    choose(bench, "How many people must decide each record", "2")
    choose(bench, "Someone new who settles conflicts", "senior")
    click(bench, "Save")
    assert scored.team == Team(blind=True, people_per_record=2, adjudicators=["senior"])
    visit(bench, "7. Report")
    choose(bench, "include", False)
    assert download(bench, "Download RIS").count(b"TY  - ") == 1 and "PRISMA" not in text(bench)
    choose(bench, "Show the report anyway", True)
    assert b"PRISMA" in download(bench, "Download the report")
    visit(bench, "Backup")
    (tmp_path / "kept").write_bytes(download(bench, "Make a backup"))
    assert Project.restore(tmp_path / "kept", tmp_path / "again.db").people() == ["me"]
