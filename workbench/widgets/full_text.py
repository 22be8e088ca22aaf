"""The full-text stage: retrieve and attach the texts, assess them, and group the reports of one study."""

from functools import partial
from os import PathLike

import ipywidgets as w

from workbench.components import full_text_lists, markup
from workbench.project import Project, queries
from workbench.widgets.base import ProjectWidget
from workbench.widgets.desk import Desk
from workbench.widgets.documents import Documents, Retrieval
from workbench.widgets.guidance import NameStep, Pointer
from workbench.widgets.parts import compact, html, line, offer, reveal, words
from workbench.widgets.sections import Sections


class _Studies(ProjectWidget):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._reports = compact(w.SelectMultiple, "Reports of one study (Ctrl-click)", "98%", rows=8)
        self._list = w.VBox()
        group = self.button("Group as one study", self._group, primary=True)
        self.show(words(full_text_lists.GROUPING), self._reports, group, self._list)

    def _group(self) -> None:
        self.project.group_reports(self._reports.value, by=self.by)
        self._reports.value = ()

    def _ungroup(self, record_id: int) -> None:
        self.project.ungroup_report(record_id, by=self.by)

    def refresh(self) -> None:
        board, studies = queries.board(self.project, stage="full_text"), self.project.studies()
        if not self.outdated(board, studies):
            return
        offer(self._reports, full_text_lists.labels(self.project, board.states))
        self._list.children = [
            w.VBox(
                [
                    line(markup.text(label), self.button("Ungroup", partial(self._ungroup, key)))
                    for key, label in full_text_lists.labels(self.project, ids).items()
                ]
            ).add_class("rw-box")
            for ids in studies
        ] or [html(markup.notice("No reports are grouped, so each counts as a study of its own."))]


class FullText(ProjectWidget):
    """`by` signs what is decided, set aside or grouped."""

    def __init__(self, project: Project | str | PathLike[str], by: str = "") -> None:
        super().__init__(project, by)
        self._asking, self._pointer = NameStep(self, "to sign your decisions"), Pointer(self)
        makers = {
            "Get the texts": partial(Retrieval, self.project),
            "Assess": partial(Desk, self.project, stage="full_text"),
            "Documents of a record": partial(Documents, self.project),
            "Studies": partial(_Studies, self.project),
        }
        self._tabs = Sections(self, makers)
        self.show(self._pointer, self._asking, self._tabs)

    def go(self, step: str, place: int | str | None = None) -> None:
        if step == "full_text" and place:
            self.arrive(place)
        else:
            super().go(step, place)

    def arrive(self, place: int | str) -> None:
        self._tabs.visit("Assess").arrive(place)

    def refresh(self) -> None:
        sought = queries.board(self.project, stage="full_text").states
        if sought:
            self._pointer.point()
        else:
            way = ("adjudicate", "Decide records") if queries.counts(self.project)[0] else ("data", "Upload records")
            self._pointer.point(*way, full_text_lists.NOTHING_SOUGHT)
        reveal(self._asking, sought and not self.by)
        reveal(self._tabs, sought and self.by)
        if sought and self.by:
            self._tabs.refresh()
