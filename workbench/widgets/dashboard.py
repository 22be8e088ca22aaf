"""Score distributions, disagreements and cost."""

import time
from os import PathLike
from typing import Any

import ipywidgets as w
import plotly.graph_objects as go

from workbench.analysis import agreement, queues
from workbench.analysis.verdicts import Board, tally
from workbench.components import charts, markup, record_table, summaries
from workbench.project import Project
from workbench.widgets.base import ProjectWidget, html, labelled, reveal
from workbench.wording import plural

_LISTED = 50


def _redraw(widget: Any, figure: go.Figure) -> None:
    """In place, because a new FigureWidget would send Plotly's megabytes of script again."""
    layout = figure.layout.to_plotly_json()
    layout.pop("template", None)  # checking one takes longer than all the rest
    if len(widget.data) != len(figure.data):
        widget.data = []
        widget.add_traces(figure.data)
    with widget.batch_update():
        widget.update_layout(layout)
        for shown, trace in zip(widget.data, figure.data, strict=True):
            shown.update(trace)


class Dashboard(ProjectWidget):
    """In blind mode it covers only the records that `by` has decided."""

    def __init__(self, project: Project | str | PathLike[str], by: str = "") -> None:
        super().__init__(project)
        self.by = by
        self.summary, self.tables, self.listing = html(), html(), html()
        self.pair = labelled(w.Dropdown, "Compare")
        self.scores, self.heatmap = (
            go.FigureWidget(layout={"width": 440, "template": "none", "dragmode": False}) for _ in range(2)
        )
        self._cell: tuple[float, float] | None = None
        self._shown: object = None
        self._plotted: object = None
        self._board = self.project.board()
        self._due = 0.0
        self.pair.observe(self.handler(lambda: self._choose(None)), "value")
        self._back = self.button("Back to the disagreements", lambda: self._choose(None))
        self._figures = w.HBox(layout={"flex_flow": "row wrap"})
        self.show(self.summary, self.pair, self._figures, self._back, self.listing, self.tables)

    def choose_cell(self, first_score: float, second_score: float) -> None:
        """List the records of one heatmap cell, as a click on it does."""
        self.handler(lambda: self._choose((first_score, second_score)))()

    def _choose(self, cell: tuple[float, float] | None) -> None:
        self._cell, self._shown = cell, None

    def refresh(self) -> None:
        start = time.monotonic()
        blind = self.project.team.blind
        board = self.project.board()
        same_view = self._shown == (blind, self.by)
        if same_view and (board is self._board or (board.stamp != self._board.stamp and start < self._due)):
            return
        self._shown, self._board = (blind, self.by), board
        self._draw(board.decided_by(self.by) if blind else board, blind)
        # New reviews wait their turn, or drawing a large run would take the kernel over. Decisions do not.
        self._due = time.monotonic() + min(10.0, 2 * (time.monotonic() - start))

    def _plot(self, board: Board, pair: agreement.Agreement | None) -> list[Any]:
        plotted = (agreement.scores_by_seat(board), self.pair.value)
        if plotted != self._plotted:
            self._plotted = plotted
            _redraw(self.scores, charts.scores(board))
            if pair:
                _redraw(self.heatmap, charts.heatmap(pair).update_layout(title="Click a cell to list its records"))
                self.heatmap.data[0].on_click(lambda trace, points, _: self.choose_cell(points.ys[0], points.xs[0]))
        return [self.scores, self.heatmap] if pair else [self.scores]

    def _draw(self, board: Board, blind: bool) -> None:
        counts, spending = tally(board.states.values()), self.project.spending()
        note = markup.notice(summaries.BLIND_NOTE) if blind else ""
        if not counts.reviews["done"] and not blind:
            note = markup.notice("There are no results yet. Run the reviewers first.")
        self.summary.value = note + summaries.totals(counts, spending)
        pairs = {f"{pair.first} and {pair.second}": pair for pair in agreement.between_reviewers(board)}
        if tuple(pairs) != self.pair.options:
            self.pair.options = tuple(pairs)
            self.pair.value = next(iter(pairs), None)
        pair = pairs.get(self.pair.value)
        reveal(self.pair, len(pairs) > 1)
        reveal(self._back, self._cell)
        self._figures.children = self._plot(board, pair) if counts.reviews["done"] else []
        if pair and self._cell:
            states = agreement.in_cell(board, pair, self._cell)
            title = f"{pair.first} scored {self._cell[0]:g} and {pair.second} scored {self._cell[1]:g}"
        else:
            states, title = queues.ordered(board, "disagreements"), "Disagreements, widest gap first"
        shown = f", the first {_LISTED} shown" if len(states) > _LISTED else ""
        heading = f"<p><b>{markup.text(title)}: {plural(len(states), 'record')}{shown}</b></p>"
        table = record_table.render(self.project, board, states[:_LISTED]) if states else ""
        self.listing.value = f'{heading}<div style="max-height: 18em; overflow: auto" tabindex="0">{table}</div>'
        people = agreement.with_people(board)
        parts = {
            "Agreement between reviewers": summaries.agreement(list(pairs.values())) if pairs else "",
            "Agreement with people": summaries.agreement(people, scored=False) if people else "",
            "Tokens and cost": summaries.spending(spending) if spending else "",
        }
        reveal(self.listing, counts.reviews["done"])
        self.tables.value = "".join(f"<p><b>{name}</b></p>{part}" for name, part in parts.items() if part)
