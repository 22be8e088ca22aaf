"""100 decisions by keyboard in Chromium: time from the key press until the next record is painted."""

import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

import common  # noqa: F401
import pandas as pd
from driving import App, chromium, new_page, on_screen
from invented import records
from support import column, protocol

from workbench import Project

COUNT = int(sys.argv[1]) if sys.argv[1:] else 10_000
STOPWATCH = """() => {
  window.lap = new Promise((done) => document.addEventListener("keydown", (key) => {
    const shown = () => document.querySelector("[data-record]")?.dataset.record, before = shown();
    const look = () => shown() === before ? requestAnimationFrame(look) : done(performance.now() - key.timeStamp);
    look();
  }, { once: true, capture: true }));
}"""

draw = random.Random(1)
with tempfile.TemporaryDirectory() as folder:
    project = Project(Path(folder, "review.db"))
    scores = {name: draw.choices(range(1, 6), k=COUNT) for name in "abc"}
    project.import_records(pd.DataFrame(records(COUNT)).assign(**scores), keep_duplicates=True)
    project.run(protocol(*map(column, scores)), show_progress=False)
    pressed, times = {}, []
    with App(project.path) as app, chromium() as browser:
        page = new_page(browser)
        page.goto(f"{app.url}/adjudicate?name=benchmark")
        for verdict in draw.choices(("include", "exclude", "unsure"), k=100):
            pressed[on_screen(page)] = verdict
            page.evaluate(STOPWATCH)
            page.keyboard.press(verdict[0])
            times.append(page.evaluate("window.lap"))
        delays = []
        for number in range(10):
            time.sleep(draw.random())
            project.decide(on_screen(page), "include", by=f"colleague-{number}")
            start = time.perf_counter()
            page.wait_for_function(f"document.body.innerText.includes('colleague-{number}: include')")
            delays.append(time.perf_counter() - start)
            project.undo(by=f"colleague-{number}")
    board = project.board()
    stored = {key: board.states[key].verdict for key in board.decided}
landed = sum(stored.get(key) == verdict for key, verdict in pressed.items())
print(f"{COUNT:,} records: {landed} of 100 decisions on the record shown, {len(stored)} stored")
print(f"median {statistics.median(times):.0f} ms, 95th percentile {statistics.quantiles(times, n=20)[-1]:.0f} ms")
print(f"a decision from another process shows in {statistics.median(delays):.1f} s (slowest {max(delays):.1f} s)")
