"""Small Streamlit pieces. Streamlit's own messages read Markdown, so other people's text never goes to them."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from workbench.components import markup
from workbench.components.steps import STEPS
from workbench.errors import WorkbenchError


def heading(title: str, purpose: str, messages: bool = True) -> None:
    st.header(title, anchor=False)
    st.write(purpose)
    if messages:
        flashed()


def step(key: str, messages: bool = True) -> None:
    """A page's heading, without the number that it has in the sidebar."""
    title, purpose = STEPS[key]
    heading(title.rpartition(". ")[2], purpose, messages)


def notice(message: str, tone: markup.Tone = "info") -> None:
    st.html(markup.notice(message, tone))


def flash(message: str, tone: markup.Tone = "success") -> None:
    """Show a message after the next rerun."""
    st.session_state.setdefault("flash", []).append((message, tone))


def flashed() -> None:
    with st.container():  # always there, so that a message does not move the widgets below it to new places
        for message, tone in st.session_state.pop("flash", []):
            notice(message, tone)


@contextmanager
def explained() -> Iterator[None]:
    """Show our own errors in place, and carry on with the page."""
    try:
        yield
    except WorkbenchError as error:
        notice(str(error), "error")


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float | None], None]]:
    label, bar = st.empty(), st.empty()

    def show(activity: str, share: float | None) -> None:
        label.text(activity)
        bar.progress(min(1.0, share or 0.0))

    try:
        show("Starting", None)
        yield show
    finally:
        label.empty()
        bar.empty()


def download(label: str, file_name: str, write: Callable[[Path], object], primary: bool = False) -> None:
    """A button whose file is made only when it is pressed."""

    def content() -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, file_name)
            write(path)
            return path.read_bytes()

    st.download_button(label, content, file_name, on_click="ignore", type="primary" if primary else "secondary")
