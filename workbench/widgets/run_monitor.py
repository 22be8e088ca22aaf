"""Estimate, start, watch and stop a run, while other cells stay usable."""

from os import PathLike

import ipywidgets as w

from workbench.components import forms, markup, summaries, workload
from workbench.project import Project
from workbench.widgets.base import ProjectWidget
from workbench.widgets.consent import ConsentStep
from workbench.widgets.parts import html, labelled, reveal


class RunMonitor(ProjectWidget):
    def __init__(self, project: Project | str | PathLike[str]) -> None:
        super().__init__(project)
        self.budget = labelled(w.Text, "Budget for this run, in US dollars", placeholder="No cap")
        self.pilot_size = labelled(w.BoundedIntText, "Records in the pilot", value=20, min=1, max=10**6)
        self.start_button = self.button("Start the run", self._start, primary=True)
        self.pilot_button = self.button("Pilot first", lambda: self._start(self.pilot_size.value))
        self.estimate_button = self.button("Estimate the cost", self._estimate)
        self.stop_button = self.button("Stop", self.project.stop)
        self.bar = w.FloatProgress(max=1, layout={"width": "98%"})
        self.status, self.failures, self.estimate = html(), html(), html()
        self._paid = w.VBox([self.estimate, self.budget, self.pilot_size])
        self._shown: object = None
        buttons = w.HBox([self.start_button, self.estimate_button, self.pilot_button, self.stop_button])
        self.consent = ConsentStep(self)
        self.show(self.consent, self.bar, self.status, self.failures, self._paid, buttons)

    def _estimate(self) -> None:
        self.say("Estimating…", "info")
        entries = self.project.estimate()
        self.estimate.value = summaries.estimates(entries) if entries else markup.notice("No paid review is missing.")
        self.say("")

    def _start(self, pilot: int | None = None) -> None:
        budget = forms.number("The budget", self.budget.value.strip().lstrip("$"))
        self.say("Starting…", "info")
        self.project.start(budget=budget, pilot=pilot)
        self.estimate.value = ""
        self.say("")

    def refresh(self) -> None:
        self.consent.refresh()
        progress, stages = self.project.progress(), workload.boards(self.project)
        if self._shown == (now := (progress, [board.stamp for board in stages])):
            return
        self._shown = now
        running = bool(progress and progress.running)
        counts, panel = workload.count(stages), stages[0].panel.protocol.panel
        left = counts.reviews["pending"] + counts.reviews["failed"]
        paid = left and not running and any(reviewer.is_llm for reviewer in panel)
        for widget in (self._paid, self.estimate_button, self.pilot_button):
            reveal(widget, paid)
        reveal(self.start_button, not running)
        reveal(self.stop_button, running)
        reveal(self.bar, running)
        self.start_button.description = summaries.start_label(progress, left)
        self.failures.value = summaries.failures(counts)
        if progress and not (left and progress.state == "done"):
            self.bar.value = (progress.done + progress.failed) / max(1, progress.total)
            self.status.value = summaries.progress(progress)
        else:
            self.status.value = summaries.reviewers(panel)
