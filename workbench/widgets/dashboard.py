"""Distributions, disagreements, the rounds, extracted data, transcripts and cost."""

from os import PathLike
from typing import Any

import ipywidgets as w

from workbench import deciding
from workbench.analysis import agreement, extraction, queues
from workbench.analysis.verdicts import Board, State, tally_of
from workbench.components import (
    changes,
    charts,
    full_text_results,
    markup,
    panel_flow,
    record_table,
    summaries,
    transcript,
)
from workbench.components.layout import heading, scrolling
from workbench.project import Project, queries
from workbench.protocol import Stage
from workbench.widgets.base import ProjectWidget
from workbench.widgets.extracted import ExtractedData
from workbench.widgets.figures import Chart
from workbench.widgets.guidance import BlindStep, Pointer
from workbench.widgets.parts import compact, html, offer, reveal, row
from workbench.widgets.record_list import RecordList
from workbench.wording import plural

_LISTED = 50


class Dashboard(ProjectWidget):
    """In blind mode it covers only the records that `by` has decided."""

    def __init__(self, project: Project | str | PathLike[str], by: str = "", stage: Stage | None = None) -> None:
        super().__init__(project, by)
        first = stage or ("full_text" if queries.board(self.project, stage="full_text").panel.takes_all else "abstract")
        stages = list(full_text_results.STAGES.items())
        self.stage = compact(w.Dropdown, "Stage", "18em", options=stages, value=deciding.check_stage(first))
        self.pair = compact(w.Dropdown, "Compare", "32em")
        self.output = compact(w.Dropdown, "Answer to chart", "36em")
        self.record = compact(w.IntText, "Record", "12em", value=1)
        self.summary, self.tables, self.listing, self.flow, self.transcript = (html() for _ in range(5))
        self._evidence, self._changes = html(), html()
        self._scores, self._heatmap, self._bars = Chart(), Chart(), Chart(640)
        self._cell: tuple[float, float] | None = None
        self._plotted: object = None
        self._blind, self._next = BlindStep(self), Pointer(self)
        self._back = self.button("Back to the disagreements", lambda: self._choose(None))
        self._figures, self._chart = row(self._scores, self._heatmap), w.VBox([self.output, self._bars])
        self.extracted, self._records = ExtractedData(self), RecordList(self)
        self._sections = {
            "Extracted data": self.extracted,
            "Records": self._records,
            changes.TITLE: self._changes,
            "Each reviewer's answers": self._chart,
            "Rounds": self.flow,
            "Evidence": self._evidence,
            "Transcript of a record": w.VBox([self.record, self.transcript]),
        }
        self.sections = w.Accordion()
        self._main = w.VBox([self.pair, self._figures, self._back, self.listing, self.sections, self.tables])
        self.show(self._blind, self.stage, self.summary, self._next, self._main)
        self.sections.observe(self.handler(lambda: None), "selected_index")
        self.follow(self.output, self.record)
        for control in (self.stage, self.pair):
            control.observe(self.handler(lambda: self._choose(None)), "value")

    @property
    def distribution(self) -> Any:
        """The figure of one reviewer's answers, once it has been shown."""
        return self._bars.figure

    def open_section(self, title: str) -> None:
        """Open a section, as a click on its title does."""
        self.sections.selected_index = self.sections.titles.index(title)

    def choose_cell(self, first_score: float, second_score: float) -> None:
        """List the records of one heatmap cell, as a click on it does."""
        self.handler(lambda: self._choose((first_score, second_score)))()

    def _choose(self, cell: tuple[float, float] | None) -> None:
        self._cell = cell

    def refresh(self) -> None:
        ready, team, board = (
            self._blind.refresh(),
            self.project.team,
            queries.board(self.project, stage=self.stage.value),
        )
        offered = bool(board.panel.before) or full_text_results.offered(self.project)
        if not self.outdated(team, self.by, board, offered, queries.corrections_stamp(self.project)):
            return
        reveal(self.stage, offered)
        reveal(self.summary, ready)
        visible = board.decided_by(self.by) if team.blind else board
        if board.panel.before:
            visible = visible if team.blind else queries.full_text_board(self.project, reader=self.by)
            self._draw_full_text(visible, team.blind)
        else:
            self._draw(visible, team.blind)
        self._draw_sections(visible, team.blind)

    def _draw_sections(self, board: Board, blind: bool) -> None:
        """Only the open one is built."""
        offered, abstracts = charts.chartable(board), not board.panel.before
        useful = {
            self.extracted: extraction.extractors(board.panel),
            self._chart: offered,
            self._evidence: abstracts and summaries.voting(board),
            self._changes: abstracts and queries.outdated_protocols(self.project) and (self.by or not blind),
        }
        parts = {title: part for title, part in self._sections.items() if useful.get(part, True)}
        if tuple(parts) != self.sections.titles:
            self.sections.selected_index = None
            self.sections.children, self.sections.titles = tuple(parts.values()), tuple(parts)
            self.sections.selected_index = 0 if useful[self.extracted] and not summaries.voting(board) else None
        if self.sections.selected_index is None:
            return
        opened = self.sections.children[self.sections.selected_index]
        if opened in (self.extracted, self._records):
            opened.draw(board)
        elif opened is self.flow:
            self.flow.value = panel_flow.render(board)
        elif opened is self._evidence:
            self._evidence.value = summaries.evidence(board)
        elif opened is self._changes:
            self._changes.value = changes.render(self.project, self._blind.viewer())
        elif opened is self._chart:
            offer(self.output, list(offered))
            seat, output = offered[self.output.value]
            self._bars.draw(
                charts.distribution(seat.reviewer, output, queries.distribution(self.project, board, seat, output))
            )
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

    def _plot(self, board: Board, pair: agreement.Agreement | None) -> None:
        reveal(self._heatmap, pair)
        if (plotted := (agreement.scores_by_seat(board), self.pair.value)) != self._plotted:
            self._plotted = plotted
            self._scores.draw(charts.scores(board))
            if pair:
                self._heatmap.draw(charts.heatmap(pair).update_layout(title="Click a cell to list its records"))
                cells = self._heatmap.figure.data[0]
                cells.on_click(lambda trace, points, _: self.choose_cell(points.ys[0], points.xs[0]))

    def _draw(self, board: Board, blind: bool) -> None:
        counts, spending, votes = tally_of(board), self.project.spending(), summaries.voting(board)
        begun = counts.reviews["done"] or counts.by_people or counts.failures
        self.summary.value = summaries.totals(counts, spending, votes) if begun else ""
        if not begun:
            way = ("adjudicate", "Decide some records") if blind else ("run", "Run the reviewers")
            self._next.point(*way, "There are no results yet.")
        else:
            self._next.point(*summaries.next_step(counts, votes))
        pairs = {f"{pair.first} and {pair.second}": pair for pair in agreement.between_reviewers(board)}
        offer(self.pair, list(pairs))
        pair, charted = pairs.get(self.pair.value), counts.reviews["done"] and votes
        for part, wanted in ((self._main, begun), (self.pair, len(pairs) > 1), (self._back, self._cell)):
            reveal(part, wanted)
        reveal(self._figures, charted)
        if charted:
            self._plot(board, pair)
        if pair and self._cell:
            states = agreement.in_cell(board, pair, self._cell)
            title = f"{pair.first} scored {self._cell[0]:g} and {pair.second} scored {self._cell[1]:g}"
        elif not votes:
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
        note = "" if blind else full_text_results.withheld(self.project, self.by)
        advised = full_text_results.advised(board) if full_text_results.advisers(board) else ""
        self.summary.value = note + full_text_results.totals(self.project, board) + advised
        self._next.point("full_text", "Next: retrieve and decide the full texts")
        for part in (self.pair, self._back, self._figures):
            reveal(part, False)
        for part in (self.listing, self._main):
            reveal(part, board.states)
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
        table = scrolling(record_table.render(self.project, board, states[:_LISTED])) if states else ""
        self.listing.value = heading(f"{title}: {plural(len(states), 'record')}{shown}") + table

    def _tabulate(self, parts: dict[str, str]) -> None:
        self.tables.value = "".join(heading(name) + part for name, part in parts.items() if part)
