"""The full-text stage as people use it, and all that reports on it."""

import pytest
from scripted import honest
from support import column, command, llm, protocol, read_csv, studies
from test_report import text_of

from workbench import Criteria, InputError, Search, Team
from workbench.components import extracted_table, full_text_results, panel_flow, summaries, transcript
from workbench.project import queries
from workbench.widgets import Dashboard

FULL = Criteria(include=["Adults", "Walking is measured"], exclude=["A crossover trial"])
PAPER = [("paper.txt", b"Background\nWalking matters.\fMethods\nWe randomised 120 adults after a stroke in Leeds.")]
KEYWORDS = {"search": {"semantic": False}}


def assess(project, record_id, verdict, by=("first", "second"), **how):
    for person in [by] if isinstance(by, str) else by:
        project.decide(record_id, verdict, by=person, stage="full_text", **how)


@pytest.fixture
def sought(empty):
    """Seven of eight records are sought."""
    records = studies(8, model=[5] * 7 + [1], authors=["Doe, J; Roe, R"] * 8, year=["2020"] * 8)
    empty.import_records(records, keep_duplicates=True)
    empty.run(protocol(column("model"), full_text_criteria=FULL), show_progress=False)
    return empty


@pytest.fixture
def finished(sought):
    for key in (1, 2, 3):
        assess(sought, key, "include")
    sought.group_reports([2, 1], by="first")
    assess(sought, 4, "exclude", reason="inclusion_2")
    for key, state in ((5, "not_retrieved"), (6, "awaiting_classification"), (7, "ongoing")):
        sought.set_retrieval(key, state, by="first", note="Asked the library")
    return sought


def cell(project, record_id, name):
    return project.results().set_index("record_id").loc[record_id, name]


def test_a_verdict_sets_a_state_aside_and_a_state_outranks_unsure(sought):
    sought.set_retrieval(1, "awaiting_classification", by="first")
    assess(sought, 1, "include", "first")
    assert (cell(sought, 1, "full_text_verdict"), cell(sought, 1, "full_text_state")) == ("include", "")
    assess(sought, 1, "exclude", "second")
    assert sought.flow().total.full_text == {"awaiting_classification": 1, "pending": 6}
    sought.set_retrieval(1, None, by="second")
    assert sought.status()["full_text"]["conflicts"] == 1


def test_the_list_to_retrieve(sought, tmp_path):
    sought.attach(1, PAPER)
    sought.attach(2, [("broken.pdf", b"%PDF-1.4 and no more")])
    sought.set_retrieval(3, "ongoing", by="first")
    assess(sought, 4, "unsure", "first")
    assert [record.id for record in sought.to_retrieve()] == [2, 5, 6, 7]
    [first, *_] = read_csv(sought.export_to_retrieve(tmp_path / "wanted.csv"))
    assert first["citation"] == "Doe, J; Roe, R. Study 2 of walking practice. 2020."
    assert sought.export_to_retrieve(tmp_path / "wanted.ris").read_text("utf-8").count("ER  -") == 4


def test_studies_are_joined_left_and_follow_duplicates(sought):
    sought.group_reports([1, 2], by="first")
    sought.group_reports([3, 4], by="first")
    sought.group_reports([4, 2], by="second")
    sought.ungroup_report(1, by="first")
    assert sought.studies() == [[2, 3, 4]]
    assert sought.results()["study_id"].tolist()[:5] == [1, 2, 2, 2, 5]
    sought.link(3, 4)
    assert sought.studies() == [[2, 3]]
    sought.unlink(4)
    assert sought.studies() == [[2, 3, 4]]


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda p: p.set_retrieval(1, "lost", by="first"), "not a state"),
        (lambda p: p.set_retrieval(8, "ongoing", by="first"), "not sought"),
        (lambda p: p.set_retrieval(1, "ongoing", by=" "), "name"),
        (lambda p: p.group_reports([1, 1], by="first"), "at least two"),
        (lambda p: p.group_reports([1, 99], by="first"), "no record 99"),
        (lambda p: p.ungroup_report(1, by="first"), "not grouped"),
        (lambda p: p.export_excluded(p.path.with_suffix(".pdf")), ".csv or .ris"),
        (lambda p: p.export_to_retrieve(p.path), "project file itself"),
        (lambda p: p.export(p.path.with_suffix(".csv"), full_text="maybe"), "not a verdict"),
    ],
)
def test_bad_input_changes_nothing(sought, attempt, message):
    with pytest.raises(InputError, match=message):
        attempt(sought)
    assert not sought.studies() and len(sought.to_retrieve()) == 7


def test_one_primary_reason(sought):
    assess(sought, 1, "exclude", "first", reason="Too small")
    assert cell(sought, 1, "full_text_reason") == "Too small"
    assess(sought, 1, "exclude", "second", reason="a crossover trial")
    assess(sought, 1, "exclude", "third", reason="Not met: Walking is measured")
    assess(sought, 1, "exclude", "fourth", reason="exclusion_1")
    assert cell(sought, 1, "full_text_reason") == "Not met: Walking is measured"
    assess(sought, 1, "exclude", "first", reason="Retracted", origin="adjudication")
    assert cell(sought, 1, "full_text_reason") == "Retracted"


def test_the_finished_stage_in_the_report_the_log_and_the_exports(finished, tmp_path):
    assert not finished.flow().draft
    text = text_of(finished)
    for said in (
        "Reports sought for retrieval (n = 7)",
        "Reports not retrieved (n = 1)",
        "Reports assessed for eligibility (n = 6)",
        "Not met: Walking is measured (n = 1)",
        "Reports awaiting classification (n = 1)",
        "Reports of ongoing studies (n = 1)",
        "Studies included in the review (n = 2)",
        "Reports of included studies (n = 3)",
        "criteria of their own",
        "4 by 2 people; the project asked for 2 people per report",
        "full-text decisions was on",
        "Study 4 of walking practice. 2020. Not met: Walking is measured",
    ):
        assert said in text
    log = {(row["origin"], row["verdict"]) for row in read_csv(finished.report(tmp_path / "log.csv"))}
    assert {("retrieval", "ongoing"), ("study", "group")} < log
    rows = read_csv(finished.export(tmp_path / "all.csv"))
    assert [row["full_text_verdict"] for row in rows] == [*["include"] * 3, "exclude", *["pending"] * 3, ""]
    assert rows[0]["full_text_decisions"] == "first: include; second: include"
    assert "KW  - Full text: not retrieved" in finished.export(tmp_path / "all.ris").read_text("utf-8")
    assert "Excluded at full text: Not met" in finished.export_excluded(tmp_path / "out.ris").read_text("utf-8")


def test_what_keeps_the_report_a_draft(sought):
    assert not sought.flow().draft
    assess(sought, 1, "exclude", "first")
    assert sought.flow().unfinished == [
        "6 reports not yet assessed",
        "1 report decided at full text by fewer than 2 people",
        "1 report excluded without a reason",
    ]


def test_a_new_report_of_an_earlier_study_is_no_new_study(finished):
    finished.import_records(studies(2, 20), search=Search(round=2, kind="other"), keep_duplicates=True)
    for key in (9, 10):
        finished.decide(key, "include", by="first")
        assess(finished, key, "include")
    finished.group_reports([3, 9], by="first")
    flow = finished.flow()
    assert (flow.previous.studies, flow.new_studies, flow.total.studies, flow.total.included.total()) == (2, 1, 3, 5)
    assert "Of studies included earlier (n = 1)" in text_of(finished, ".svg")


def test_blind_exports_hold_no_one_elses_decision(sought, tmp_path):
    sought.decide(1, "include", by="second")
    assess(sought, 1, "exclude", "first", reason="Secret", note="Secret")
    assess(sought, 2, "include")
    for who in ({"reader": "second"}, {"viewer": "second"}):
        for write in (sought.export, sought.export_excluded):
            assert b"Secret" not in write(tmp_path / "out.csv", **who).read_bytes()
        assert not read_csv(sought.export(tmp_path / "out.csv", full_text="exclude", **who))
        rows = read_csv(sought.export(tmp_path / "out.csv", **who))
        assert [row["full_text_verdict"] for row in rows[:2]] == ["pending", "include"]
    assert "Secret" not in Dashboard(sought, "second", "full_text").tables.value
    assert "Secret" in Dashboard(sought, "first", "full_text").tables.value
    sought.set_team(Team(full_text_blind=False))
    assert b"Secret" in sought.export(tmp_path / "out.csv", reader="second").read_bytes()


def test_the_commands(sought, tmp_path):
    done = command("decide", sought.path, 1, "exclude", "--by", "first", "--stage", "full_text")
    assert "stays a draft" in done.stderr
    command("mark", sought.path, 2, "not-retrieved", "--by", "first")
    assert command("studies", sought.path, 3, 4, "--by", "first", "--json") == {"studies": [[3, 4]]}
    assert len(command("to-retrieve", sought.path, "--json")["reports"]) == 5
    command("excluded", sought.path, tmp_path / "out.csv")
    assert [row["reason"] for row in read_csv(tmp_path / "out.csv")] == ["No reason recorded"]
    command("export", sought.path, tmp_path / "out.csv", "--full-text-verdict", "exclude")
    assert [row["record_id"] for row in read_csv(tmp_path / "out.csv")] == ["1"]


def test_an_evidence_reviewer_alone_advises(project, server, tmp_path):
    server.script = honest
    project.attach(1, PAPER)
    reviewer = llm(server, "agent", kind="evidence", agent=KEYWORDS)
    project.set_protocol(protocol(reviewer, gates={"low_confidence": False}))
    assert project.status()["reviews"]["pending"] == 6
    project.run(show_progress=False)
    assert project.status()["reviews"] == {"done": 6, "failed": 0, "pending": 0}
    assert (cell(project, 1, "round-A_agent_status"), cell(project, 1, "full_text_verdict")) == ("pass", "pending")
    assert cell(project, 2, "round-A_agent_gate") == "no_documents"
    assert project.flow().unfinished == ["6 reports not yet assessed"]
    text = text_of(project)
    for said in ("Sent straight to full text", "only advised", "openai/agent", "up to 10 steps", "that had a confid"):
        assert said in text
    assert "not counted" not in text
    board = queries.board(project, stage="full_text")
    assert "No document is attached" in full_text_results.advised(board)
    assert "1 to include" in panel_flow.render(board)
    assert "paper.txt, page 2" in transcript.render(project.transcript(1, "full_text"))
    assert "Searching" in summaries.trial(project.try_reviewer(reviewer, 1))
    assert "What agent advised" in Dashboard(project).summary.value
    assert ("advice", "include") in {(r["origin"], r["verdict"]) for r in read_csv(project.report(tmp_path / "a.csv"))}


def test_values_from_a_full_text_have_a_page_and_can_be_corrected(project, server):
    server.script = lambda call: {"size": {"quote": "We randomised 120 adults", "value": 120}}
    project.attach(1, PAPER)
    reviewer = llm(server, "reader", kind="abstraction", fields={"size": "int"}, full_text=True, agent=KEYWORDS)
    project.run(protocol(reviewer), show_progress=False)
    assert project.extraction().loc[0, ["size", "size_document", "size_page"]].tolist() == [120, "paper.txt", 2]
    rows = queries.extracted(project, queries.board(project, stage="full_text"), "reader", [1, 2])
    assert "paper.txt, page 2" in extracted_table.render(project, reviewer, rows)
    project.correct(1, "size", 118, by="first")
    assert cell(project, 1, "round-A_reader_size") == 118
    assert project.extraction()["size_page"].isna().all()
    assert queries.dossier(project, 1, "full_text").answers[0][1]["_corrections"]["size"].value == 118
    assert "People corrected 1 extracted value" in text_of(project)
