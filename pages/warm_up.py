"""Doing the slow part of the first click while the browser is opening, or a person is reading the first page."""

import importlib
import json
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

import streamlit as st

from workbench import library
from workbench.analysis import agreement, verdicts
from workbench.errors import WorkbenchError
from workbench.pages import session
from workbench.project import queries
from workbench.storage import checks

_LARGE = 16 << 20  # bytes, or about 5,000 records. Below this, nothing is worth slowing the start for


def start() -> None:
    """Prepare the project that was named, or else the one last worked on."""
    with suppress(OSError):
        for path in (session.LAUNCHED or library.projects())[:1]:
            if path.stat().st_size >= _LARGE:
                threading.Thread(target=_prepare, args=(path,), name="workbench-warm-up", daemon=True).start()


def _prepare(path: Path) -> None:
    with suppress(WorkbenchError):  # the first page meets it again, and explains it
        if checks.is_current(path):  # only a person's opening it may upgrade a project
            board = queries.board(project := session.opened(path))
            queries.board(project, stage="full_text")
            verdicts.tally_of(board)
            agreement.between_reviewers(board)
    importlib.import_module("scipy.stats")


@cache
def _chart_scripts() -> list[str]:
    """Empty, if a later Streamlit names the file otherwise. The first chart is then only slower."""
    folder = Path(st.__file__).parent / "static"
    return [path.relative_to(folder).as_posix() for path in folder.glob("static/js/PlotlyChart.*.js")]


def browser() -> None:
    """A browser takes over a second to load Plotly, and Streamlit would begin only when the first chart arrives."""
    load = f"for (const path of {json.dumps(_chart_scripts())}) import(new URL(path, document.baseURI));"
    st.sidebar.html(f"<script>{load}</script>", unsafe_allow_javascript=True)
