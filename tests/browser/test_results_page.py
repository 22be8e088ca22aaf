import family
from driving import App, choose, download, press, see, settle, shoot
from playwright.sync_api import expect
from support import protocol, read_csv


def view(page, name):
    settle(page)
    page.get_by_role("radio", name=name).click()
    settle(page)


def test_a_mixed_panel_is_followed_read_and_corrected(page, project, server, tmp_path):
    server.script = family.script
    project.set_protocol(family.everyone(server))
    project.run()
    page.set_viewport_size({"width": 1366, "height": 1400})
    with App(project.path) as app:
        page.goto(f"{app.url}/results?name=first")
        see(page, "extractor: Sample size")
        shoot(page, "family-charts")
        view(page, "Rounds")
        see(page, "Takes records still unsure")
        shoot(page, "family-rounds")
        view(page, "Records")
        see(page, family.HOSTILE)
        page.get_by_text("Show its transcript").click()
        see(page, "Round A: cheap")
        shoot(page, "family-records")

        project.set_protocol(protocol(family.extractor(server)))  # nobody votes, and its answers are reused
        page.reload()
        see(page, "quote not found")
        choose(page, "Record to correct", "2")
        see(page, "We randomised 22 adults")
        page.get_by_label("Right value").fill("many")
        press(page, "Save the correction")
        see(page, "does not fit sample_size")
        page.get_by_label("Right value").fill("22")
        press(page, "Save the correction")
        see(page, "Set to: 22")
        shoot(page, "family-extracted")
        assert read_csv(download(page, "Download as CSV", tmp_path / "a.csv"))[1]["sample_size"] == "22"
        page.get_by_text("Only records with a quote").click()
        see(page, "No unverified value is left")
        expect(page.locator("img[src='x']")).to_have_count(0)
