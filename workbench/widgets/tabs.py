"""A whole review in one widget."""

from os import PathLike

import ipywidgets as w

from workbench.components import import_tables, markup
from workbench.importing.source import Source
from workbench.project import Project
from workbench.widgets.ask import Ask
from workbench.widgets.base import ProjectWidget, html, labelled
from workbench.widgets.dashboard import Dashboard
from workbench.widgets.desk import Desk
from workbench.widgets.full_text import FullText
from workbench.widgets.protocol_editor import ProtocolEditor
from workbench.widgets.run_monitor import RunMonitor


class _Data(ProjectWidget):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.upload = w.FileUpload(description="Upload search results", multiple=True, layout={"width": "18em"})
        self.upload.observe(lambda change: change["new"] and self.handler(self._import)(), "value")
        self.title_column = labelled(w.Text, "Title column", placeholder="Guessed")
        self.abstract_column = labelled(w.Text, "Abstract column", placeholder="Guessed")
        self.summary = html()
        self._shown: object = None
        columns = w.Accordion(
            [w.VBox([self.title_column, self.abstract_column])], titles=["If a table's columns are not recognised"]
        )
        self.show(self.summary, self.upload, columns)

    def _import(self) -> None:
        files = [Source.from_bytes(file["name"], bytes(file["content"])) for file in self.upload.value]
        self.upload.value = ()
        entries = self.project.import_records(
            files,
            title_column=self.title_column.value or None,
            abstract_column=self.abstract_column.value or None,
            progress=lambda activity, share: self.say(activity, "info"),
        )
        self.say("\n".join(map(import_tables.outcome, entries)) + "\nNext: write your criteria.")

    def refresh(self) -> None:
        stamp = self.project.revision()
        if stamp == self._shown:
            return
        self._shown = stamp
        if entries := self.project.imports():
            self.summary.value = import_tables.totals(self.project.counts()) + import_tables.listing(entries)
        else:
            self.summary.value = markup.notice(f"There are no records yet. Upload {import_tables.ACCEPTED}.")


class Workbench(ProjectWidget):
    """Upload, protocol, run, results, both desks, full texts and Ask, in tabs."""

    def __init__(self, project: Project | str | PathLike[str], by: str = "") -> None:
        super().__init__(project)
        self.data, self.editor = _Data(self.project), ProtocolEditor(self.project)
        self.monitor, self.dashboard, self.desk = (
            RunMonitor(self.project),
            Dashboard(self.project, by),
            Desk(self.project, by),
        )
        self.full_text, self.ask = FullText(self.project, by), Ask(self.project)
        self.full_text_desk = Desk(self.project, by, stage="full_text")
        parts = {
            "Data": self.data,
            "Criteria and reviewers": self.editor,
            "Run": self.monitor,
            "Results": self.dashboard,
            "Adjudicate": self.desk,
            "Full text": self.full_text,
            "Assess full texts": self.full_text_desk,
            "Ask": self.ask,
        }
        self.parts = list(parts.values())
        self.tabs = w.Tab(self.parts, titles=list(parts))
        for named in () if by else (self.full_text, self.full_text_desk):
            w.link((self.desk.name, "value"), (named.name, "value"))
        self.desk.name.observe(lambda change: setattr(self.dashboard, "by", change["new"].strip()), "value")
        self.show(self.tabs)
