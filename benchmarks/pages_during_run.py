"""How long the app's pages take in Chromium while the same process runs 5,000 records at full speed."""

import statistics
import tempfile
import time
from pathlib import Path

import common  # noqa: F401
from driving import App, chromium, new_page, press, see
from fast_server import seen, serving
from invented import write_csv
from support import protocol

from workbench import Project, Reviewer

SIGNS = {
    "1. Data": "Describe or undo an import",
    "2. Criteria": "Save, load or go back",
    "3. Run": "Time left",
    "4. Results": "Agreement needs two reviewers",
    "5. Adjudicate": "Verdict now",
    "7. Report": "Download CSV",
}

with tempfile.TemporaryDirectory() as folder, serving(0.2) as address:
    project = Project(Path(folder, "review.db"))
    project.import_records(write_csv(Path(folder, "records.csv"), 5_000), keep_duplicates=True)
    reviewer = Reviewer(name="a", model="openai/gpt-4o-mini", api_base=address, max_concurrent_requests=100)
    project.set_protocol(protocol(reviewer))
    with App(project.path) as app, chromium() as browser:
        page = new_page(browser)
        page.goto(f"{app.url}/run?name=benchmark")
        press(page, "Start the run")
        see(page, "Time left")
        while seen(address)["calls"] < 100:
            time.sleep(0.2)
        times = {step: [] for step in SIGNS}
        for step in [*SIGNS] * 3:
            start = time.perf_counter()
            page.get_by_test_id("stSidebarNav").get_by_role("link", name=step).click()
            page.get_by_text(SIGNS[step]).first.wait_for()
            times[step].append(time.perf_counter() - start)
        server, running = seen(address), project.progress().running
for step, taken in times.items():
    print(f"{step}: median {statistics.median(taken):.1f} s, slowest {max(taken):.1f} s")
print(f"still running: {running}; {server['calls'] / (server['last'] - server['first']):.0f} calls a second meanwhile")
