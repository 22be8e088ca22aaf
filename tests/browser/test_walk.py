from driving import App, choose, download, expand, press, see, settle, shoot, type_in, visit
from playwright.sync_api import expect
from scripted import screening
from support import read_csv, studies, until

from workbench import Project

KEY = "sk-typed-into-the-form-0123456789"


def add_reviewer(page, name, server):
    press(page, "Add a reviewer")
    type_in(page, "Name", name)
    choose(page, "Provider", "OpenAI-compatible address")
    type_in(page, "Model", name)
    type_in(page, "Endpoint address", server.url)
    type_in(page, "API key", KEY)
    expand(page, "More options")
    page.get_by_role("tab", name="Model and limits").click()
    type_in(page, "Requests at once", "2")
    type_in(page, "Input price, USD per million tokens", "1")
    type_in(page, "Output price, USD per million tokens", "2")


def test_six_pages_with_a_reload_an_override_and_a_restart(page, server, tmp_path):
    server.script = lambda call: screening(call, 1 if call.model == "bob" and call.number % 10 == 3 else 5)
    server.delay = 0.25
    studies(30).rename(columns={"title": "Heading"}).to_csv(tmp_path / "search.csv", index=False)
    with App() as app:
        page.goto(app.url)
        type_in(page, "Name of the review", "Walking")
        shoot(page, "home")
        press(page, "Create project")
        see(page, "Upload the records")
        page.locator("input[type=file]").set_input_files(tmp_path / "search.csv")
        choose(page, "Title column", "Heading")
        see(page, "Study 1 of walking practice")
        shoot(page, "data-preview")
        press(page, "Import 1 file")
        page.get_by_text("Next: write your criteria").click()

        page.get_by_label("Inclusion criteria").fill("Adults after a stroke\nA randomised trial")
        press(page, "Save criteria")
        see(page, "Next: run the reviewers")
        page.get_by_label("Exclusion criteria").fill("A protocol without results")
        page.get_by_role("button", name="Save criteria").click(delay=600)  # the page redraws while it is held down
        expect(page.get_by_label("Exclusion criteria").first).to_have_value("1. A protocol without results")
        add_reviewer(page, "alice", server)
        press(page, "Try on one record")
        see(page, "The exact prompt")
        see(page, "Title: Study 1 of walking practice")
        shoot(page, "reviewer")
        page.keyboard.press("Escape")
        press(page, "Save reviewer")
        add_reviewer(page, "bob", server)
        press(page, "Save reviewer")
        shoot(page, "criteria")

        visit(page, "Run")
        shoot(page, "run-before")
        press(page, "Start the run")
        until(lambda: len(server.calls) > 4)
        page.reload()
        see(page, "Time left")
        shoot(page, "run-live")
        see(page, "The run finished.")
        assert len(server.calls) == 60  # the trial's answer was reused, and the reload repeated nothing
        assert server.calls[-1].headers["authorization"] == f"Bearer {KEY}"

        visit(page, "Results")
        see(page, "alice and bob")
        shoot(page, "results")
        page.get_by_role("radio", name="Disagreements").click()
        see(page, "3 records, widest gap first.")
        shoot(page, "results-disagreements")

        visit(page, "Adjudicate")
        type_in(page, "Your name, to sign your decisions", "screener-1")
        press(page, "Start")
        page.get_by_label("Queue").select_option("everything")
        expect(page.locator("[data-record='1']")).to_be_visible()
        page.get_by_label("Note").fill("=Wrong population")
        shoot(page, "adjudicate")
        page.get_by_role("button", name="✕ Exclude").click()
        expect(page.locator("[data-record='2']")).to_be_visible()
        press(page, "Change")
        type_in(page, "Your name, to sign your decisions", "screener-2")
        press(page, "Start")
        see(page, "Deciding as screener-2")

    path = tmp_path / "home" / "Walking.db"
    Project(path).import_records(studies(2, first=31), keep_duplicates=True)
    with App() as app:
        page.goto(app.url)
        page.get_by_role("button", name="Open", exact=True).click()
        see(page, "Next: decide")
        visit(page, "Run")
        press(page, "Start the run")
        see(page, "The run finished.")
        visit(page, "Report")
        shoot(page, "report")
        rows = read_csv(download(page, "Download CSV", tmp_path / "out.csv"))
    assert len(server.calls) == 64
    first = rows[0]
    assert (first["verdict"], first["decided_by"], first["round-A_alice_evaluation"]) == ("exclude", "human", "5")
    assert first["human_note"] == "'=Wrong population"
    assert not any(KEY.encode() in file.read_bytes() for file in path.parent.iterdir())


def test_the_sample_gives_a_result_in_three_clicks(page, model_folder):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    with App() as app:
        page.goto(f"{app.url}/results")
        see(page, "No project is open yet.")
        visit(page, "Home")
        press(page, "Open the sample")
        see(page, "do not reason")
        press(page, "Start the run")
        page.get_by_text("Next: see the results").click()
        see(page, "semantic and keywords")
        expect(page.locator(".js-plotly-plot")).to_have_count(3)
        settle(page)
        shoot(page, "sample-results")
    assert all(url.startswith((app.url, "blob:", "data:")) for url in requests)
