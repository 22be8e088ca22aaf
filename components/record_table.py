"""A page of records with their answers, for the app and the notebook."""

from collections.abc import Sequence
from typing import Any

from workbench.analysis.panel import Seat, Vote
from workbench.analysis.verdicts import Board, State
from workbench.components import answer_words, markup
from workbench.project import Project, queries


def score(vote: Vote | None) -> str:
    if vote is None:
        return ""
    if not vote.review:
        return vote.state
    return "–" if vote.score is None else f"{vote.score:g}"


def screens(seat: Seat) -> bool:
    return seat.reviewer.kind in ("screening", "column")


def _cell(seat: Seat, vote: Vote | None, said: dict[str, Any] | None) -> str:
    if said:
        return answer_words.brief(seat.reviewer, said) + (
            f" {markup.badge(vote.verdict)}" if vote and vote.verdict else ""
        )
    probability = vote.values.get("include_probability") if vote and vote.review else None
    return score(vote) + ("" if probability is None else f" ({answer_words.chance(probability)})")


def render(project: Project, board: Board, states: Sequence[State]) -> str:
    seats = board.panel.seats
    given = queries.outputs(project, board, states, [seat for seat in seats if not screens(seat)])
    rows = []
    for state, record in zip(states, project.records(state.id for state in states), strict=True):
        votes = {vote.seat: vote for vote in state.panel.votes}
        rows.append(
            [
                str(state.id),
                markup.text(markup.shorten(record.title, 200) or "(no title)"),
                *(_cell(seat, votes.get(seat), given.get((state.id, seat))) for seat in seats),
                markup.badge(state.verdict),
                {"human": "a person"}.get(state.decided_by, state.decided_by),
            ]
        )
    return markup.raw_table(("Record", "Title", *map(board.panel.label, seats), "Verdict", "Decided by"), rows)
