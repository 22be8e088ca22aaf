"""Doing the slow part of the first click while the browser is still opening."""

import importlib
import threading
from contextlib import suppress

from workbench.analysis import agreement, verdicts
from workbench.errors import WorkbenchError
from workbench.project import Project, queries

_LARGE = 5_000  # records; below this, nothing is worth slowing the start for


def start(project: Project) -> None:
    if queries.counts(project)[0] >= _LARGE:
        threading.Thread(target=_prepare, args=(project,), name="workbench-warm-up", daemon=True).start()


def _prepare(project: Project) -> None:
    with suppress(WorkbenchError):  # the first page meets it again, and explains it
        board = queries.board(project)
        queries.board(project, stage="full_text")
        verdicts.tally_of(board)
        agreement.between_reviewers(board)
    importlib.import_module("scipy.stats")
