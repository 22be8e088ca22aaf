from driving import App, download, press, see, settle, shoot
from playwright.sync_api import expect

from workbench import Team


def test_the_report_is_previewed_frozen_and_guarded_in_blind_mode(page, project, tmp_path):
    project.decide(1, "include", by="first")
    with App(project.path) as app:
        page.goto(f"{app.url}/report?name=first")
        expect(page.locator("img[src^='data:image/svg']")).to_be_visible()
        shoot(page, "report")
        assert "Draft: 5 records pending" in download(page, "Download the report", tmp_path / "a.html").read_text(
            "utf-8"
        )
        press(page, "Freeze today's report")
        see(page, "Frozen as report 1")
        shoot(page, "report-frozen")
        project.decide(2, "include", by="first")
        assert "Draft: 5 records pending" in download(page, "Download report 1", tmp_path / "b.html").read_text("utf-8")

        project.set_team(Team(blind=True))
        page.reload()
        see(page, "opening them unblinds you")
        settle(page)
        expect(page.get_by_role("button", name="Decision log")).to_have_count(0)
        page.get_by_text("Show the report anyway").click()
        expect(page.get_by_role("button", name="Decision log")).to_be_visible()
