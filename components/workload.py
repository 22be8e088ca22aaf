"""A run's work, which spans both stages."""

from collections.abc import Sequence

from workbench.analysis.verdicts import Board, Tally, tally, tally_of
from workbench.project import Project, queries


def boards(project: Project) -> list[Board]:
    first = queries.board(project)
    staged = any(round_.stage == "full_text" for round_ in first.panel.protocol.schedule)
    return [first, queries.board(project, stage="full_text")] if staged else [first]


def count(stages: Sequence[Board]) -> Tally:
    if len(stages) == 1:
        return tally_of(stages[0])
    return tally(state for board in stages for state in board.states.values())
