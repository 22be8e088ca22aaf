import os
import re
import secrets
import subprocess
import sys
import threading
from contextlib import contextmanager

import nbformat
import psutil
from driving import App, decide_by_key, download, new_page, on_screen, see
from playwright.sync_api import expect
from scripted import screening
from support import free_port, listening, llm, protocol, studies, until

from workbench import Project, sample_data
from workbench.project import queries

AWKWARD = "costs $5 to $10 <b>a visit</b>"
KEY = "sk-typed-into-the-form"
CELLS = [
    "from workbench.widgets import *\nRunMonitor('review.db')",
    "print('Meanwhile', 6 * 7)",
    "Desk('review.db', by='me')",
    "Dashboard('review.db')",
    "ProtocolEditor('review.db')",
    "Workbench('new.db')",
    "import ipywidgets\nstate = str(ipywidgets.Widget.get_manager_state())\nprint('Keys:', state.count('sk-typed'))",
]


@contextmanager
def jupyterlab(folder, sources):
    """Serve a notebook on loopback, with none of the user's settings, and give its address."""
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), folder / "review.ipynb")
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | {name: str(folder / f".{name.lower()}") for name in homes}
    port, token = free_port(), secrets.token_hex(16)
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}", "--ServerApp.port_retries=0"),
        f"--IdentityProvider.token={token}",
        # Each of these would ask the internet.
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    process = psutil.Popen(
        [sys.executable, "-m", "jupyterlab", *options], cwd=folder, env=environment, stdin=subprocess.DEVNULL
    )
    try:
        until(lambda: listening(port))
        yield f"http://127.0.0.1:{port}/lab/tree/review.ipynb?token={token}"
    finally:
        for started in [*process.children(recursive=True), process]:
            started.kill()
        process.wait()


def run_cell(page, number):
    cell = page.locator(".jp-Notebook .jp-Cell").nth(number)
    cell.locator(".cm-content").click()
    page.keyboard.press("Control+Enter")
    return cell.locator(".jp-OutputArea")


def click(area, label):
    area.get_by_role("button", name=re.compile(rf"\b{label}\b")).first.click()


def shoot(area, name):
    if folder := os.environ.get("SCREENSHOTS"):
        area.page.wait_for_timeout(600)
        area.screenshot(path=f"{folder}/widget-{name}.png")


def test_a_review_in_jupyterlab_beside_the_app(browser, page, empty, server, tmp_path):
    finish = threading.Event()

    def script(call):
        if call.number > 8:
            finish.wait(120)
        return screening(call, 1 if call.model == "bob" and call.number <= 6 else 5)

    server.script = script
    records = studies(12)
    empty.import_records(records.assign(title=records["title"] + f" {AWKWARD}"), keep_duplicates=True)
    empty.set_protocol(protocol(llm(server), llm(server, "bob")))
    page.set_viewport_size({"width": 1366, "height": 1000})
    with jupyterlab(tmp_path, CELLS) as address, App(empty.path) as app:
        page.goto(address)
        click(page.locator(".Toastify"), "No")  # to Jupyter's news
        see(page, "| Idle")

        monitor = run_cell(page, 0)
        click(monitor, "Estimate the cost")
        expect(monitor).to_contain_text("Likely cost")
        shoot(monitor, "estimate")
        click(monitor, "Start the run")
        expect(monitor).to_contain_text("16 of 24")
        expect(run_cell(page, 1)).to_contain_text("Meanwhile 42")
        assert empty.progress().running
        shoot(monitor, "monitor")
        finish.set()
        expect(monitor).to_contain_text("The run finished.")

        desk = run_cell(page, 2)
        expect(desk.locator(".rw-title")).to_contain_text(AWKWARD)
        first = on_screen(page)
        click(desk, "Include")
        page.wait_for_selector(f"[data-record='{first}']", state="detached")
        decided = {first: "include"} | {decide_by_key(page, key): "exclude" for key in "e1"}
        decide_by_key(page, "u")
        decide_by_key(page, "z")
        # To Jupyter, 1 and m make a cell Markdown, a and b add one, and x cuts it.
        page.keyboard.type("amxn")
        page.keyboard.type("a box")
        expect(desk.get_by_label("Note")).to_have_value("a box")
        page.keyboard.press("Enter")
        shoot(desk, "desk")
        expect(page.locator(".jp-Notebook .jp-CodeCell")).to_have_count(len(CELLS))
        assert empty.results().query("decided_by == 'human'").set_index("record_id")["verdict"].to_dict() == decided

        colleague = new_page(browser)
        colleague.goto(f"{app.url}/adjudicate?name=colleague")
        see(colleague, "3 left.")
        decide_by_key(colleague, "s")  # the first is on the notebook's screen
        assert decide_by_key(colleague, "i") not in decided
        expect(desk).to_contain_text("2 left.")
        decide_by_key(page, "e")
        expect(colleague.get_by_text("1 left.")).to_be_visible()
        colleague.close()

        dashboard = run_cell(page, 3)
        expect(dashboard).to_contain_text("Disagreements, widest gap first")
        cell = dashboard.locator(".heatmap-label").last
        cell.hover(force=True)
        expect(dashboard.locator(".hovertext")).to_contain_text("6 records")
        cell.click(force=True)
        expect(dashboard).to_contain_text("alice scored 5 and bob scored 5: 6 records")
        expect(dashboard).to_contain_text(f"Study 12 of walking practice {AWKWARD}")
        shoot(dashboard, "dashboard")

        editor = run_cell(page, 4)
        expect(editor).to_contain_text("openai/alice")
        shoot(editor, "editor")
        click(editor, "Edit")
        editor.get_by_text("More options").click()
        editor.get_by_role("tab", name="Persona").click()
        editor.get_by_label("Who it speaks as").select_option(label="A clinician")  # or the saved answer is reused
        expect(editor).to_contain_text("simulated viewpoints")
        editor.get_by_label("API key", exact=True).fill(KEY)
        click(editor, "Try on one record")
        expect(editor).to_contain_text(re.compile("The exact prompt.*" + re.escape(AWKWARD), re.S))
        assert server.calls[-1].headers["authorization"] == f"Bearer {KEY}"
        shoot(editor, "reviewer")
        editor.get_by_label("What it does").select_option(label="Extract data")
        editor.get_by_label("Short name").fill("people_randomised")
        click(editor, "Preview the prompt")
        expect(editor).to_contain_text(re.compile("would be sent.*people_randomised", re.S))
        shoot(editor, "fields")
        click(editor, "Cancel")
        click(editor, "Choose a preset")
        editor.get_by_label("Preset").select_option(label="Debate")
        expect(editor.get_by_label("Turns of the debate")).to_have_value("2")
        shoot(editor, "preset")
        click(editor, "Cancel")

        tabs = run_cell(page, 5)
        with page.expect_file_chooser() as chooser:
            click(tabs, "Upload search results")
        chooser.value.set_files(sample_data.RECORDS)
        click(tabs, "Import 1 file")
        expect(tabs).to_contain_text("120 records added")
        assert queries.counts(Project(tmp_path / "new.db"))[0] == 120
        shoot(tabs, "workbench")
        tabs.get_by_role("tab", name="Report").click()
        expect(tabs.get_by_role("img", name="PRISMA 2020 flow diagram")).to_be_visible()
        assert download(page, "Download RIS", tmp_path / "out.ris").read_text("utf-8").count("TY  - ") == 120
        shoot(tabs, "report")

        expect(run_cell(page, 6)).to_contain_text("Keys: 0")
        page.keyboard.press("b")  # outside the desk, the keys are Jupyter's
        expect(page.locator(".jp-Notebook .jp-CodeCell")).to_have_count(len(CELLS) + 1)
