from driving import App, download, press, see, settle, shoot
from playwright.sync_api import expect
from scripted import honest
from support import llm, protocol, read_csv
from test_full_text import KEYWORDS, PAPER, assess


def view(page, name):
    settle(page)
    page.get_by_role("radio", name=name).click()
    settle(page)


def test_the_stage_is_followed_and_reported_without_unblinding(page, project, server, tmp_path):
    server.script = honest
    for key in (1, 2, 3):
        project.attach(key, PAPER)
    project.run(protocol(llm(server, "agent", kind="evidence", agent=KEYWORDS)), show_progress=False)
    assess(project, 1, "include")
    assess(project, 2, "exclude", reason="inclusion_2")
    assess(project, 3, "exclude", "second", reason="Too small")
    project.set_retrieval(4, "ongoing", by="first")
    page.set_viewport_size({"width": 1366, "height": 1500})
    with App(project.path) as app:
        page.goto(f"{app.url}/results?name=first")
        see(page, "What agent advised")
        see(page, "No document is attached")
        shoot(page, "full-text-advice")
        view(page, "Reasons")
        see(page, "Not met: A randomised trial")
        expect(page.get_by_text("Too small")).to_have_count(0)
        view(page, "People")
        see(page, "first and second")
        view(page, "Rounds")
        see(page, "Advises only")
        shoot(page, "full-text-rounds")
        view(page, "Records")
        page.get_by_text("Show its transcript").click()
        see(page, "paper.txt, page 2")
        shoot(page, "full-text-records")
        press(page, "Open it at the desk")
        expect(page.locator("[data-record='1']")).to_be_visible()

        page.goto(f"{app.url}/report?name=first")
        see(page, "opening them unblinds you")
        assert read_csv(download(page, "Download CSV", tmp_path / "a.csv"))[2]["full_text_verdict"] == "pending"
        page.get_by_text("Show the report anyway").click()
        assert len(read_csv(download(page, "Excluded reports as CSV", tmp_path / "b.csv"))) == 2
        shoot(page, "full-text-report")

        page.goto(f"{app.url}/team?name=first")
        page.get_by_text("Blind full texts").click()
        press(page, "Save")
        see(page, "settings are saved")
        shoot(page, "full-text-team")
    assert not project.team.full_text_blind
