"""The reviewers against labels or people's decisions, and a cut-off as the panel's rule."""

import json
from functools import partial
from typing import Any

import ipywidgets as w

from workbench.analysis.accuracy import labels_text
from workbench.components import accuracy, accuracy_steps, markup
from workbench.components.layout import heading, scrolling
from workbench.errors import InputError
from workbench.project import Project, queries
from workbench.widgets.base import ProjectWidget
from workbench.widgets.figures import Chart
from workbench.widgets.files import Downloads
from workbench.widgets.guidance import BlindStep, Pointer
from workbench.widgets.parts import compact, html, offer, reveal, row


class Accuracy(ProjectWidget):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._blind, self._pointer, downloads = BlindStep(self), Pointer(self), Downloads(self)
        self._result: dict[str, Any] = {}
        self._columns: object = None
        targets = [(f"{target:.0%}", target) for target in accuracy_steps.TARGETS]
        share = "Share of the includes that a cut-off must keep"
        self._label = compact(w.Dropdown, "Take the right answers from", "32em")
        self._target = compact(w.Dropdown, share, "28em", options=targets, value=0.95)
        self._rater = compact(w.Dropdown, "Missed by", "24em")
        self._figures, self._missed, self._ranking, self._cutoffs, self._rule = (html() for _ in range(5))
        self._choices, self._curves, self._apply = row(self._label, self._target), row(Chart(), Chart()), row()
        save = downloads.button(
            "Download these figures", "accuracy.json", lambda path: path.write_text(json.dumps(self._result))
        )
        self._report = w.VBox(
            [self._figures, self._rater, self._missed, self._curves, self._ranking, save, self._cutoffs, self._apply]
        )
        self._applied = row(self._rule, self.button("Remove the cut-off", partial(self._set_cutoff, None)))
        self.show(self._blind, self._choices, self._pointer, self._report, self._applied, downloads)
        self.follow(self._label, self._target, self._rater)

    def _set_cutoff(self, cutoff: float | None) -> None:
        self.project.set_cutoff(cutoff)
        self.say(accuracy_steps.cutoff_set(cutoff))

    def refresh(self) -> None:
        ready, board = self._blind.refresh(), queries.board(self.project)
        if not self.outdated(board, ready and self._blind.viewer(), ready):
            return
        has_run, applied = accuracy_steps.has_run(board), self.project.protocol.priority_cutoff
        self._rule.value = markup.paragraph(f"The panel's rule is now a cut-off of {applied or 0:g}.")
        reveal(self._applied, applied is not None)
        reveal(self._choices, ready and has_run)
        self._pointer.point(*(() if has_run else ("run", "Run the reviewers", accuracy_steps.NOT_RUN)))
        reveal(self._report, ready and has_run and self._evaluate())

    def _evaluate(self) -> bool:
        if (columns := self.project.columns()) != self._columns:
            self._columns = columns
            offer(self._label, accuracy_steps.sources(columns))
            self._label.value = accuracy_steps.likely_source(columns)
        try:
            self._result = result = self.project.evaluate(
                self._label.value or None, target_recall=self._target.value, viewer=self._blind.viewer()
            )
        except InputError as error:
            self._pointer.point(why=f"That column cannot serve as labels. {error}", tone="warning")
            return False
        if not result["labelled"]:
            self._pointer.point("adjudicate", "Decide some records", accuracy_steps.NO_LABELS)
            return False
        self._draw(result)
        return True

    def _draw(self, result: dict[str, Any]) -> None:
        raters = accuracy.raters(result)
        warnings = "".join(markup.notice(warning["message"], "warning") for warning in result["warnings"])
        figures = accuracy.headline(result) + accuracy.figures(result) + heading("Includes that were missed")
        self._figures.value = markup.paragraph(labels_text(result)) + warnings + figures
        offer(self._rater, {place: rater["name"] for place, rater in enumerate(raters)})
        parts, ranked = [scrolling(accuracy.missed(raters[self._rater.value]))], any(rater["roc"] for rater in raters)
        if result["pairs"]:
            parts += [heading("Do the reviewers miss the same studies?"), accuracy.shared_misses(result)]
        if ranked:
            parts.append(heading("Do the includes come first?"))
            for chart, curve in zip(self._curves.children, (accuracy.recall_chart, accuracy.roc_chart), strict=True):
                chart.draw(curve(result))
        reveal(self._curves, ranked)
        self._missed.value, self._ranking.value = "".join(parts), accuracy.ranking(result) if ranked else ""
        cutoff = result["cutoff"]
        cuts = {} if cutoff["threshold"] is None else {"recommended": cutoff["recommended"], "highest": cutoff}
        opening = heading("A cut-off instead of the vote") + markup.paragraph(accuracy_steps.CUTOFF)
        caution = markup.paragraph(accuracy_steps.OPTIMISTIC) if cuts else ""
        self._cutoffs.value = opening + accuracy.cutoffs(result) + caution
        self._apply.children = [
            self.button(f"Apply the {name} cut-off", partial(self._set_cutoff, cut["threshold"]), cut is not cutoff)
            for name, cut in cuts.items()
            if cut and cut["threshold"] != result["applied_cutoff"]
        ]
