import os

import pytest
from driving import CHROMIUM, chromium, new_page, shoot


@pytest.fixture
def browser():
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Install Chromium, or set CHROMIUM to its path")
    with chromium() as started:
        yield started


@pytest.fixture
def page(browser):
    opened = new_page(browser)
    yield opened
    shoot(opened, "last")
