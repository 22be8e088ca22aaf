"""A page of records with their scores, for the app and the notebook."""

from collections.abc import Sequence

from workbench.analysis.panel import Vote
from workbench.analysis.verdicts import Board, State
from workbench.components import markup
from workbench.project import Project


def score(vote: Vote | None) -> str:
    if vote is None:
        return ""
    if not vote.review:
        return vote.state
    return "–" if vote.score is None else f"{vote.score:g}"


def render(project: Project, board: Board, states: Sequence[State]) -> str:
    seats = board.panel.seats
    rows = []
    for state, record in zip(states, project.records(state.id for state in states), strict=True):
        votes = {vote.seat: vote for vote in state.panel.votes}
        rows.append(
            [
                str(state.id),
                markup.text(markup.shorten(record.title, 200) or "(no title)"),
                *(score(votes.get(seat)) for seat in seats),
                markup.badge(state.verdict),
                {"human": "a person"}.get(state.decided_by, state.decided_by),
            ]
        )
    return markup.raw_table(("Record", "Title", *map(board.panel.label, seats), "Verdict", "Decided by"), rows)
