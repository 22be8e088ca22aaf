"""Plotly figures, for the app, the notebook and scripts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from html import escape
from itertools import accumulate
from typing import Any

import plotly.graph_objects as go

from workbench.analysis.agreement import SCALE, Agreement, scores_by_seat
from workbench.analysis.verdicts import VERDICTS, Board
from workbench.storage.calls import Spending
from workbench.wording import money

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00")
_VERDICT_COLOURS = {"include": "#009E73", "unsure": "#E69F00", "exclude": "#D55E00", "pending": "#999999"}
_SCORE_LABELS = ("1 exclude", "2", "3 unsure", "4", "5 include")


def figure(title: str, traces: Sequence[Any], x: str = "", y: str = "", **layout: Any) -> go.Figure:
    made = go.Figure(traces)
    made.update_layout(
        title=title,
        height=320,
        margin={"l": 10, "r": 10, "t": 50, "b": 10},
        colorway=_COLOURS,
        xaxis={"title": x, "automargin": True},
        yaxis={"title": y, "automargin": True},
        **layout,
    )
    return made


def scores(board: Board) -> go.Figure:
    by_reviewer = {board.panel.label(seat): Counter(own.values()) for seat, own in scores_by_seat(board).items()}
    bars = [
        go.Bar(name=escape(name), x=_SCORE_LABELS, y=[counts[score] for score in SCALE], marker_color=colour)
        for (name, counts), colour in zip(by_reviewer.items(), _COLOURS * len(by_reviewer), strict=False)
    ]
    return figure("Scores by reviewer", bars, "Score", "Records", showlegend=True).update_xaxes(type="category")


def heatmap(pair: Agreement) -> go.Figure:
    counts = [[pair.scores[row, column] for column in SCALE] for row in SCALE]
    first, second = escape(pair.first), escape(pair.second)
    # Shaded by square root: one crowded cell would wash out the rest.
    cells = go.Heatmap(
        z=[[count**0.5 for count in row] for row in counts],
        text=counts,
        x=SCALE,
        y=SCALE,
        texttemplate="%{text}",
        hovertemplate=f"{first}: %{{y}}, {second}: %{{x}}<br>%{{text}} records<extra></extra>",
        colorscale="Blues",
        showscale=False,
        xgap=2,
        ygap=2,
    )
    return figure("Reviewer against reviewer", [cells], second, first).update_xaxes(dtick=1).update_yaxes(dtick=1)


def verdicts(counts: Mapping[str, int]) -> go.Figure:
    heights = [counts.get(verdict, 0) for verdict in VERDICTS]
    colours = [_VERDICT_COLOURS[verdict] for verdict in VERDICTS]
    return figure("Verdicts", [go.Bar(x=VERDICTS, y=heights, text=heights, marker_color=colours)], y="Records")


def cost(spending: Sequence[Spending]) -> go.Figure:
    bar = go.Bar(
        x=[escape(entry.reviewer) for entry in spending],
        y=[entry.cost_usd for entry in spending],
        text=[money(entry.cost_usd, entry.unpriced_calls) for entry in spending],
        marker_color=_COLOURS[0],
    )
    return figure("Cost by reviewer", [bar], y="US dollars").update_yaxes(rangemode="nonnegative")


def tokens(spending: Sequence[Spending]) -> go.Figure:
    names = [escape(entry.reviewer) for entry in spending]
    bars = [
        go.Bar(name="Sent", x=names, y=[entry.input_tokens for entry in spending], marker_color=_COLOURS[0]),
        go.Bar(name="Received", x=names, y=[entry.output_tokens for entry in spending], marker_color=_COLOURS[1]),
    ]
    return figure("Tokens by reviewer", bars, y="Tokens", barmode="stack")


def yield_curve(kept: Sequence[bool]) -> go.Figure:
    line = go.Scatter(y=[0, *accumulate(map(int, kept))], mode="lines", line={"shape": "hv", "color": _COLOURS[0]})
    return figure("Includes found against records read", [line], "Records read in order", "Included or unsure")
