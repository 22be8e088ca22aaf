"""Starting the app and driving it in Chromium, for tests and benchmarks."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager

from playwright.sync_api import TimeoutError as TimedOut
from playwright.sync_api import expect, sync_playwright
from support import COMMAND, free_port, listening, until

CHROMIUM = os.environ.get("CHROMIUM") or next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
expect.set_options(timeout=40_000)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
        yield browser
        browser.close()


def new_page(browser, **options):
    page = browser.new_context(viewport={"width": 1366, "height": 768}, **options).new_page()
    page.set_default_timeout(40_000)
    return page


class App:
    def __init__(self, *arguments, command=COMMAND, port=None):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = tempfile.TemporaryFile("w+")  # noqa: SIM115
        launch = [*command, "app", *map(str, arguments), "--port", str(self.port), "--no-browser"]
        self.process = subprocess.Popen(launch, stdout=self.log, stderr=self.log, cwd=tempfile.gettempdir())

    def __enter__(self):
        until(lambda: listening(self.port) or self.process.poll() is not None)
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait()
        self.log.seek(0)
        output = self.log.read()
        self.log.close()
        assert "Traceback" not in output, output


def settle(page):
    page.wait_for_timeout(250)
    page.wait_for_selector('[data-test-script-state="notRunning"]', state="attached")


def visit(page, step):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=step).click()
    settle(page)


def press(page, label):
    page.get_by_role("button", name=label).first.click()
    settle(page)


def expand(page, label):
    """A click that lands while an expander is still sliding open is lost."""
    settle(page)
    page.locator("summary", has_text=label).first.click()
    settle(page)
    page.wait_for_function("[...document.querySelectorAll('details')].every(each => !each.style.height)")


def type_in(page, label, text):
    box = page.get_by_label(label, exact=True).first
    box.fill(text)
    box.press("Tab")
    settle(page)


def choose(page, label, option):
    for patience in (3_000, 6_000, 40_000):  # a rerun that is still drawing the page closes the list again
        settle(page)
        page.get_by_role("combobox", name=label).first.click()
        try:
            page.get_by_role("option", name=option).first.click(timeout=patience)
            return settle(page)
        except TimedOut:
            page.keyboard.press("Escape")
    raise AssertionError(f"{label} has no option {option}")


def see(page, text):
    expect(page.get_by_text(text).first).to_be_visible()


def download(page, label, path):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    started.value.save_as(path)
    return path


def shoot(page, name):
    """Keep a screenshot when SCREENSHOTS names a folder."""
    if folder := os.environ.get("SCREENSHOTS"):
        page.wait_for_timeout(900)
        page.screenshot(path=f"{folder}/{name}.png")


def on_screen(page):
    return int(page.locator("[data-record]").get_attribute("data-record"))


def decide_by_key(page, key):
    """Press a key at the desk, wait for the next record, and give the one that was on screen."""
    shown = on_screen(page)
    page.keyboard.press(key)
    page.wait_for_selector(f"[data-record='{shown}']", state="detached")
    return shown
