"""A project's charts, as Plotly figures."""

import plotly.graph_objects as go

from workbench.analysis import agreement
from workbench.analysis.verdicts import tally
from workbench.components import charts
from workbench.errors import InputError
from workbench.project import Project, queries
from workbench.protocol import outputs

__all__ = ["cost", "distribution", "heatmap", "scores", "tokens", "verdicts"]


def scores(project: Project) -> go.Figure:
    """Each voting reviewer's distribution of scores."""
    return charts.scores(queries.board(project))


def distribution(project: Project, reviewer: str | None = None, output: str | None = None) -> go.Figure:
    """The values of one output, by default the first reviewer's first. To name a round too: "alice (B)"."""
    board = queries.board(project)
    seats = {name: seat for seat in board.panel.seats for name in (seat.reviewer.name, board.panel.label(seat))}
    reviewer = reviewer or next(iter(seats), "")
    if reviewer not in seats:
        raise InputError(f'There is no reviewer "{reviewer}". The reviewers are: {", ".join(seats) or "none yet"}.')
    seat = seats[reviewer]
    known = outputs.comparable(seat.reviewer, board.panel.protocol.criteria.numbered())
    if not known:
        raise InputError(f'"{reviewer}" answers in prose, which cannot be charted. Read it in the results.')
    if output and output not in known:
        raise InputError(f'"{reviewer}" has no output "{output}" to chart. Use one of: {", ".join(known)}.')
    output = output or known[0]
    return charts.distribution(seat.reviewer, output, queries.distribution(project, board, seat, output))


def verdicts(project: Project) -> go.Figure:
    return charts.verdicts(tally(queries.board(project).states.values()).verdicts)


def heatmap(project: Project, *reviewers: str) -> go.Figure:
    """Two reviewers' scores against each other; by default the first two."""
    pairs = agreement.between_reviewers(queries.board(project))
    for pair in pairs:
        if {pair.first, pair.second}.issuperset(reviewers):
            return charts.heatmap(pair)
    known = "; ".join(f"{pair.first} and {pair.second}" for pair in pairs) or "none yet, so run the reviewers first"
    raise InputError(f"A heatmap needs two reviewers who scored the same records. Such pairs: {known}.")


def cost(project: Project) -> go.Figure:
    return charts.cost(project.spending())


def tokens(project: Project) -> go.Figure:
    return charts.tokens(project.spending())
