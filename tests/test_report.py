import re
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scripted import screening
from support import CRITERIA, column, command, llm, protocol, read_csv, studies

from workbench import InputError, Project, Reviewer, Search, Team
from workbench.project import queries
from workbench.reporting import diagram
from workbench.reporting.flow import AT_FULL_TEXT
from workbench.storage.retrievals import STATES

AWKWARD = '<script>alert(1)</script> & "x" \x0b</text>'


def text_of(project, ending=".html"):
    source = project.report(project.path.with_suffix(ending)).read_text(encoding="utf-8")
    return " ".join(unescape(re.sub("<[^>]+>", " ", source)).split())


@pytest.fixture
def screened(empty):
    """Ten records, each with another fate."""
    scores = [1, 1, 5, 5, 3, None, None, None, 1, 3]
    earlier = ["", "", "", "", "", "", "", "no", "", ""]
    empty.import_records(studies(10, model=scores, earlier=earlier), keep_duplicates=True, search=Search("MEDLINE"))
    empty.run(protocol(column("model")), show_progress=False)
    empty.decide(2, "exclude", by="first", reason="Children")
    empty.decide(4, "include", by="first", saw_models=False)
    empty.decide_many([7], "exclude", by="first")
    empty.import_decisions(column="earlier")
    empty.decide(9, "include", by="first")
    empty.decide(9, "exclude", by="second")
    empty.decide(10, "unsure", by="first")
    return empty


NUMBER, VERDICT = st.integers(0, 30), st.sampled_from(["include", "exclude", "unsure", "clear"])
PERSON, KIND = st.sampled_from(["first", "second"]), st.sampled_from(["database", "register", "other"])
IMPORT = st.tuples(st.just("import"), st.integers(1, 6), st.integers(1, 5), KIND, st.integers(1, 3), st.booleans())
ORIGIN = st.sampled_from(["queue", "bulk", "import", "adjudication"])
DECIDE = st.tuples(
    st.just("decide"), NUMBER, VERDICT, PERSON, ORIGIN, st.sampled_from(["abstract"] * 3 + ["full_text"])
)
OTHER = st.tuples(st.sampled_from(["undo_import", "link", "unlink", "run", "undo"]), NUMBER, NUMBER)
LATER = st.tuples(st.sampled_from(["assess", "assess", "mark", "group", "ungroup", "agent_only"]), NUMBER, NUMBER)


def take(project, action, *values):
    ids = sorted({*queries.board(project).states, *(key for group in project.duplicate_groups() for key in group)})
    if action == "import":
        first, count, kind, search_round, keep = values
        records = studies(count, first, model=[(1, 5, 3, 2)[n % 4] for n in range(first, first + count)])
        project.import_records(records, search=Search(kind, search_round, kind=kind), keep_duplicates=keep)
    elif ids:
        one = ids[values[0] % len(ids)]
        if action == "decide":
            project.decide(one, values[1], by=values[2], origin=values[3], stage=values[4], reason=values[2])
        elif action == "undo_import":
            project.undo_import(project.imports()[values[0] % len(project.imports())].id)
        elif action == "link":
            with suppress(InputError):  # a record with itself
                project.link(one, ids[values[1] % len(ids)])
        elif action == "unlink":
            project.unlink(one)
        elif action == "assess":
            project.decide(one, "include", by="first")
            verdict, reason = ("include", "exclude", "include", "unsure")[values[1] % 4], "Why" * (values[1] % 3)
            project.decide(one, verdict, by="first", stage="full_text", reason=reason)
        elif action == "mark":
            project.decide(one, "include", by="first", origin="adjudication")
            project.set_retrieval(one, (*STATES, None)[values[1] % 4], by="first")
        elif action == "group":
            with suppress(InputError):  # a record with itself
                project.group_reports([one, ids[values[1] % len(ids)]], by="first")
        elif action == "ungroup":
            with suppress(InputError):  # it is not grouped
                project.ungroup_report(one, by="first")
        elif action == "agent_only":
            project.set_protocol(protocol(Reviewer(name="agent", kind="evidence", model="openai/agent")))
        elif action == "run":
            project.run(protocol(column("model", column_values="scores")), show_progress=False)
        else:
            project.undo(by="first")


@settings(max_examples=16)
@given(IMPORT, st.lists(st.one_of(IMPORT, DECIDE, OTHER, LATER, LATER), min_size=8, max_size=16))
def test_the_counts_add_up_after_anything(start, steps):
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder, "review.db"))
        for step in (start, *steps):
            take(project, *step)
            flow = project.flow()
            for arm in (flow.databases, flow.other, flow.previous):
                assert arm.duplicates >= 0
                assert arm.identified == arm.removed + arm.not_screened + arm.screened
                assert arm.reasons.total() == arm.fates["excluded"]
                assert arm.full_text_reasons.total() == arm.full_text["exclude"]
                assert arm.sought == arm.full_text.total() == sum(arm.full_text[fate] for fate in AT_FULL_TEXT)
                assert arm.studies <= arm.included.total() == arm.full_text["include"]
            total, imports = flow.total, project.imports()
            verdicts = Counter(state.verdict for state in queries.board(project).states.values())
            assert total.identified == sum(entry.records_read for entry in imports)
            assert total.duplicates == queries.counts(project)[1] + sum(
                entry.records_read - entry.added for entry in imports
            )
            takes_all = queries.board(project, stage="full_text").panel.takes_all
            unsettled = verdicts["pending"] + verdicts["unsure"]
            assert total.sought == verdicts["include"] + unsettled * takes_all
            status = project.status()["full_text"]
            assert +Counter(status["verdicts"] | status["states"]) == total.full_text
            assert total.studies == flow.previous.studies + flow.new_studies
            assert 0 <= flow.new_studies <= (flow.databases + flow.other).studies
            assert total.removed - total.duplicates + total.fates["excluded"] == verdicts["exclude"]
            left = total.full_text["unsure"] + total.full_text["pending"] * flow.full_text_begun
            left += status["short_of_people"] + total.full_text_reasons["No reason recorded"]
            assert flow.draft == bool(left + unsettled * (not takes_all) or not imports)
        assert len(read_csv(project.export_excluded(Path(folder, "out.csv")))) == total.full_text["exclude"]
        ElementTree.parse(project.report(Path(folder, "flow.svg")))


def test_only_what_a_person_read_is_screened(screened):
    total = screened.flow().total
    unread = ["automation_excluded", "automation_included", "unread_unsure", "pending", "bulk_excluded"]
    assert total.fates == Counter([*unread, "imported_excluded", "excluded", "included", "conflict", "unsure"])
    assert (total.removed, total.not_screened, total.screened, total.sought) == (3, 3, 4, 2)
    text = text_of(screened)
    for said in (
        "Draft: 1 record pending; 2 records unsure; 1 record in conflict",
        "Records screened by people (n = 4)",
        "It included 1 record that no person confirmed.",
        "3 by one person and 1 by 2 people",
        "Model output was visible for 4 of the 5 decisions.",
        "No audit was done",
        "Full-text assessment was not recorded",
        "No language model was called",
        "[Authors: give the date of each search.]",
    ):
        assert said in text


def test_a_draft_until_enough_people_have_decided(project):
    assert project.flow().unfinished == ["6 records pending"]
    for key in range(1, 7):
        project.decide(key, "include", by="first")
    assert "Draft" not in text_of(project)
    assert "No automated reviewer was run" in text_of(project)
    project.set_team(Team(people_per_record=2))
    assert project.flow().unfinished == ["6 records decided by fewer than 2 people"]


def test_an_empty_project_says_so(empty):
    assert "Draft: no records imported" in text_of(empty)


def test_arms_for_other_methods_and_an_update(empty):
    empty.import_records(studies(2), search=Search(kind="other"), keep_duplicates=True)
    empty.import_records(studies(4, 2), search=Search("Trials", kind="register"), keep_duplicates=True)
    flow = empty.flow()  # the register takes the record that both found
    assert (flow.databases.duplicates, flow.other.duplicates, flow.previous.identified) == (0, 1, 0)
    assert "via other methods" in text_of(empty, ".svg")
    assert "Previous" not in text_of(empty, ".svg")
    empty.import_records(studies(5, 4), search=Search("Trials", round=2), keep_duplicates=True)
    flow = empty.flow()
    assert (flow.previous.identified, flow.databases.identified, flow.databases.duplicates) == (6, 5, 2)
    assert "Previous searches" in text_of(empty, ".svg")


def test_full_text_decisions_fill_the_lower_half(project):
    project.decide_many([1, 2, 3], "include", by="first")
    project.decide(1, "include", by="first", stage="full_text")
    project.decide(2, "exclude", by="first", stage="full_text", reason="Wrong outcome")
    project.decide(6, "include", by="first", stage="full_text")
    text = text_of(project)
    for said in ("eligibility (n = 2)", "Wrong outcome (n = 1)", "in the review (n = 1)", "decisions on 1 record not"):
        assert said in text


def test_models_prompts_changes_and_unknown_cost(project, server):
    server.script = lambda call: screening(call, 1)
    reviewer = llm(server, price=None, model_args={"temperature": 0})
    project.run(protocol(reviewer), show_progress=False)
    project.decide(1, "include", by="first")
    project.run(protocol(reviewer, criteria=CRITERIA.replace(exclude=["In animals"])), show_progress=False)
    text = text_of(project)
    for said in (
        "openai/alice, named by the provider as alice; temperature = 0; 6 records",
        "criteria were changed once",
        "still stand: 1.",
        "exclusion_1: In animals",
        "exclusion_1: A protocol without results",
        "Not met: Adults after a stroke 5",
        "unknown cost (12 calls without a price)",
    ):
        assert said in text
    assert "$0" not in text
    assert server.url not in text


def test_other_peoples_text_stays_text(empty, tmp_path):
    empty.import_records(studies(2), search=Search(AWKWARD + "W" * 300, strategy=AWKWARD), keep_duplicates=True)
    empty.set_protocol(protocol(title=AWKWARD, criteria=CRITERIA.replace(include=[AWKWARD])))
    for person in ("first", AWKWARD):
        empty.decide(1, "exclude", by=person, reason=AWKWARD)
    html = empty.report(tmp_path / "report.html").read_text(encoding="utf-8")
    assert not re.search(r"<script|\x0b|\b(src|href)=|url\(", html)
    assert "<script>" in "".join(ElementTree.parse(empty.report(tmp_path / "flow.svg")).getroot().itertext())
    with Image.open(empty.report(tmp_path / "flow.png")) as image:
        assert image.width == 3 * diagram.lay_out(empty.flow()).width


def test_the_log_has_every_decision_and_no_abstract(screened, tmp_path):
    screened.decide(1, "include", by="first", note="=1+1")
    screened.undo(by="first")
    screened.link(5, 6)
    path = screened.report(tmp_path / "log.csv")
    rows = read_csv(path)
    assert [(row["origin"], row["verdict"], row["status"]) for row in rows if row["record_id"] == "1"] == [
        ("panel", "exclude", "stands"),
        ("queue", "include", "undone"),
        ("queue", "undo", ""),
    ]
    assert rows[1]["note"] == "'=1+1"
    assert {row["record_id"] for row in rows} == set(map(str, range(1, 11)))
    assert {"bulk", "import", "duplicate"} < {row["origin"] for row in rows}
    assert b"We randomised" not in path.read_bytes()


def test_a_frozen_report_opens_unchanged(screened, tmp_path):
    first, again = tmp_path / "first.html", tmp_path / "again.html"
    screened.describe_import(1, Search("Médline", strategy="one\r\ntwo"))
    done = command("report", screened.path, first, "--freeze")
    assert "--frozen 1" in done.stdout
    assert "draft" in done.stderr
    screened.undo_import(1)
    command("report", screened.path, again, "--frozen", 1)
    assert again.read_bytes() == first.read_bytes()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("report.pdf", {}, "Use .html"),
        ("review.db", {}, "project file itself"),
        ("flow.svg", {"freeze": True}, "whole report"),
        ("report.html", {"frozen": 3}, "no frozen report 3"),
        ("report.html", {"frozen": 1, "freeze": True}, "not both"),
        ("absent/report.html", {"freeze": True}, "cannot be written"),
    ],
)
def test_bad_requests_change_nothing(project, tmp_path, name, options, message):
    with pytest.raises(InputError, match=message):
        project.report(tmp_path / name, **options)
    assert not project.frozen_reports()


def test_opening_a_project_loads_nothing_heavy():
    heavy = "{'PIL', 'numpy', 'pandas', 'scipy'}"
    script = f"import sys; from workbench import Project; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
