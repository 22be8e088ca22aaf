"""What is chosen and said around the reviewers' accuracy, for the app and the notebook."""

import re
from collections.abc import Sequence

from workbench.analysis.verdicts import Board

TARGETS = (0.8, 0.9, 0.95, 0.98, 0.99)
NOT_RUN = "The reviewers have not screened any record yet, so there is nothing to judge."
NO_LABELS = (
    "There is nothing to compare the reviewers with yet. Decide some records yourself, best picked at "
    "random, or choose a column that holds the right answers."
)
CUTOFF = (
    "Each record has a priority from 0 to 1, the average of its reviewers' ratings. With a cut-off, the panel "
    "excludes the records below it and includes the rest. Records that have no abstract, failed, were flagged "
    "or were set to unsure by a gate are never excluded this way, and people's decisions always stand."
)
OPTIMISTIC = "Once you apply one, the panel's figures on these same labels are optimistic. You can remove it again."
_LIKE_A_LABEL = re.compile(r"label|includ|gold|truth", re.IGNORECASE)


def has_run(board: Board) -> bool:
    return any(vote.review for state in board.states.values() for vote in state.panel.votes)


def sources(columns: Sequence[str]) -> dict[str, str]:
    return {"": "People's decisions"} | {name: f"The column {name}" for name in columns}


def likely_source(columns: Sequence[str]) -> str:
    return next(filter(_LIKE_A_LABEL.search, columns), "")


def cutoff_set(cutoff: float | None) -> str:
    return "The panel decides by its vote again." if cutoff is None else "The cut-off is applied."
