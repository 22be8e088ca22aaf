from driving import App, choose, expand, on_screen, press, see, shoot, type_in, visit
from scripted import agreeable, completion, screening
from support import llm, protocol, studies, until


def test_pilot_budget_stop_failures_and_a_criteria_edit(page, empty, server):
    def script(call):
        if call.number == 7:
            return completion(None, refusal="I will not.")
        return screening(call, 1) if "A pilot study" in call.text and call.number == 3 else agreeable(call)

    empty.import_records(studies(40), keep_duplicates=True)
    empty.set_protocol(protocol(llm(server, max_concurrent_requests=2)))
    server.script = script
    with App(empty.path) as app:
        page.goto(f"{app.url}/run?name=me")
        see(page, "the length of the text")
        type_in(page, "Records in the pilot", "6")
        press(page, "Pilot first")
        see(page, "answered records")
        shoot(page, "run-piloted")
        type_in(page, "Budget for this run, in US dollars", "0.01")
        press(page, "Resume")
        see(page, "has no room for another call")
        assert empty.progress().cost_usd <= 0.01

        server.delay = 2
        page.reload()
        press(page, "Resume")
        until(lambda: server.open)
        page.get_by_role("button", name="Stop", exact=True).last.click()
        see(page, "The run was stopped")
        server.delay = 0
        press(page, "Resume")
        until(lambda: not empty.status()["reviews"]["pending"])
        see(page, "Running again retries them")
        see(page, "The model refused")
        shoot(page, "run-failures")

        empty.decide(1, "include", by="me")
        visit(page, "Criteria and reviewers")
        type_in(page, "Exclusion criteria, one a line (a record must meet none)", "A pilot study")
        press(page, "Add a reviewer")
        press(page, "Cancel")
        see(page, "Not saved yet.")
        press(page, "Save criteria")
        see(page, "39 replace reviews that are out of date")
        shoot(page, "criteria-edited")
        empty.run()
        visit(page, "Results")
        page.get_by_role("radio", name="Cost").click()
        see(page, "Tokens by reviewer")
        shoot(page, "results-cost")
        page.get_by_role("radio", name="Since the criteria changed").click()
        see(page, "Panel verdicts that changed: 1")
        see(page, "Decisions made under older criteria: 1")
        shoot(page, "results-changes")
        page.get_by_role("radio", name="Records").click()
        choose(page, "Record", "3")
        press(page, "Open it at the desk")
        assert on_screen(page) == 3

        visit(page, "Criteria and reviewers")
        expand(page, "Save, load or go back")
        choose(page, "Protocols that were run before", "Version 1")
        press(page, "Go back to this protocol")
        see(page, "current again")
    assert empty.status()["reviews"] == {"done": 39, "failed": 1, "pending": 0}
