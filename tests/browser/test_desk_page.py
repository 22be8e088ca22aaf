import pandas as pd
from driving import App, choose, decide_by_key, new_page, on_screen, press, see, shoot, visit
from playwright.sync_api import expect
from scripted import screening
from support import llm, protocol, studies

from workbench import Protocol, Team, sample_data
from workbench.project import queries

AWKWARD = (
    "HLA-B*57 and CYP2D6*4 cost US$5 to 10$. <b>bold</b> <img src='/fetched.png' onerror='document.title=1'> "
    "![x](/fetched.png) `code` :smile: a -> b &amp; c\n\n    An indented second paragraph."
)


def test_keys_decide_only_the_record_on_screen_and_it_all_fits(browser, page, empty, server):
    def script(call):
        last_sentence = call.text.split("Abstract: ")[1].split("\n")[0].split(". ")[1]
        return screening(call, 1 if call.model == "bob" else 4, last_sentence if call.model == "bob" else None)

    records = pd.read_csv(sample_data.RECORDS, dtype=str).dropna(subset="abstract")[:30]
    empty.import_records(
        records.assign(abstract=records["abstract"] + " " + records["abstract"].iloc[-1] * 2), keep_duplicates=True
    )
    empty.set_team(Team(keywords=["random*", "stroke"]))
    server.script = script
    empty.run(Protocol.from_toml(sample_data.PROTOCOL).replace(reviewers=[llm(server), llm(server, "bob")]))
    with App(empty.path) as app:
        page.goto(f"{app.url}/adjudicate?name=me")
        expect(page.locator("mark.rw-fails").first).to_be_visible()
        shoot(page, "desk")
        card = page.locator(".rw-card").bounding_box()
        assert card["y"] + card["height"] <= 768
        pressed = {
            decide_by_key(page, key): verdict
            for key, verdict in zip("ieu2", ("include", "exclude", "unsure", "exclude"), strict=True)
        }
        last = decide_by_key(page, "i")
        decide_by_key(page, "z")
        assert on_screen(page) == last
        page.keyboard.press("n")
        page.keyboard.type("is used in a note")
        page.wait_for_timeout(2000)  # a refresh must not wipe it
        page.keyboard.press("Enter")
        pressed[decide_by_key(page, "e")] = "exclude"
        page.keyboard.press("w")
        see(page, "Scripted reasoning.")
        hurried = on_screen(page)
        page.evaluate("for (const key of 'eeee') document.dispatchEvent(new KeyboardEvent('keydown', {key}))")
        page.wait_for_selector(f"[data-record='{hurried}']", state="detached")
        visit(page, "Results")
        page.keyboard.press("e")  # the desk is gone, and so are its keys
        page.get_by_role("radio", name="Evidence").click()
        see(page, "Criteria that exclude most")
        shoot(page, "results-evidence")
        dark = new_page(browser, color_scheme="dark")
        dark.goto(f"{app.url}/adjudicate?name=me")
        on_screen(dark)
        shoot(dark, "desk-dark")
    decided = empty.results().query("decided_by == 'human'").set_index("record_id")
    assert decided["verdict"].to_dict() == pressed | {hurried: "exclude"}
    assert decided["human_note"][last] == "is used in a note"


def test_text_is_shown_as_written_and_fetches_nothing(page, empty, server):
    empty.import_records(pd.DataFrame({"title": [AWKWARD], "abstract": [AWKWARD], "journal": [AWKWARD]}))
    server.script = lambda call: screening(call, 3) | {"reasoning": AWKWARD}
    empty.run(protocol(llm(server)))
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    with App(empty.path) as app:
        page.goto(f"{app.url}/adjudicate?name=me")
        on_screen(page)
        assert page.locator(".rw-abstract").inner_text() == page.locator(".rw-title").inner_text() == AWKWARD
        visit(page, "Results")
        page.get_by_role("radio", name="Records").click()
        see(page, "HLA-B*57 and CYP2D6*4 cost US$5 to 10$. <b>bold</b>")
    assert not [url for url in requests if "fetched" in url]


def test_two_people_screen_blind_during_a_run(browser, page, empty, server):
    empty.import_records(studies(400), keep_duplicates=True)
    server.delay = 0.3
    run = empty.start(protocol(llm(server, max_concurrent_requests=1)))
    other = new_page(browser)
    with App(empty.path) as app:
        page.goto(f"{app.url}/team")
        page.get_by_text("Blind mode: hide").click()
        choose(page, "How many people must decide each record", "2")
        press(page, "Save")
        see(page, "settings are saved")
        shoot(page, "team")
        page.goto(f"{app.url}/adjudicate?name=first-screener")
        other.goto(f"{app.url}/adjudicate?name=second-screener")
        for number in range(1, 11):
            assert decide_by_key(page, "i") == number
            for screen, stranger in ((page, "second-screener"), (other, "first-screener")):
                on_screen(screen)
                assert stranger not in screen.content() and "alice" not in screen.locator(".rw-desk").inner_html()
            assert decide_by_key(other, "e" if number % 4 == 0 else "i") == number
        shoot(other, "desk-blind")
        visit(other, "Results")
        other.get_by_role("radio", name="Records").click()
        see(other, "10 records.")
        assert run.running
    run.stop()
    run.wait()
    assert [state.id for state in queries.board(empty).states.values() if state.people.conflict] == [4, 8]
    assert all(len(queries.dossier(empty, number).history) == 2 for number in range(1, 11))
