"""Plotly figures, for the app, the notebook and scripts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from html import escape
from itertools import accumulate
from textwrap import wrap
from typing import Any

import numpy as np
import plotly.graph_objects as go

from workbench.analysis.agreement import SCALE, Agreement, scores_by_seat
from workbench.analysis.panel import Seat
from workbench.analysis.verdicts import VERDICTS, Board
from workbench.components import answer_words, markup
from workbench.protocol import Reviewer, outputs
from workbench.reporting import phrases
from workbench.reporting.output_types import is_probability
from workbench.storage.calls import Spending
from workbench.wording import money

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00")
_VERDICT_COLOURS = {"include": "#009E73", "unsure": "#E69F00", "exclude": "#D55E00", "pending": "#999999"}
_SCORE_LABELS = ("1 exclude", "2", "3 unsure", "4", "5 include")
_MOST_BARS = 15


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
    voters = {seat: own for seat, own in scores_by_seat(board).items() if seat.reviewer.votes}
    by_reviewer = {board.panel.label(seat): Counter(own.values()) for seat, own in voters.items()}
    bars = [
        go.Bar(name=escape(name), x=_SCORE_LABELS, y=[counts[score] for score in SCALE], marker_color=colour)
        for (name, counts), colour in zip(by_reviewer.items(), _COLOURS * len(by_reviewer), strict=False)
    ]
    return figure("Scores by reviewer", bars, "Score", "Records", showlegend=True).update_xaxes(type="category")


def chartable(board: Board) -> dict[str, tuple[Seat, str]]:
    """The outputs that `scores` does not show, by name. Those of reviewers that only screen come last."""
    criteria = board.panel.protocol.criteria_for(board.panel.stage).numbered()
    return {
        f"{board.panel.label(seat)}: {key}": (seat, key)
        for seat in sorted(board.panel.seats, key=lambda seat: seat.reviewer.kind == "screening")
        for key in outputs.comparable(seat.reviewer, criteria)
        if key != "evaluation" or seat.reviewer.kind not in ("screening", "column") or board.panel.before
    }


def _bars(reviewer: Reviewer, output: str, values: Sequence[Any]) -> list[tuple[str, int]]:
    levels = outputs.levels(reviewer, output)
    numbers = [value for value in values if type(value) in (int, float)]
    probability = is_probability(reviewer, output)
    if probability or (not levels and len(set(numbers)) > _MOST_BARS):
        heights, edges = np.histogram(np.array(numbers, float), np.arange(11) / 10 if probability else 10)
        shown = [f"{edge:,.0f}" if abs(edge) >= 1000 else f"{edge:.4g}" for edge in edges]
        return [(f"{shown[n]} to {shown[n + 1]}", int(height)) for n, height in enumerate(heights)]
    entries = (entry for value in values for entry in (value if isinstance(value, list) else [value]))
    counts = Counter(phrases.value(entry) for entry in entries if entry is not None)
    ordered = dict.fromkeys(map(phrases.value, levels or sorted(set(numbers))))
    others = [pair for pair in counts.most_common() if pair[0] not in ordered]
    rest = [("all others", sum(count for _, count in others[_MOST_BARS:]))] if others[_MOST_BARS:] else []
    return [*((label, counts[label]) for label in ordered), *others[:_MOST_BARS], *rest]


def distribution(reviewer: Reviewer, output: str, values: Sequence[Any]) -> go.Figure:
    """A bar for each value that an output takes, or a histogram if they are probabilities or many numbers."""
    bars = _bars(reviewer, output, values)
    if missing := values.count(None):
        bars.append(("no value", missing))
    places, heights = list(range(len(bars))), [height for _, height in bars]
    # Placed by number, because two long labels may be cut to the same words.
    bar = go.Bar(x=places, y=heights, text=heights, marker_color=_COLOURS[0], hoverinfo="y")
    title = escape(markup.shorten(f"{reviewer.name}: {answer_words.name(reviewer, output)}", 60), quote=False)
    made = figure(title, [bar], "Probability" if is_probability(reviewer, output) else "", "Records")
    labels = [escape(markup.shorten(label, 30), quote=False) for label, _ in bars]
    return made.update_xaxes(tickmode="array", tickvals=places, ticktext=labels)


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
        text=["<br>".join(wrap(money(entry.cost_usd, entry.unpriced_calls), 16)) for entry in spending],
        textposition="outside",  # a bar of no height must still say that its cost is unknown
        cliponaxis=False,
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
    made = figure("Includes found against records read", [line], "Records read in order", "Included or unsure")
    return made.update_yaxes(rangemode="nonnegative")
