"""A project's charts, as Plotly figures."""

import plotly.graph_objects as go

from workbench.analysis import agreement
from workbench.analysis.verdicts import tally
from workbench.components import charts
from workbench.errors import InputError
from workbench.project import Project

__all__ = ["cost", "heatmap", "scores", "tokens", "verdicts"]


def scores(project: Project) -> go.Figure:
    """Each reviewer's distribution of scores."""
    return charts.scores(project.board())


def verdicts(project: Project) -> go.Figure:
    return charts.verdicts(tally(project.board().states.values()).verdicts)


def heatmap(project: Project, *reviewers: str) -> go.Figure:
    """Two reviewers' scores against each other; by default the first two."""
    pairs = agreement.between_reviewers(project.board())
    for pair in pairs:
        if {pair.first, pair.second}.issuperset(reviewers):
            return charts.heatmap(pair)
    known = "; ".join(f"{pair.first} and {pair.second}" for pair in pairs) or "none yet, so run the reviewers first"
    raise InputError(f"A heatmap needs two reviewers who scored the same records. Such pairs: {known}.")


def cost(project: Project) -> go.Figure:
    return charts.cost(project.spending())


def tokens(project: Project) -> go.Figure:
    return charts.tokens(project.spending())
