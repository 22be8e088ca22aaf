"""Every page, the desk, memory, export and status, in Chromium, at 5,000 and at 50,000 records.

Each page gets an app of its own, just started, so that none gains from what another has loaded. A time runs from the
click until the page is drawn, charts included. The CPU time is the app's, which other work disturbs less.
"""

import argparse
import os
import random
import re
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil
from common import measure
from driving import App, chromium, new_page, on_screen, shoot
from playwright.sync_api import Browser, Locator, Page
from reviewed import build

from workbench import Project, library
from workbench.project import queries

# The buttons that each page has for its other parts, in the order pressed.
PARTS = {
    "data": ["Duplicates"],
    "results": [
        *("Disagreements", "Records", "Rounds", "Evidence", "People", "Cost", "Since the criteria changed"),
        *("Full text", "People", "Reasons"),
    ],
    "full_text": ["Documents of a record", "Studies", "Assess"],
}
PAGE_SECONDS, MOST_GROWTH = 2.0, 15

DRAWN = """() => document.querySelector('[data-test-script-state="notRunning"]')
  && document.querySelector('[data-testid="stMainBlockContainer"] [data-testid="stElementContainer"]')
  && !document.querySelector('[data-testid="stSkeleton"], [data-stale="true"]')
  && [...document.querySelectorAll('[data-testid="stPlotlyChart"]')].every((chart) => chart.querySelector(".main-svg"))
  && [...document.images].every((image) => image.complete)"""
# Both stopwatches run in the browser, so the driver's own delays do not count.
UNTIL_DRAWN = f"""() => {{
  window.lap = new Promise((done) => document.addEventListener("click", (click) => {{
    let ran = false;
    const watch = new MutationObserver(() => {{ ran = true; watch.disconnect(); }});
    const state = "data-test-script-state";
    watch.observe(document.querySelector(`[${{state}}]`), {{ attributeFilter: [state] }});
    const look = () => ran && ({DRAWN})() ? done(performance.now() - click.timeStamp) : requestAnimationFrame(look);
    look();
  }}, {{ once: true, capture: true }}));
}}"""
UNTIL_NEXT_RECORD = """() => {
  window.lap = new Promise((done) => document.addEventListener("keydown", (key) => {
    const shown = () => document.querySelector("[data-record]")?.dataset.record, before = shown();
    const look = () => shown() === before ? requestAnimationFrame(look) : done(performance.now() - key.timeStamp);
    look();
  }, { once: true, capture: true }));
}"""

LAP = "Promise.race([window.lap, new Promise((_, fail) => setTimeout(fail, 60_000, 'Nothing was drawn.'))])"


class Figure(NamedTuple):
    value: float
    limit: float | None = None
    cpu: float | None = None
    unit: str = "s"


Figures = Iterator[tuple[str, Figure]]


class Tab:
    """A browser tab on an app that has just started, showing Home."""

    pause = 0.0

    def __init__(self, app: App, page: Page) -> None:
        self.page, self.process = page, psutil.Process(app.process.pid)
        page.goto(f"{app.url}/?name=benchmark")
        page.wait_for_function(DRAWN)
        time.sleep(self.pause)

    @property
    def cpu(self) -> float:
        return sum(self.process.cpu_times()[:2])

    @property
    def peak_mb(self) -> float:
        return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[1]) / 1024

    def links(self) -> dict[str, Locator]:
        found = self.page.get_by_test_id("stSidebarNavLink").all()
        return {link.get_attribute("href").split("?")[0].rsplit("/", 1)[1]: link for link in found}

    def timed(self, stopwatch: str, act: Callable[[], None], limit: float) -> Figure:
        self.page.evaluate(stopwatch)
        before = self.cpu
        act()
        return Figure(self.page.evaluate(LAP) / 1000, limit, self.cpu - before)

    def click(self, target: Locator) -> Figure:
        figure = self.timed(UNTIL_DRAWN, target.click, PAGE_SECONDS)
        assert not self.page.get_by_text("Something went wrong").count()
        return figure

    def open(self, key: str) -> Figures:
        link = self.links()[key]
        title = link.inner_text().strip()
        yield title, self.click(link)
        shoot(self.page, key)
        buttons = self.page.locator('[data-testid="stButtonGroup"], [data-testid="stRadioGroup"]')
        stage = ""
        for part in PARTS.get(key, ()):
            yield f"{title}: {stage}{part}", self.click(buttons.get_by_text(part, exact=True))
            stage = "Full text, " if part == "Full text" else stage

    def go_home(self) -> None:
        self.click(self.links()[""])
        self.page.get_by_role("heading", name="Your projects").wait_for()
        self.page.wait_for_function(DRAWN)


@contextmanager
def started(browser: Browser, *project: Path) -> Iterator[Tab]:
    with App(*project) as app, new_page(browser).context as context:
        yield Tab(app, context.pages[0])


def pages(browser: Browser, path: Path, only: list[str]) -> Figures:
    start = time.perf_counter()
    with started(browser, path) as tab:
        yield "From the command to Home", Figure(time.perf_counter() - start, None, tab.cpu)
        keys = [key for key in tab.links() if key and (key in only or not only)]
    # With no project named, the app prepares the one last changed.
    other = Project(library.folder() / "other.db").path
    for which, latest in (("the project last worked on", path), ("another project", other)):
        latest.touch()
        with started(browser) as tab:
            yield f"From Home to Results of {which}", tab.click(tab.page.locator(f".st-key-open_{path.stem} button"))
            assert tab.page.get_by_test_id("stPlotlyChart").count()
    for key in keys:
        with started(browser, path) as tab:
            yield from tab.open(key)
            tab.go_home()
            yield from ((f"{name}, again", figure) for name, figure in tab.open(key))


def decisions(tab: Tab, name: str, pressed: dict[int, str]) -> Figures:
    laps = []
    for verdict in random.Random(1).choices(("include", "exclude", "unsure"), k=50):
        pressed[on_screen(tab.page)] = verdict
        laps.append(tab.timed(UNTIL_NEXT_RECORD, lambda key=verdict[0]: tab.page.keyboard.press(key), 0.3))
    seconds = [lap.value for lap in laps]
    yield f"{name}, median", Figure(statistics.median(seconds), 0.3, statistics.fmean(lap.cpu for lap in laps))
    yield f"{name}, 95th percentile", Figure(statistics.quantiles(seconds, n=20)[-1])


def from_elsewhere(page: Page, project: Project) -> Figures:
    delays = []
    for number in range(10):
        time.sleep(number / 10)  # at every point of the desk's polling
        project.decide(on_screen(page), "include", by=f"colleague-{number}")
        start = time.perf_counter()
        page.wait_for_function(f"document.body.innerText.includes('colleague-{number}: include')")
        delays.append(time.perf_counter() - start)
        project.undo(by=f"colleague-{number}")
    yield "A decision by another process shows, slowest", Figure(max(delays), 2)


def sitting(browser: Browser, path: Path) -> Figures:
    """One app does it all, so that its memory holds every page, an export and the queue that learns."""
    pressed: dict[int, str] = {}
    with started(browser, path) as tab:
        page = tab.page
        for key in [key for key in tab.links() if key]:
            list(tab.open(key))
            tab.go_home()
        list(tab.open("report"))
        start, before = time.perf_counter(), tab.cpu
        with page.expect_download(timeout=300_000) as download:
            page.get_by_role("button", name="Download CSV").click()
        download.value.path()
        yield "CSV download in the app", Figure(time.perf_counter() - start, 20, tab.cpu - before)
        list(tab.open("adjudicate"))
        yield from decisions(tab, "Decision", pressed)
        yield from from_elsewhere(page, Project(path))
        shown = on_screen(page)
        page.get_by_label("Queue").select_option("likely")
        page.wait_for_selector(f"[data-record='{shown}']", state="detached")
        yield from decisions(tab, "Decision in the queue that learns, as it starts", pressed)
        time.sleep(45)  # the first model, which is when memory peaks
        yield from decisions(tab, "Decision in the queue that learns, later", pressed)
        yield "Peak memory of the app", Figure(tab.peak_mb, 1500, unit="MB")
    states = queries.board(Project(path)).states
    stored = {
        key: each.verdict for key in pressed for each in states[key].people.standing if each.person == "benchmark"
    }
    assert stored == pressed and len(pressed) == 150, "a decision did not land on the record shown"


def commands(path: Path) -> Figures:
    for name, arguments, repeats, limit in (
        ("workbench --help", ["--help"], 5, 0.5),
        ("workbench status", ["status", path], 7, 2),
        ("workbench export, CSV", ["export", path, path.with_suffix(".csv")], 1, 20),
    ):
        middle = sorted(measure(*arguments) for _ in range(repeats))[repeats // 2]
        yield name, Figure(middle.seconds, limit, middle.cpu)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="build the projects here, or use those built before"
    )
    parser.add_argument("--sizes", type=int, nargs="+", default=[5_000, 50_000])
    parser.add_argument("--only", nargs="+", default=[], help="pages by their address, sitting, or commands")
    parser.add_argument("--pause", type=float, default=0, metavar="SECONDS", help="read Home before the first click")
    options = parser.parse_args()
    Tab.pause = options.pause
    table: dict[str, list[Figure]] = {}
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        os.environ["WORKBENCH_HOME"] = str(Path(folder, "home"))
        library.folder().mkdir(parents=True, exist_ok=True)
        for size in options.sizes:
            built = (options.keep or Path(folder)) / f"built-{size}.db"
            if not built.exists():
                build(draft := Path(folder, "draft.db"), size)
                built.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(draft, built)
            path = shutil.copy(built, library.folder() / f"review-{size}.db")
            parts = {
                "commands": commands(path),
                "": pages(browser, path, options.only),
                "sitting": sitting(browser, path),
            }
            for part, figures in parts.items():
                for name, figure in figures if not part or not options.only or part in options.only else ():
                    table.setdefault(name, []).append(figure)
                    print(f"{size:,}: {name}: {cell(figure)}", file=sys.stderr)
    sys.exit(1 if report(table, options.sizes) else 0)


def cell(figure: Figure) -> str:
    shown = f"{figure.value:.{0 if figure.unit == 'MB' else 2}f} {figure.unit}"
    return shown if figure.cpu is None else f"{shown} (CPU {figure.cpu:.2f})"


def report(table: dict[str, list[Figure]], sizes: list[int]) -> int:
    """Print a Markdown table, and give the number of misses."""
    print("| |", *(f"{size:,} records |" for size in sizes), "Growth | Target |")
    print("|---" * (len(sizes) + 3) + "|")
    misses = 0
    for name, figures in table.items():
        last, growth = figures[-1], figures[-1].value / figures[0].value
        missed = growth > MOST_GROWTH or (last.limit is not None and last.value >= last.limit)
        target = (f"{last.limit:g} {last.unit}" if last.limit else "") + " MISSED" * missed
        print(f"| {name} |", *(f"{cell(figure)} |" for figure in figures), f"{growth:.1f} | {target} |")
        misses += missed
    print(f"\n{misses} of {len(table)} miss their target.")
    return misses


if __name__ == "__main__":
    main()
