import threading

import ipywidgets as w
import pytest
from clicking import choose, click, descendants, desk_of, download, from_browser, text, upload, visit
from scripted import error, honest
from support import column, llm, protocol, studies, until

from workbench import Project, Team
from workbench.project import queries
from workbench.storage import home
from workbench.widgets import Ask, Dashboard, Desk, FullText, ProtocolEditor, RunMonitor, Workbench, base


@pytest.fixture
def scored(empty):
    empty.import_records(studies(4, left=[5, 5, 1, 5], right=[1, 1, 1, 5]), keep_duplicates=True)
    empty.run(protocol(column("left"), column("right")), show_progress=False)
    return empty


def test_running_a_cell_again_leaks_no_thread(scored):
    before = set(threading.enumerate())
    made = [Workbench(scored.path, by="me") for _ in range(4)]
    assert [thread.name for thread in set(threading.enumerate()) - before] in ([], ["workbench-widgets"])
    assert {*base._newest.values(), *base._on_screen} == {made[-1]}
    made[-1].close()
    until(lambda: all(thread.name != "workbench-widgets" for thread in threading.enumerate()))


def test_a_decision_from_elsewhere_shows_by_itself(scored):
    desk, dashboard = Desk(scored, by="me"), Dashboard(scored)
    assert "2 left." in desk.screen.view["html"]
    Project(scored.path).decide(2, "exclude", by="colleague")
    until(lambda: "1 left." in desk.screen.view["html"] and "Exclude<b>2<" in dashboard.summary.value)


def test_a_busy_widget_does_not_hold_up_the_others(scored):
    monitor, desk = RunMonitor(scored), Desk(scored, by="me")
    with monitor._busy:
        for record_id in (1, 2):
            scored.decide(record_id, "exclude", by="colleague")
            until(lambda left=2 - record_id: f"{left} left." in desk.screen.view["html"])


def test_the_desk_asks_for_a_name_and_signs_with_it(scored):
    desk = Desk(scored, blind=True)
    click(desk, "Start")
    assert 'role="alert"' in desk.message.value
    desk.name.value = "me"
    click(desk, "Start")
    view = desk.screen.view
    assert "right" not in view["html"]
    from_browser(desk.screen, action="decide", value="include", turn=view["turn"], record=view["record"])
    assert scored.people() == ["me"] and not desk.message.value


def test_the_dashboard_lists_a_cell_and_keeps_to_blind_mode(scored):
    dashboard = Dashboard(scored, by="me")
    dashboard.choose_cell(1, 1)
    assert "Study 3" in dashboard.listing.value and "Study 1" not in dashboard.listing.value
    scored.set_team(Team(blind=True))
    until(lambda: "Study 3" not in dashboard.listing.value)
    assert "Blind mode" in text(dashboard) and not dashboard.message.value


def test_errors_are_plain_messages(project, server, monkeypatch):
    project.set_protocol(protocol(llm(server)))
    monitor = RunMonitor(project)
    monitor.budget.value = "a lot"
    monitor.start_button.click()
    assert "The budget must be a number" in monitor.message.value
    monitor.budget.value = "$1"
    server.script = lambda call: error(400, "<b>refused</b>")
    monitor.start_button.click()
    until(lambda: "&lt;b&gt;refused" in monitor.failures.value and not project.progress().running)

    def broken():
        raise ValueError("<i>")

    monkeypatch.setattr(project, "estimate", broken)
    monitor.estimate_button.click()
    assert "Something went wrong" in monitor.message.value and "<i>" not in monitor.message.value


def test_a_reviewer_is_tried_and_saved_and_its_key_is_in_no_state(project, server):
    editor = ProtocolEditor(project)
    editor.include.value = "Adults after a stroke\n\nA randomised trial"
    click(editor, "Save criteria")
    click(editor, "Add a reviewer")
    typed = {"name": "local", "provider": "OpenAI-compatible address", "model": "small", "api_base": server.url}
    for name, value in typed.items():
        editor.fields[name].value = value
    from_browser(editor.fields["key"], key="sk-secret")
    click(editor, "Try on one record")
    until(lambda: "The exact prompt" in editor.trial.value)
    assert server.calls[0].headers["authorization"] == "Bearer sk-secret"
    assert "sk-secret" not in str(w.Widget.get_manager_state())
    click(editor, "Save reviewer")
    assert len(project.protocol.criteria.include) == 2 and queries.has_key(project, project.protocol.reviewer("local"))


def fill(editor, **typed):
    for name, value in typed.items():
        editor.fields[name].value = value


def test_saving_untouched_forms_keeps_the_protocol_to_the_letter(project, server):
    labels = {"trial": "two\nlines", "other": ""}
    sorter = llm(server, kind="classifier", labels=labels, persona="patient", vote={"include": ["trial"]})
    before = protocol(sorter, criteria={"include": ["One criterion\non two lines"]})
    project.set_protocol(before)
    editor = ProtocolEditor(project)
    for label in ("Save criteria", "Edit", "Save reviewer"):
        click(editor, label)
    assert "is saved" in editor.message.value and project.protocol == before


def test_fields_examples_and_a_round_are_built_in_the_notebook(project, server):
    project.set_protocol(protocol(llm(server)))
    project.decide(1, "include", by="me")
    editor = ProtocolEditor(project)
    click(editor, "Add a reviewer")
    fill(editor, name="data", model="small", kind="abstraction")
    click(editor, "Add a field")
    for (_, row, _), name in zip(editor.fields["fields"].editors, ("spare", "size"), strict=True):
        row.inputs["name"].value, row.inputs["type"].value = name, "int"
    click(editor.fields["fields"], "Remove")
    visit(editor, "What it is shown")
    click(editor, "Pick from people's decisions")
    visit(editor, "Prompt")
    click(editor, "Add a prompt")
    click(editor, "Preview the prompt")
    assert "size" in editor.trial.value and not server.calls
    click(editor, "Save reviewer")
    data = project.protocol.reviewer("data")
    assert list(data.fields) == ["size"] and data.examples == project.examples() and data.examples[0].source
    assert list(data.prompts) == ["abstraction.system"]

    click(editor, "Add a round")
    next(
        box for box in descendants(editor.fields["reviewers"]) if getattr(box, "description", "") == "data"
    ).value = True
    fill(editor, when="filter", filter="verdict == 'include'")
    click(editor, "Save round")
    assert [(each.reviewers, each.when) for each in project.protocol.rounds] == [
        (("alice",), "always"),
        (("data",), "verdict == 'include'"),
    ]


@pytest.mark.parametrize("kind", [ProtocolEditor, RunMonitor])
def test_a_received_project_asks_for_consent(project, server, tmp_path, kind):
    project.set_protocol(protocol(llm(server, prompt_folder=tmp_path)))
    (home.folder() / "agreed.json").unlink()  # as on a colleague's computer
    widget = kind(project.path)
    assert f"read {tmp_path}" in widget.consent.listing.value
    click(widget, "I trust this protocol, and agree")
    assert not widget.project.permissions() and not widget.consent.listing.value


def test_full_texts_are_attached_set_aside_and_grouped(scored):
    scored.decide(1, "include", by="me")
    widget = FullText(scored)
    choose(widget, "Your name, to sign your decisions", "me")
    click(widget, "Start")
    assert "Study 4 of" in text(widget)
    upload(widget, "Attach files", {"scan.txt": b"Nothing here names any record at all."})
    assert "Waiting for you" in text(widget) and not scored.documents()
    choose(widget, "It belongs to", 4)
    click(widget, "Attach to this record")
    assert [each.name for each in scored.documents(4)] == ["scan.txt"]
    choose(widget, "Report to set aside", 1)
    click(widget, "Set aside")
    assert scored.to_retrieve() == []
    click(widget, "Undo")
    assert b"Study 1 of" in download(widget, "Download the list (CSV)")
    click(widget, "→ Next: assess the texts")
    assert "Nothing here names" in desk_of(widget).view["html"] and "Its text is here" in desk_of(widget).view["html"]
    visit(widget, "Studies")
    choose(widget, "Reports of one study (Ctrl-click)", (1, 4))
    click(widget, "Group as one study")
    assert scored.studies() == [[1, 4]]
    click(widget, "Ungroup")
    visit(widget, "Documents of a record")
    choose(widget, "Record", 4)
    click(widget, "Remove")
    click(widget, "Yes, remove this document")
    assert not scored.studies() and not scored.documents()


def test_asking_does_not_block_the_kernel(scored, server):
    widget, answer = Ask(scored, 1), threading.Event()
    assert "needs a reviewer" in widget.transcript.value
    server.script = lambda call: (not call.results or answer.wait(60)) and honest(call)
    scored.set_protocol(protocol(llm(server)))
    widget.poll()
    widget.question.value = "Who took <i>part</i>?"
    click(widget, "Ask")
    until(lambda: "Searching for" in widget.transcript.value)
    answer.set()
    until(lambda: "Cost of this conversation" in widget.transcript.value)
    assert "✓ checked" in widget.transcript.value and "&lt;i&gt;" in widget.transcript.value
    click(widget, "Start again")
    assert "Who took" not in widget.transcript.value
