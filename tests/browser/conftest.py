import os

import pytest
from driving import CHROMIUM, chromium, new_page, shoot


def pytest_collection_modifyitems(items):
    """Streamlit redraws while it is driven, and a click can be lost. The summary names each test that was rerun."""
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.flaky(reruns=1))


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
