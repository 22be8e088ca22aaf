"""A whole review in one widget."""

from collections.abc import Callable
from functools import partial
from os import PathLike

from workbench.components import markup
from workbench.components.steps import STEPS
from workbench.project import Project
from workbench.widgets.accuracy import Accuracy
from workbench.widgets.ask import Ask
from workbench.widgets.base import ProjectWidget
from workbench.widgets.dashboard import Dashboard
from workbench.widgets.data import Data
from workbench.widgets.desk import Desk
from workbench.widgets.full_text import FullText
from workbench.widgets.parts import html
from workbench.widgets.protocol_editor import ProtocolEditor
from workbench.widgets.recall import Recall
from workbench.widgets.report import Report
from workbench.widgets.run_monitor import RunMonitor
from workbench.widgets.sections import Sections
from workbench.widgets.settings import Backup, TeamSettings

_WIDGETS: dict[str, Callable[[Project], ProjectWidget]] = {
    "data": Data,
    "criteria": ProtocolEditor,
    "run": RunMonitor,
    "results": Dashboard,
    "adjudicate": Desk,
    "full_text": FullText,
    "report": Report,
    "ask": Ask,
    "recall": Recall,
    "accuracy": Accuracy,
    "team": TeamSettings,
    "backup": Backup,
}
_PURPOSES = dict(STEPS.values())


class Workbench(ProjectWidget):
    """Every page of the app as a tab, from uploading search results to the report."""

    def __init__(self, project: Project | str | PathLike[str], by: str = "") -> None:
        super().__init__(project, by)
        self.add_class("rw-workbench")
        self._caption = html()
        self._tabs = Sections(self, {STEPS[key].title: partial(make, self.project) for key, make in _WIDGETS.items()})
        self.show(self._caption, self._tabs)

    def go(self, step: str, place: int | str | None = None) -> None:
        part = self._tabs.visit(STEPS[step].title)
        if place:
            part.arrive(place)

    def refresh(self) -> None:
        who = f", deciding as {self.by}" if self.by else ""
        purpose = f'<span class="rw-quiet">{markup.text(_PURPOSES[self._tabs.title])}</span>'
        self._caption.value = f"<b>{markup.text(self.project.path.stem)}</b>{markup.text(who)}. {purpose}"
        self._tabs.refresh()
