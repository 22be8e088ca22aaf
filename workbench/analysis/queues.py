"""The lists that people work through, and why each record is in one."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from workbench.analysis.verdicts import Board, State


class Queue(NamedTuple):
    label: str
    why: str
    holds: Callable[[State], bool]


QUEUES = {
    "disagreements": Queue("Disagreements", "The reviewers gave different verdicts.", lambda s: s.panel.disagreement),
    "unsure": Queue("Unsure", "The panel could not settle it.", lambda s: s.verdict == "unsure"),
    "included": Queue("Included by the panel", "The panel would include it.", lambda s: s.panel.verdict == "include"),
    "failed": Queue("Failed", "A reviewer gave no usable answer.", lambda s: s.panel.failed),
    "no_abstract": Queue("No abstract", "It has no abstract.", lambda s: not s.member.has_abstract),
    "everything": Queue("Everything", "All records, in import order.", lambda s: True),
}


def ordered(board: Board, queue: str, among: Collection[int] | None = None) -> list[State]:
    holds = QUEUES[queue].holds
    states = [state for state in board.states.values() if holds(state) and (among is None or state.id in among)]
    if queue == "disagreements":
        states.sort(key=lambda state: -state.panel.gap)
    elif queue != "everything":
        states.sort(key=lambda state: -(state.panel.priority or 0))
    return states
