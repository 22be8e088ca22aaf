from functools import partial

from driving import App, new_page, see, settle, shoot, visit
from oidc_provider import Provider, write_sign_in
from playwright.sync_api import expect
from support import free_port, protocol, studies, until

from workbench import Project, library
from workbench.project import queries

SCREENER = "screener@example.org"
OWNERS_ONLY = "Only the project's owners can open this page."


def sign_in(page, address):
    page.get_by_role("button", name="Sign in").click()
    page.get_by_label("Account").fill(address)
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    settle(page)


def sign_out(page):
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()


def absent(page, *texts):
    settle(page)
    assert not [text for text in texts if text in page.content()]


def test_strangers_screeners_and_owners(browser, tmp_path):
    project = Project(library.create("Walking"))
    project.import_records(studies(6), keep_duplicates=True)
    project.set_protocol(protocol())
    library.create("Embargoed")
    port, page = free_port(), new_page(browser)
    with Provider() as provider:
        write = partial(write_sign_in, tmp_path / "sign-in.toml", provider.url, f"http://127.0.0.1:{port}")
        file = write(screeners=[SCREENER, "unverified@example.org"], projects={"Embargoed": {"screeners": []}})
        provider.unverified.add("unverified@example.org")
        with App(project.path, "--sign-in", file, port=port) as app:
            page.goto(f"{app.url}/results")
            see(page, "Sign in with the e-mail address")
            absent(page, "Walking", "Embargoed", "Page not found")
            shoot(page, "sign-in")
            for address, reason in ("stranger", "is not on the list"), ("unverified", "is not verified"):
                sign_in(page, f"{address}@example.org")
                see(page, f"{address}@example.org {reason}")
                absent(page, "Walking", "Embargoed")
                shoot(page, f"sign-in-{address}")
                sign_out(page)

            sign_in(page, SCREENER.upper())
            see(page, "Your projects")
            absent(page, "Embargoed", "Create project", "Open the sample", "Criteria and reviewers", str(tmp_path))
            for step in ("criteria", "run", "data", "team"):
                page.goto(f"{app.url}/{step}")
                see(page, OWNERS_ONLY)
            shoot(page, "sign-in-owners-only")
            visit(page, "Results")
            see(page, "There are no results yet.")
            absent(page, "Run the reviewers")

            page.goto(f"{app.url}/adjudicate?name=owner@example.org&project=Embargoed")
            shown = page.locator("[data-record]").first
            first = shown.get_attribute("data-record")
            settle(page)
            page.keyboard.press("i")
            history = until(lambda: queries.dossier(project, int(first)).history)
            assert [(entry.person, entry.verdict) for entry in history] == [(SCREENER, "include")]

            # Taken off the list with the desk still open.
            expect(shown).not_to_have_attribute("data-record", first)
            second = int(shown.get_attribute("data-record"))
            settle(page)
            write()
            see(page, "is not on the list")
            page.keyboard.press("i")
            absent(page, "Walking", "walking practice")
            assert not queries.dossier(project, second).history
            sign_out(page)

            sign_in(page, "owner@example.org")
            see(page, "Embargoed")
            see(page, "Create project")
            visit(page, "Criteria and reviewers")
            see(page, "Inclusion criteria")
            visit(page, "Team")
            see(page, "Who settles conflicts")

            file.write_text("owners = [")
            see(page, "nobody can enter")
            absent(page, str(tmp_path))
