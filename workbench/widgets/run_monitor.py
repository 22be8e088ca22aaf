"""Estimate, start, watch and stop a run, while other cells stay usable."""

from os import PathLike

import ipywidgets as w

from workbench.components import forms, markup, protocol_files, summaries, workload
from workbench.components.layout import heading
from workbench.project import Project
from workbench.widgets.base import ProjectWidget
from workbench.widgets.consent import ConsentStep
from workbench.widgets.guidance import Pointer
from workbench.widgets.keys import Keys
from workbench.widgets.parts import compact, html, reveal, row, words


class RunMonitor(ProjectWidget):
    def __init__(self, project: Project | str | PathLike[str]) -> None:
        super().__init__(project)
        self.budget = compact(w.Text, "Budget for this run, in US dollars", "24em", placeholder="No cap")
        self.pilot_size = compact(w.BoundedIntText, "Records in the pilot", "15em", value=20, min=1, max=10**6)
        self.start_button = self.button("Start the run", self._start, primary=True)
        self.pilot_button = self.button("Pilot first", lambda: self._start(self.pilot_size.value))
        self.estimate_button = self.button("Estimate the cost", self._estimate)
        self.stop_button = self.button("Stop", self.project.stop)
        self.bar = w.FloatProgress(max=1, layout={"width": "98%"})
        self.status, self.failures, self.estimate = html(), html(), html()
        self._needs, self._results, self._texts, self._key_boxes = (
            Pointer(self),
            Pointer(self),
            Pointer(self),
            Keys(self),
        )
        self._protocol: object = None
        hint = words("A hard cap: the run stops before a call that could pass it.", "rw-quiet")
        self._paid = w.VBox([self.estimate, row(self.estimate_button, self.budget, hint)])
        hint = words("A pilot reviews a few random records and sharpens the estimate. They count.", "rw-quiet")
        self._pilot = row(self.pilot_button, self.pilot_size, hint)
        buttons = row(self.start_button, self.stop_button, self._pilot)
        self.consent = ConsentStep(self)
        ways = row(self._results, self._texts)
        self._main = w.VBox([self.bar, self.status, ways, self.failures, self._paid, buttons, self._key_boxes])
        self.show(self.consent, self._needs, self._main)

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
        if not self.outdated(progress, [board.stamp for board in stages]):
            return
        running, protocol = bool(progress and progress.running), stages[0].panel.protocol
        if protocol != self._protocol:
            self._protocol, self.estimate.value = protocol, ""
        needs = ("", "", "")
        if not stages[0].states:
            needs = ("data", "Upload records", "There are no records to review yet.")
        elif not running and protocol_files.lacks_criteria(protocol):
            needs = ("criteria", "Write your criteria", "The reviewers need criteria first.")
        self._needs.point(*needs)
        reveal(self._main, not any(needs))
        counts, llms = workload.count(stages), [reviewer for reviewer in protocol.panel if reviewer.is_llm]
        left = counts.reviews["pending"] + counts.reviews["failed"]
        more = left or any(reviewer.is_embedded for reviewer in protocol.panel)
        for widget in (self._paid, self._pilot):
            reveal(widget, left and llms and not running)
        self._key_boxes.offer(llms if left and not running else [])
        reveal(self.start_button, more and not running)
        reveal(self.stop_button, running)
        reveal(self.bar, running)
        self._results.point("results" if counts.reviews["done"] and not running else "", "Next: see the results")
        self._texts.point("full_text" if stages[1:] and not running else "", "Attach and assess the full texts")
        self.start_button.description = summaries.start_label(progress, left)
        retry = heading("Failures") + markup.paragraph("These records are marked unsure. Running again retries them.")
        self.failures.value = retry + summaries.failures(counts) if counts.failures else ""
        parts = []
        if progress and not (left and progress.state == "done"):
            self.bar.value = (progress.done + progress.failed) / max(1, progress.total)
            parts.append(summaries.progress(progress))
        if not running:
            done = markup.paragraph("Every review is done. There is nothing to run.")
            parts.append(summaries.reviewers(protocol.panel) if more else done)
        self.status.value = "".join(parts)
