import pytest
from papers import pdf
from scripted import fill, honest
from support import column, llm, protocol, studies
from test_desk import act

from workbench import Criteria, Team
from workbench.components import workload
from workbench.components.desk import Sitting
from workbench.project import queries

PAGES = ["Background.\nWalking matters.", "Methods.\nWe randomised 40 adults after a stroke to treadmill training."]


@pytest.fixture
def sought(empty):
    empty.import_records(studies(4, first_look=[5, 5, 5, 1]), keep_duplicates=True)
    empty.run(protocol(column("first_look"), full_text_criteria=Criteria(include=["Treadmill training"])))
    empty.attach(1, [("trial.pdf", pdf(PAGES)), ("notes.txt", b"A <b>note</b> on HLA-B*57 from the authors.")])
    empty.attach(2, [("broken.pdf", b"%PDF-1.4 and nothing else")])
    return empty


def add(project, *reviewers):
    project.set_protocol(project.protocol.replace(reviewers=[*project.protocol.reviewers, *reviewers]))


def test_a_text_is_read_and_excluded_with_no_model(sought, monkeypatch):
    desk = Sitting(sought, "one", stage="full_text")
    html = desk.view()["html"]
    assert "Walking matters" in html and "Treadmill training" in html and "Decide all" not in html
    assert desk.reader.picture.url.startswith("data:image/") and "base64" not in html
    with monkeypatch.context() as patched:
        patched.setattr(queries, "page_image", lambda *arguments: pytest.fail("a poll drew the page again"))
        desk.view()
    turned = act(desk, "page", "9", note="half typed")
    assert "We randomised 40" in turned["html"] and turned["keep"] and not queries.dossier(sought, 1).annotations
    assert "&lt;b&gt;note" in act(desk, "document", sought.documents(1)[1].id)["html"]
    assert "needs one primary reason" in act(desk, "decide", "exclude")["html"]
    assert act(desk, "decide", "exclude", reason="Wrong outcome")["record"] is None
    assert queries.dossier(sought, 1, "full_text").state.people.standing[0].reason == "Wrong outcome"
    assert "nothing to undo" in act(Sitting(sought, "one"), "undo")["html"]
    assert act(desk, "undo")["record"] == 1
    sought.set_retrieval(3, "ongoing", by="one")
    html = act(desk, "queue", "no_document")["html"]
    assert "broken.pdf cannot be read" in html and "1 left" in html


def test_people_are_blind_to_each_other_but_see_the_advice(sought, server):
    add(sought, llm(server, "agent", kind="evidence"))
    assert workload.count(workload.boards(sought)).reviews["pending"] == 3
    sought.run()
    one, two, third = (Sitting(sought, name, stage="full_text") for name in ("first-reader", "two", "third"))
    act(one, "reason", "inclusion_1")
    html = two.view()["html"]
    assert "first-reader" not in html and "✓ pass" in html and "trial.pdf, page 2" in html and "<mark" in html
    assert "first-reader" not in act(Sitting(sought, "two"), "search", "#1")["html"]
    act(two, "decide", "include")
    assert "Not met: Treadmill training" in act(third, "queue", "conflicts")["html"]
    act(third, "decide", "include")
    assert queries.board(sought, stage="full_text").states[1].verdict == "include"
    sought.set_team(Team(blind=True))
    html = act(Sitting(sought, "fourth", stage="full_text"), "search", "#1")["html"]
    assert "✓ pass" not in html and "Agent:" not in html and "<mark" not in html and "Walking matters" in html


def test_gates_are_named_and_other_kinds_show_their_passages(sought, server):
    def script(call):
        if call.model == "liar" and call.results:
            return fill(call.schema, "Pigs were seen to fly overhead")
        if call.model in ("extractor", "screener"):
            return fill(call.schema, "We randomised 40 adults after a stroke")
        return honest(call)

    server.script = script
    add(
        sought,
        llm(server, "liar", kind="evidence", questions={"blind": "Were assessors blinded?"}),
        llm(server, "writer", kind="evidence", summary=True),
        llm(server, "extractor", kind="abstraction", fields={"who": "text"}, full_text=True),
        llm(server, "screener", full_text=True),
    )
    sought.run()
    desk = Sitting(sought, "one", stage="full_text")
    html = desk.view()["html"]
    assert "Were assessors blinded?" in html and "It rests on a quote that is not in the documents" in html
    assert "Summary" in html and "Where it found who" in html and "screener: " in html
    assert "No document is attached, so no model was asked" in act(desk, "search", "#3")["html"]
