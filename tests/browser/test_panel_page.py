import signal
import threading
from collections import Counter

from driving import App, choose, expand, press, see, settle, shoot, type_in, visit
from playwright.sync_api import expect
from scripted import agreeable, decided, screening
from support import llm, protocol, studies, until

UNCERTAIN, SPLIT = {3, 4, 5, 6, 7, 8}, {4, 7}


def begin_reviewer(page, server, name, provider="OpenAI-compatible address"):
    press(page, "Add a reviewer")
    type_in(page, "Name", name)
    choose(page, "Provider", provider)
    type_in(page, "Model", name)
    type_in(page, "Endpoint address", server.url)


def tick(page, label, *options):
    for option in options:
        choose(page, label, option)
        page.keyboard.press("Escape")


def save(page, noun):
    press(page, f"Save {noun}")
    see(page, f"The {noun} is saved.")


def test_a_panel_built_in_the_browser_resumes_after_a_kill(page, empty, server):
    restarted = threading.Event()
    held = []

    def script(call):
        if call.questions:
            return decided(call, 0.5 if call.number in UNCERTAIN else 0.99 if call.number < 3 else 0.01)
        if call.number > 6 and not restarted.is_set():
            held.append((call.model, call.number))
            restarted.wait(120)
        if call.model == "judge":
            return agreeable(call)
        return screening(call, 1 if call.model == "bob" and call.number in SPLIT else 5)

    server.script = script
    empty.import_records(studies(10), keep_duplicates=True)
    page.set_viewport_size({"width": 1366, "height": 1100})
    with App(empty.path) as app:
        page.goto(f"{app.url}/criteria")
        page.get_by_label("Inclusion criteria").fill("Adults after a stroke")
        press(page, "Save criteria")
        begin_reviewer(page, server, "cheap", "Decision model: self-hosted address")
        expect(page.get_by_role("tab", name="Persona", include_hidden=True)).to_have_count(0)
        shoot(page, "panel-decision")
        save(page, "reviewer")
        expect(page.get_by_role("heading", name="Rounds")).to_have_count(0)
        for name in ("alice", "bob"):
            begin_reviewer(page, server, name)
            save(page, "reviewer")
        expand(page, "More settings")
        press(page, "Choose a preset")
        choose(page, "Preset", "Cheap model first")
        type_in(page, "Exclude below", "0.2")
        shoot(page, "panel-preset")
        save(page, "arrangement")

        begin_reviewer(page, server, "judge")
        choose(page, "What it does", "Judge by a rubric")
        type_in(page, "Short name", "belongs")
        choose(page, "Type", "Yes or no")
        type_in(page, "What to judge", "The case for including it is the stronger")
        expand(page, "More options")
        shoot(page, "panel-judge-prompt")
        page.get_by_role("tab", name="Vote").click()
        choose(page, "How its answer becomes a verdict", "By listed answers")
        type_in(page, "Answers that include", "true")
        see(page, "Its outputs: belongs.")
        shoot(page, "panel-judge")
        press(page, "Preview the prompt")
        expect(page.get_by_role("dialog")).to_contain_text("The case for including it is the stronger")
        page.keyboard.press("Escape")
        save(page, "reviewer")
        press(page, "Add a round")
        tick(page, "Reviewers", "judge")
        choose(page, "Which records it reads", "Records that pass a filter")
        see(page, "alice.evaluation")
        type_in(page, "Filter", "alice.verdict != bob.verdict")
        tick(page, "Rounds whose answers it sees", "B")
        shoot(page, "panel-round")
        save(page, "round")
        assert [round_.reviewers for round_ in empty.protocol.rounds] == [("cheap",), ("alice", "bob"), ("judge",)]
        assert empty.protocol.reviewer("cheap").vote.exclude_below == 0.2 and not server.calls

        visit(page, "Run")
        press(page, "Start the run")
        # All of the first round and four records of the second are saved; the other two are in flight.
        until(lambda: len(held) == 4 and empty.status()["reviews"]["done"] >= 18 and server.open == 4)
        until(lambda: empty.status()["reviews"]["done"] == len(server.calls) - 4)
        app.process.send_signal(signal.SIGKILL)
        app.process.wait()
    restarted.set()

    with App(empty.path) as app:
        page.goto(f"{app.url}/run")
        see(page, "The run was cut off")
        press(page, "Resume")
        see(page, "The run finished.")
        visit(page, "Criteria and reviewers")
        see(page, "Round C")
        page.mouse.wheel(0, 600)
        shoot(page, "panel-rounds")
    bought = Counter(("cheap" if call.questions else call.model, call.number) for call in server.calls)
    reached = {"cheap": range(1, 11), "alice": UNCERTAIN, "bob": UNCERTAIN, "judge": SPLIT}
    assert bought == Counter([(name, number) for name, numbers in reached.items() for number in numbers] + held)
    assert all("alice" in call.text and "bob" in call.text for call in server.calls if call.model == "judge")
    assert list(empty.results()["verdict"]) == ["include"] * 8 + ["exclude"] * 2


def test_an_uploaded_protocol_needs_consent_and_missing_python_is_a_message(page, project, server, tmp_path):
    summariser = llm(server, kind="text", task="Summarise it.", prompt_folder=tmp_path, context_function="announce")
    protocol(summariser, criteria={}).to_toml(tmp_path / "theirs.toml")
    project.decide(1, "include", by="me")
    with App(project.path) as app:
        page.goto(f"{app.url}/criteria")
        expand(page, "Save, load or go back")
        page.locator("input[type=file]").set_input_files(tmp_path / "theirs.toml")
        see(page, f"read {tmp_path}")
        expect(page.get_by_role("button", name="Use this protocol")).to_be_disabled()
        page.get_by_text("I trust this protocol").click()
        settle(page)
        shoot(page, "consent")
        press(page, "Use this protocol")
        see(page, "The protocol is loaded.")
        press(page, "Edit")
        see(page, "Set in Python")
        expand(page, "More options")
        page.get_by_role("tab", name="What it is shown").click()
        press(page, "Pick from people's decisions")
        expect(page.get_by_label("The right answer")).to_have_value("include")
        shoot(page, "examples")
        save(page, "reviewer")
        assert project.protocol.reviewers == (summariser.replace(examples=project.examples()),)
        visit(page, "Run")
        press(page, "Start the run")
        expect(page.get_by_role("alert").last).to_contain_text("announce")
        shoot(page, "missing-python")
    assert not server.calls and not project.permissions()
