import base64
import re

from driving import App, choose, press, see, settle, shoot, visit
from papers import pdf
from playwright.sync_api import expect
from support import column, llm, protocol, studies

from workbench import Team

FILLER = "\n".join(f"Line {number} is filler." for number in range(30))
PAGES = ["Walking matters.", f"{FILLER}\nWe randomised 40 adults after a stroke to treadmill training.", "The end."]


def flow_diagram(page):
    visit(page, "7. Report")
    source = page.locator("img[src^='data:image/svg']").get_attribute("src")
    return " ".join(re.sub("<.*?>", " ", base64.b64decode(source.partition(",")[2]).decode()).split())


def test_from_a_pdf_to_the_prisma_flow(page, empty, server):
    empty.import_records(studies(3, first_look=[5, 5, 1], doi=["10.1000/a", "10.1000/b", ""]), keep_duplicates=True)
    empty.run(protocol(column("first_look")))
    empty.set_protocol(protocol(column("first_look"), llm(server, "agent", kind="evidence")))
    empty.set_team(Team(full_text_people=1))
    with App(empty.path) as app:
        page.goto(f"{app.url}/full_text?name=me")
        see(page, "10.1000/a")
        page.locator("input[type=file]").set_input_files({"name": "scan.pdf", "mimeType": "", "buffer": pdf(PAGES)})
        press(page, "Attach these files")
        see(page, "Waiting for you to choose a record")
        choose(page, "It belongs to", "1. Study 1")
        shoot(page, "full-text-get")
        press(page, "Attach to this record")
        see(page, "Attached 1 document")

        visit(page, "3. Run")
        press(page, "Start the run")
        see(page, "The run finished.")
        assert "Not met" not in flow_diagram(page)

        visit(page, "6. Full text")
        expect(page.locator(".rw-page mark").first).to_contain_text("We randomised 40 adults")
        page.wait_for_function("document.querySelector('.rw-sheet')?.scrollTop > 0")
        shoot(page, "full-text-desk")
        page.keyboard.press("k")
        expect(page.locator(".rw-page")).to_have_text("The end.")
        page.locator("button.rw-quote").last.click()
        expect(page.get_by_role("img", name="Page 2 of scan.pdf")).to_be_visible()
        see(page, "advises ✓ pass")
        page.keyboard.press("2")
        see(page, "Record 1: exclude.")

        visit(page, "Ask")
        choose(page, "About", "1. Study 1")
        page.get_by_placeholder("Your question").fill("Who was *randomised*?")
        page.keyboard.press("Enter")
        see(page, "Who was *randomised*?")
        expect(page.locator(".rw-citation").first).to_contain_text("✓ checked")
        settle(page)
        shoot(page, "ask")

        assert "Not met: A randomised trial (n = 1)" in flow_diagram(page)
        shoot(page, "full-text-report")
