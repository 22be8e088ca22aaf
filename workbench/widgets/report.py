"""What a journal asks for, and the results to take away."""

from base64 import b64encode
from functools import partial
from pathlib import Path

import ipywidgets as w

from workbench.analysis.verdicts import VERDICTS
from workbench.components import full_text_results, markup, report_files
from workbench.components.layout import heading
from workbench.project import Project, queries
from workbench.reporting import diagram, images
from workbench.widgets.base import ProjectWidget
from workbench.widgets.files import Downloads
from workbench.widgets.guidance import BlindStep, Pointer
from workbench.widgets.parts import html, reveal, row, tick_box, words


class _Verdicts(w.HBox):  # type: ignore[misc]
    def __init__(self, label: str, otherwise: str) -> None:
        self._boxes = [tick_box(verdict) for verdict in VERDICTS]
        super().__init__([w.Label(label, layout={"width": "13em"}), *self._boxes, words(otherwise, "rw-quiet")])
        self.layout.align_items, self.layout.grid_gap = "center", "0 0.8em"

    def chosen(self) -> list[str]:
        return [box.description for box in self._boxes if box.value]


class Report(ProjectWidget):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._downloads, self._pointer, self._blind = Downloads(self), Pointer(self), BlindStep(self)
        self._only = _Verdicts("Which verdicts to export", "With none ticked, all records")
        self._later = _Verdicts("Which full-text verdicts", "With none ticked, any")
        self._duplicates = tick_box("Keep duplicates in the export, marked as such", True)
        self._withheld, self._warning, self._anyway = html(), html(), tick_box("Show the report anyway")
        self._diagram = html()
        self._files, self._kept = row(), w.VBox()
        self._listed: object = None
        freeze = self.button("Freeze today's report", self._freeze)
        self._frozen = w.VBox([html(heading("Frozen reports")), words(report_files.FREEZING), freeze, self._kept])
        self._journal = w.VBox([words(report_files.CONTENTS), self._files, self._diagram, self._frozen])
        exports = [
            self._downloads.button(f"Download {label}", project.path.stem + ending, self._export)
            for label, ending in report_files.FORMATS.items()
        ]
        self._all = w.VBox(
            [
                *(self._withheld, self._only, self._later, self._duplicates, row(*exports)),
                *(words(report_files.RIS, "rw-quiet"), html(heading("For a journal"))),
                *(self._warning, self._anyway, self._journal),
            ]
        )
        self.show(self._blind, self._pointer, self._all, self._downloads)
        self.follow(self._anyway)

    def _export(self, path: Path) -> None:
        self.project.export(
            path,
            only=self._only.chosen(),
            full_text=self._later.chosen(),
            duplicates=self._duplicates.value,
            viewer=self._blind.viewer(),
            reader=self.by,
        )

    def _freeze(self) -> None:
        self.say(f"Frozen as report {self.project.freeze_report().id}.")

    def refresh(self) -> None:
        project, ready = self.project, self._blind.refresh()
        team, boards = project.team, (queries.board(project), queries.board(project, stage="full_text"))
        if not self.outdated(team, self.by, boards):
            return
        records, duplicates, _ = queries.counts(project)
        reveal(self._all, records and ready)
        if not (records and ready):
            self._pointer.point(*(() if records else ("data", "Upload records", "There is nothing to export yet.")))
            return
        viewer, begun = self._blind.viewer(), full_text_results.offered(project)
        warning, step = report_files.unsettled(project, viewer, self.by)
        self._pointer.point(step if warning else "", "Decide them", warning, "warning")
        self._withheld.value = full_text_results.withheld(project, self.by) if begun and not viewer else ""
        reveal(self._later, begun)
        reveal(self._duplicates, duplicates)
        unblinds = report_files.UNBLINDS_FULL_TEXT if queries.withheld_from(project, self.by) else ""
        unblinds = report_files.UNBLINDS if team.blind else unblinds
        self._warning.value = markup.notice(unblinds, "warning") if unblinds else ""
        whole = not unblinds or self._anyway.value
        for part, wanted in ((self._anyway, unblinds), (self._journal, whole or not team.blind), (self._frozen, whole)):
            reveal(part, wanted)
        if whole or not team.blind:
            self._draw_journal(whole)

    def _draw_journal(self, whole: bool) -> None:
        flow, frozen, button = self.project.flow(), self.project.frozen_reports(), self._downloads.button
        picture = "data:image/svg+xml;base64," + b64encode(images.svg(diagram.lay_out(flow)).encode()).decode()
        self._diagram.value = f'<img class="rw-diagram" alt="PRISMA 2020 flow diagram" src="{picture}">'
        files = report_files.for_a_journal(self.project, flow, whole)
        if self._listed == (listed := ([file.label for file in files], frozen)):
            return  # a button that is replaced during a run would lose its click
        self._listed, name = listed, self.project.path.stem
        self._files.children = [button(*file, primary=file.name.endswith(".html")) for file in files]
        self._kept.children = [
            row(
                button(f"Download report {key}", f"{name}-report-{key}.html", partial(self.project.report, frozen=key)),
                words(label),
            )
            for key, label in [(entry.id, entry.label) for entry in frozen[::-1]]
        ]
