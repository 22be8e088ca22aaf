import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CRITERIA, column, protocol, studies

from workbench import InputError, Team
from workbench.components.desk import Sitting
from workbench.components.record_card import highlight
from workbench.project import queries


@pytest.fixture
def screened(empty):
    empty.import_records(studies(5, alpha=[5, 4, 1, 3, 5], beta=[5, 2, 5, 3, 5]), keep_duplicates=True)
    empty.run(protocol(column("alpha"), column("beta")))
    return empty


def act(sitting, action, value="", **more):
    sitting.handle(sitting.view() | {"action": action, "value": value, **more})
    return sitting.view()


def test_it_opens_on_the_widest_disagreement_and_moves_on_by_itself(screened):
    desk = Sitting(screened, "me")
    assert desk.view()["record"] == 3 and "2 left" in desk.view()["html"]
    assert act(desk, "reason", "inclusion_2", note="a cohort")["record"] == 2
    assert screened.results().loc[2, ["human_reason", "human_note"]].tolist() == [
        "Not met: A randomised trial",
        "a cohort",
    ]
    assert act(desk, "decide", "unsure")["record"] is None
    assert act(desk, "undo")["record"] == 2
    assert act(desk, "back")["record"] == 3
    assert screened.status()["decided_by_people"] == 1


def test_an_event_from_an_earlier_screen_decides_nothing(screened):
    desk = Sitting(screened, "me")
    press = desk.view() | {"action": "decide", "value": "exclude"}
    desk.handle(press)
    desk.handle(press)
    desk.handle(desk.view() | {"action": "decide", "value": "exclude", "record": 5})
    assert screened.status()["decided_by_people"] == 1


def test_skipped_records_come_round_again_with_their_notes_and_tags(screened):
    desk = Sitting(screened, "me")
    assert [act(desk, "skip", note="ask", tags="pilot, later")["record"], act(desk, "skip")["record"]] == [2, 3]
    assert screened.results().loc[2, ["human_note", "human_tags"]].tolist() == ["ask", "pilot; later"]
    act(desk, "search", "tag:Pilot")
    act(desk, "decide", "include")
    assert queries.dossier(screened, 3).history[0].origin == "search"


def test_a_bulk_decision_is_counted_confirmed_and_undone_at_once(screened):
    desk = Sitting(screened, "me")
    act(desk, "queue", "unsure")
    assert "Yes, exclude 3 records" in act(desk, "bulk", "exclude")["html"]
    assert screened.status()["decided_by_people"] == 0
    act(desk, "confirm")
    assert screened.status()["verdicts"]["exclude"] == 3 and queries.dossier(screened, 4).history[0].origin == "bulk"
    act(desk, "undo")
    assert screened.status()["decided_by_people"] == 0


def test_a_bulk_decision_on_a_search_leaves_ones_own_decisions_alone(screened):
    screened.decide(2, "include", by="me")
    desk = Sitting(screened, "me")
    act(desk, "search", "walking")
    assert "Yes, exclude 4 records" in act(desk, "bulk", "exclude")["html"]
    act(desk, "confirm")
    assert screened.results()["verdict"].tolist() == ["exclude", "include", "exclude", "exclude", "exclude"]


def test_two_people_get_different_records_when_one_is_enough(screened):
    one, two = Sitting(screened, "one"), Sitting(screened, "two")
    assert one.view()["record"] != two.view()["record"]


def test_blind_double_screening_with_an_adjudicator(screened):
    screened.set_team(Team(blind=True, people_per_record=2, adjudicators=["judge"]))
    one, two, judge = (Sitting(screened, name) for name in ("first-screener", "second-screener", "judge"))
    act(one, "decide", "include", note="a private thought")
    before = two.view()
    assert before["record"] == 1
    assert not re.search("first-screener|private|alpha|Disagreements|Unsure \\(", before["html"])
    act(two, "decide", "exclude")
    assert "first-screener" in act(two, "back")["html"]
    assert not queries.dossier(screened, 1).history[1].saw_models
    assert list(queries.board(screened, "judge").states) == []
    with pytest.raises(InputError, match="settled by: judge"):
        screened.decide(1, "include", by="first-screener", origin="adjudication")
    assert "second-screener: exclude" in act(judge, "queue", "conflicts")["html"]
    act(judge, "decide", "include")
    assert screened.results()["verdict"][0] == "include"
    assert [decision.verdict for decision in queries.dossier(screened, 1).state.people.standing] == [
        "include",
        "exclude",
        "include",
    ]
    people = screened.agreement().set_index(["first", "second"])
    assert people.loc[("first-screener", "second-screener"), "different_verdict"] == 1
    assert people.loc[("first-screener", "alpha (model)"), "same_verdict"] == 1


def test_removing_a_person_strands_no_record(screened):
    screened.set_team(Team(people_per_record=2, adjudicators=["gone"]))
    screened.decide(1, "include", by="gone")
    screened.decide(1, "exclude", by="me")
    screened.decide(2, "include", by="me")
    screened.set_team(screened.team.replace(removed=["gone"]))
    assert screened.team.people_needed(screened.people()) == 1
    desk = Sitting(screened, "me")
    assert act(desk, "queue", "conflicts")["record"] == 1
    act(desk, "decide", "exclude")
    assert screened.status()["conflicts"] == 0


def test_decisions_under_older_criteria_have_their_own_queue(screened):
    screened.decide(4, "include", by="me")
    screened.set_protocol(screened.protocol.replace(criteria=CRITERIA.replace(exclude=["A pilot"])))
    desk = Sitting(screened, "me")
    assert act(desk, "queue", "older")["record"] == 4
    assert act(desk, "decide", "include")["record"] is None


@given(st.text(), st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30))), st.lists(st.text(max_size=3)))
def test_highlighting_never_changes_the_text(text, spans, keywords):
    text = "".join(letter for letter in text if letter.isprintable())
    quotes = [(min(start, len(text)), min(end, len(text)), "fails", "I1") for start, end in map(sorted, spans)]
    assert html.unescape(re.sub("</?(mark|b)[^>]*>", "", highlight(text, quotes, keywords))) == text
