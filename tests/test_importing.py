import json
from itertools import permutations

import pandas as pd
import pytest
from support import REAL_DATA, column, command, llm, needs_real_data, protocol, studies

from workbench import InputError, Project, Search
from workbench.project import queries
from workbench.records import bare_doi

TITLE = "Treadmill training with body weight support after stroke: a randomised trial"
ABSTRACT = "We randomised 120 adults after a stroke to treadmill training or usual care. Walking speed improved."


def paper(**changes):
    values = {"title": TITLE, "abstract": ABSTRACT, "doi": "10.5555/a1", "year": "2020", "journal": "Gait"}
    return pd.DataFrame([values | changes])


def test_the_same_file_adds_nothing_and_a_later_search_only_its_new_records(empty, server):
    empty.import_records(studies(4))
    empty.run(protocol(llm(server)))
    empty.decide(2, "exclude", by="me")
    assert empty.import_records(studies(4))[0].added == 0
    [update] = empty.import_records(studies(6), search=Search("MEDLINE", round=2, date="2026-06-30"))
    assert (update.records_read, update.added) == (6, 2)
    assert [entry.search.round for entry in empty.imports()] == [1, 2]
    empty.run()
    assert len(server.calls) == 6
    assert empty.results()["verdict"].tolist() == ["include", "exclude", *["include"] * 4]


def test_undoing_an_import_loses_no_review_or_decision(empty, server):
    [first] = empty.import_records(studies(3))
    empty.import_records(studies(2, first=3))
    empty.run(protocol(llm(server)))
    empty.decide(1, "exclude", by="me")
    before = empty.results()
    empty.undo_import(first.id)
    assert empty.results()["record_id"].tolist() == [3, 4]  # the second import holds record 3 too
    with pytest.raises(InputError, match="undone already"):
        empty.undo_import(first.id)
    empty.import_records(studies(3))
    pd.testing.assert_frame_equal(empty.results(), before)


def test_the_kept_record_takes_the_best_fields_and_only_it_is_reviewed(empty, server):
    empty.import_records([paper(abstract="", title=TITLE.upper()), paper(journal="Gait and Posture", pages="1-9")])
    empty.run(protocol(llm(server)))
    [call] = server.calls
    assert call.title == TITLE and ABSTRACT in call.text
    results = empty.results()
    assert results.loc[0, ["journal", "pages"]].tolist() == ["Gait and Posture", "1-9"]
    assert (results["duplicate_of"][1], results["verdict"].tolist()) == (1, ["include", "include"])
    empty.unlink(2)
    assert empty.results().loc[0, ["abstract", "journal", "verdict"]].tolist() == ["", "Gait", "pending"]


def test_identical_rows_are_linked_even_with_a_brief_abstract(empty):
    empty.import_records(pd.DataFrame({"title": [TITLE, TITLE, "Editorial", "Editorial"], "abstract": ABSTRACT}))
    assert empty.duplicate_groups() == [[1, 2]]


def test_a_duplicate_that_arrives_later_buys_nothing_again(empty, server):
    empty.import_records(paper())
    empty.run(protocol(llm(server)))
    [later] = empty.import_records(paper(abstract=ABSTRACT + " (c) The publisher.", language="English"))
    assert later.duplicates == 1
    empty.run()
    assert len(server.calls) == 1


def test_clashing_decisions_become_a_conflict_until_someone_decides_the_group(project):
    project.decide(1, "include", by="me")
    project.decide(2, "exclude", by="me")
    project.link(1, 2)
    assert project.status()["conflicts"] == 1
    project.unlink(2)
    assert project.results()["verdict"][:2].tolist() == ["include", "exclude"]
    project.link(2, 1)
    project.decide(2, "include", by="me")
    assert project.results()["verdict"][:2].tolist() == ["include", "include"]


def test_a_persons_unlink_outlasts_later_imports_and_keeps_the_rest_together(empty):
    empty.import_records([paper(site=site) for site in "abc"])
    empty.unlink(1)
    assert empty.duplicate_groups() == [[2, 3]]
    empty.import_records(paper(site="d"))
    assert not any({1, 2} <= set(group) for group in empty.duplicate_groups())


def test_a_decision_stays_with_the_twin_when_its_import_is_undone(empty):
    first, _ = empty.import_records([paper(), paper(site="b")])
    empty.decide(1, "include", by="me")
    empty.undo_import(first.id)
    assert empty.results()[["record_id", "verdict"]].values.tolist() == [[2, "include"]]


def test_decisions_from_a_column_or_a_file_are_marked_and_brought_in_once(empty):
    empty.import_records(studies(4, earlier=["Yes", "no", None, None], doi=["", "", "", "10.5555/four"]))
    assert empty.import_decisions(column="earlier").decisions == 2
    assert empty.import_decisions(column="earlier").decisions == 0
    brought = empty.import_decisions(pd.DataFrame({"DOI": ["https://doi.org/10.5555/FOUR", "10.5555/missed"]}))
    assert brought == (1, ["10.5555/missed"])
    assert empty.results()["verdict"].tolist() == ["include", "exclude", "pending", "include"]
    assert queries.dossier(empty, 4).history[0].origin == "import"


def test_a_record_can_be_added_by_hand(empty):
    entry = empty.add_record(TITLE, year="2020", authors="Trial Group; Study Team")
    assert (entry.search.kind, entry.warnings) == ("other", [])
    assert empty.records([1])[0].authors == ["Trial Group", "Study Team"]


@pytest.mark.parametrize("ending", ["csv", "xlsx", "ris", "jsonl"])
def test_our_exports_import_again_unchanged(empty, tmp_path, ending):
    abstracts = ["-5 is cold.\n\nA second paragraph.", "", "Ünïcode “quotes” < 5"]
    extra = {"authors": "Trial Group; Study Team", "year": "2020", "doi": ["10.5555/A", "", "10.5555/c"]}
    empty.import_records(studies(3, abstract=abstracts, a=[5, 1, 1], **extra))
    empty.run(protocol(column("a")))
    again = Project(tmp_path / "again.db")
    again.import_records(empty.export(tmp_path / f"out.{ending}"))
    kept = [[(r.title, r.abstract, r.authors, r.year, r.doi) for r in p.records([1, 2, 3])] for p in (empty, again)]
    assert kept[0] == kept[1]


def test_exports_by_verdict_carry_the_reasons(project, tmp_path):
    project.decide(2, "exclude", by="me", reason="Wrong population", note="children")
    command("export", project.path, tmp_path / "out.ris", "--verdict", "exclude")
    text = (tmp_path / "out.ris").read_text()
    assert text.count("ER  -") == 1 and "KW  - Reason: Wrong population" in text and "N1  - Note: children" in text
    [line] = project.export(tmp_path / "out.jsonl", only="exclude").read_text().splitlines()
    assert json.loads(line)["record_id"] == 2


@needs_real_data
def test_three_real_searches_give_the_same_groups_in_any_order(tmp_path):
    files = sorted((REAL_DATA / "exports").glob("gambling_search_*"))
    outcomes = []
    for number, calls in enumerate([[files], *permutations(files)]):
        project = Project(tmp_path / f"{number}.db")
        for call in calls:
            project.import_records(call)
        kept = {member: group[0] for group in project.duplicate_groups() for member in group}
        groups, by_doi_and_title = {}, {}
        for record, source in queries.compare(project, range(1, 556)):
            head = kept.get(record.id, record.id)
            groups.setdefault(head, []).append((source, record.title, record.doi))
            if record.doi:
                by_doi_and_title.setdefault((bare_doi(record.doi), record.title.lower().rstrip(".")), set()).add(head)
        assert all(len(heads) == 1 for heads in by_doi_and_title.values())
        outcomes.append(sorted(map(sorted, groups.values())))
    assert sum(map(len, outcomes[0])) == 555
    assert all(outcome == outcomes[0] for outcome in outcomes)
