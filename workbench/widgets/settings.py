"""The team's settings, and the backup."""

import ipywidgets as w

from workbench.components import markup, report_files, team_form
from workbench.project import Project
from workbench.storage import drives
from workbench.widgets.base import ProjectWidget
from workbench.widgets.controls import Fields
from workbench.widgets.files import Downloads
from workbench.widgets.guidance import Pointer
from workbench.widgets.parts import html, words

_RESTORING = (
    'To restore one, run Project.restore("the backup\'s path", "new-name.db") in a cell, or use Home in the app.'
)


class TeamSettings(ProjectWidget):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._form = w.VBox()
        self._basis: object = None
        save = self.button("Save", self._save, primary=True)
        self.show(self._form, save, Pointer(self, "adjudicate", "Go to the desk"))

    def _save(self) -> None:
        self.project.set_team(team_form.applied(self.project.team, self._form.children[0].values))
        self.say("The team's settings are saved.")

    def refresh(self) -> None:
        team, people = self.project.team, self.project.people()
        if self._basis != (team, people):  # not after every click, which would lose what is typed
            self._basis = (team, people)
            self._form.children = [Fields(self, team_form.FIELDS, team_form.values(team, people))]


class Backup(ProjectWidget):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        downloads, warning = Downloads(self), drives.warning(project.path)
        make = self.button(
            "Make a backup", lambda: downloads.make(report_files.backup_name(project), project.backup), True
        )
        risk = [html(markup.notice(warning, "warning"))] if warning else []
        self.show(*risk, words(report_files.BACKUP), make, words(_RESTORING, "rw-quiet"), downloads)
