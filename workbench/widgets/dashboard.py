"""Distributions, disagreements, the rounds, extracted data, transcripts and cost."""

import time
from os import PathLike
from typing import Any

import ipywidgets as w
import plotly.graph_objects as go

from workbench import deciding
from workbench.analysis import agreement, extraction, queues
from workbench.analysis.verdicts import Board, State, tally
from workbench.components import charts, full_text_results, markup, panel_flow, record_table, summaries, transcript
from workbench.project import Project
from workbench.protocol import Stage
from workbench.widgets.base import ProjectWidget
from workbench.widgets.extracted import ExtractedData, offer
from workbench.widgets.parts import html, labelled, reveal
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

    def __init__(self, project: Project | str | PathLike[str], by: str = "", stage: Stage | None = None) -> None:
        super().__init__(project)
        self.by = by
        self.summary, self.tables, self.listing = html(), html(), html()
        self.pair = labelled(w.Dropdown, "Compare")
        self.scores, self.heatmap = (
            go.FigureWidget(layout={"width": 440, "template": "none", "dragmode": False}) for _ in range(2)
        )
        first = stage or ("full_text" if self.project.board(stage="full_text").panel.takes_all else "abstract")
        stages = list(full_text_results.STAGES.items())
        self.stage = labelled(w.Dropdown, "Stage", options=stages, value=deciding.check_stage(first))
        self.stage.observe(self.handler(lambda: self._choose(None)), "value")
        self._cell: tuple[float, float] | None = None
        self._shown: object = None
        self._plotted: object = None
        self._board = self.project.board()
        self._redraw_at = 0.0
        self.pair.observe(self.handler(lambda: self._choose(None)), "value")
        self._back = self.button("Back to the disagreements", lambda: self._choose(None))
        self._figures = w.HBox(layout={"flex_flow": "row wrap"})
        self._drawing = False
        self._signed = ""
        self.flow, self.transcript = html(), html()
        self.output, self.record = labelled(w.Dropdown, "Answer to chart"), labelled(w.IntText, "Record", value=1)
        self.distribution: Any = None  # made when first shown, since each figure brings Plotly's script
        self._chart = w.VBox([self.output])
        self.extracted = ExtractedData(self, self._changed)
        self._sections = {
            "Extracted data": self.extracted,
            "Each reviewer's answers": self._chart,
            "Rounds": self.flow,
            "Transcript of a record": w.VBox([self.record, self.transcript]),
        }
        self.sections = w.Accordion()
        self.sections.observe(self._changed, "selected_index")
        for control in (self.output, self.record):
            control.observe(self._changed, "value")
        parts = (self.summary, self.pair, self._figures, self._back, self.listing, self.sections, self.tables)
        self.show(self.stage, *parts)

    def open_section(self, title: str) -> None:
        """Open a section, as a click on its title does."""
        self.sections.selected_index = self.sections.titles.index(title)

    def _changed(self, *_: object) -> None:
        with self._busy:
            if not self._drawing:  # drawing sets the controls too
                self._shown = None
                self.poll()

    def choose_cell(self, first_score: float, second_score: float) -> None:
        """List the records of one heatmap cell, as a click on it does."""
        self.handler(lambda: self._choose((first_score, second_score)))()

    def _choose(self, cell: tuple[float, float] | None) -> None:
        self._cell, self._shown = cell, None

    def refresh(self) -> None:
        start = time.monotonic()
        team, board = self.project.team, self.project.board(stage=self.stage.value)
        blind = team.blind
        view = (team, self.by, self.stage.value, self.project.corrections_stamp())
        same_view = self._shown == view
        if same_view and (board is self._board or (board.stamp != self._board.stamp and start < self._redraw_at)):
            return
        self._shown, self._board = view, board
        visible = board.decided_by(self.by) if blind else board
        reveal(self.stage, board.panel.before or full_text_results.offered(self.project))
        if board.panel.before:
            visible = visible if blind else self.project.full_text_board(reader=self.by)
            self._draw_full_text(visible, blind)
        else:
            self._draw(visible, blind)
        self._draw_sections(visible, blind)
        # New reviews wait their turn, or drawing a large run would take the kernel over. Decisions do not.
        self._redraw_at = time.monotonic() + min(10.0, 2 * (time.monotonic() - start))

    def _draw_sections(self, board: Board, blind: bool) -> None:
        """Only the open one is built."""
        offered = charts.chartable(board)
        useful = {self.extracted: extraction.extractors(board.panel), self._chart: offered}
        parts = {title: part for title, part in self._sections.items() if useful.get(part, True)}
        if tuple(parts) != self.sections.titles:
            self.sections.selected_index = None
            self.sections.children, self.sections.titles = tuple(parts.values()), tuple(parts)
            self.sections.selected_index = None if summaries.voting(board) else 0
        if self._signed != self.by:
            self._signed = self.extracted.name.value = self.by
        index = self.sections.selected_index
        if index is None:
            return
        opened = self.sections.children[index]
        if opened is self.extracted:
            self.extracted.draw(board)
        elif opened is self.flow:
            self.flow.value = panel_flow.render(board)
        elif opened is self._chart:
            seat, output = offered[offer(self.output, list(offered))]
            if self.distribution is None:
                self.distribution = go.FigureWidget(layout={"width": 640, "template": "none", "dragmode": False})
                self._chart.children = [self.output, self.distribution]
            values = self.project.distribution(board, seat, output)
            _redraw(self.distribution, charts.distribution(seat.reviewer, output, values))
        else:
            self.transcript.value = self._transcript(board, blind)

    def _transcript(self, board: Board, blind: bool) -> str:
        if kept := self.project.search(f"#{self.record.value}").intersection(
            board.states if self.record.value > 0 else ()
        ):
            [record] = self.project.records(kept)
            turns = self.project.transcript(record.id, board.panel.stage)
            return markup.paragraph(record.title) + transcript.render(turns, board.panel.protocol.gates)
        if blind:
            return markup.notice("Blind mode is on. Give the number of a record that you have decided.")
        return markup.notice(f"There is no record {self.record.value}. Give a number from the Record column.")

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
        self.summary.value = note + summaries.totals(counts, spending, summaries.voting(board))
        pairs = {f"{pair.first} and {pair.second}": pair for pair in agreement.between_reviewers(board)}
        if tuple(pairs) != self.pair.options:
            self.pair.options = tuple(pairs)
            self.pair.value = next(iter(pairs), None)
        pair = pairs.get(self.pair.value)
        reveal(self.pair, len(pairs) > 1)
        reveal(self._back, self._cell)
        self._figures.children = self._plot(board, pair) if counts.reviews["done"] and summaries.voting(board) else []
        if pair and self._cell:
            states = agreement.in_cell(board, pair, self._cell)
            title = f"{pair.first} scored {self._cell[0]:g} and {pair.second} scored {self._cell[1]:g}"
        elif not summaries.voting(board):
            states, title = list(board.states.values()), "Answers"
        else:
            states, title = queues.ordered(board, "disagreements"), "Disagreements, widest gap first"
        self._list(board, title, states)
        people = agreement.with_people(board)
        parts = {
            "Agreement between reviewers": summaries.agreement(list(pairs.values())) if pairs else "",
            "Agreement with people": summaries.agreement(people, scored=False) if people else "",
            "Tokens and cost": summaries.spending(spending) if spending else "",
        }
        reveal(self.listing, counts.reviews["done"])
        self._tabulate(parts)

    def _draw_full_text(self, board: Board, blind: bool) -> None:
        note = markup.notice(summaries.BLIND_NOTE) if blind else full_text_results.withheld(self.project, self.by)
        advised = full_text_results.advised(board) if full_text_results.advisers(board) else ""
        self.summary.value = note + full_text_results.totals(self.project, board) + advised
        self._figures.children = []
        for part, wanted in ((self.pair, False), (self._back, False), (self.listing, True)):
            reveal(part, wanted)
        self._list(board, "Full texts", list(board.states.values()))
        people, spending = agreement.with_people(board), self.project.spending()
        parts = {
            "Reasons": full_text_results.reasons(board),
            "Agreement with people": summaries.agreement(people, scored=False) if people else "",
            "Tokens and cost": summaries.spending(spending) if spending else "",
        }
        self._tabulate(parts)

    def _list(self, board: Board, title: str, states: list[State]) -> None:
        shown = f", the first {_LISTED} shown" if len(states) > _LISTED else ""
        heading = f"<p><b>{markup.text(title)}: {plural(len(states), 'record')}{shown}</b></p>"
        table = record_table.render(self.project, board, states[:_LISTED]) if states else ""
        self.listing.value = f'{heading}<div style="max-height: 18em; overflow: auto" tabindex="0">{table}</div>'

    def _tabulate(self, parts: dict[str, str]) -> None:
        self.tables.value = "".join(f"<p><b>{name}</b></p>{part}" for name, part in parts.items() if part)
