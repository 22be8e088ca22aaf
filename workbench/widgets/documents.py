"""Getting the full texts: attaching many at once, what is still to retrieve, and one record's documents."""

from functools import partial
from itertools import islice
from typing import Any

import ipywidgets as w

from workbench.components import full_text_lists, markup
from workbench.components.full_text_lists import STATES, chosen
from workbench.components.intake import AT_ONCE, Intake
from workbench.components.layout import heading
from workbench.project import Project, queries
from workbench.storage.documents import Document
from workbench.widgets.base import ProjectWidget
from workbench.widgets.files import Downloads, Files, Upload
from workbench.widgets.guidance import Pointer
from workbench.widgets.parts import compact, html, line, offer, reveal, row, words

_UNCHOSEN = {0: "Choose a record"}


class Retrieval(ProjectWidget):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._intake, downloads = Intake(project), Downloads(self)
        self._sought: dict[int, str] = {}
        self._summary, self._missing, self._doubtful, self._marked = html(), html(), w.VBox(), w.VBox()
        self._assess, self._run = Pointer(self, queue="assess").add_class("rw-within"), Pointer(self)
        self._aside = compact(w.Dropdown, "Report to set aside", "32em")
        self._state = compact(w.Dropdown, "Why", "16em", options=[(label, key) for key, label in STATES.items()])
        self._note = compact(w.Text, "Note", "16em", placeholder="Wrote to the authors")
        self._lists = row(
            downloads.button("Download the list (CSV)", "to-retrieve.csv", project.export_to_retrieve),
            downloads.button("Download for a reference manager (RIS)", "to-retrieve.ris", project.export_to_retrieve),
        )
        self.show(
            *(self._summary, row(self._assess, self._run)),
            row(Upload(self, "Attach files", self._take, primary=True), words(full_text_lists.MATCHING, "rw-quiet")),
            *(self._doubtful, self._missing, self._lists, html(heading("Set a report aside"))),
            *(row(self._aside, self._state, self._note, self.button("Set aside", self._mark)), self._marked, downloads),
        )

    def _take(self, files: Files) -> None:
        self.say(*self._intake.take(files, self.report_progress))
        self._list_doubtful()

    def _mark(self) -> None:
        self.project.set_retrieval(
            chosen(self._aside.value or None), self._state.value, by=self.by, note=self._note.value
        )
        self._note.value, self._aside.value = "", 0

    def _unmark(self, record_id: int) -> None:
        self.project.set_retrieval(record_id, None, by=self.by)

    def _list_doubtful(self) -> None:
        waiting = self._intake.waiting
        title = [html(heading(f"Which record is each of these? {len(waiting):,} not attached yet."))] if waiting else []
        self._doubtful.children = [*title, *map(self._doubt, islice(waiting, AT_ONCE))]

    def _doubt(self, number: int) -> Any:
        record = compact(w.Dropdown, "It belongs to", "42em")
        offer(record, _UNCHOSEN | self._intake.choices(number, self._sought))
        record.value = self._intake.waiting[number].record_id or 0

        def settle(attach: bool) -> None:
            if attach:
                self.say(*self._intake.attach(number, record.value or None))
            self._intake.waiting.pop(number, None)
            self._list_doubtful()

        yes = self.button("Attach to this record", partial(settle, True))
        choice = row(record, yes, self.button("Leave it out", partial(settle, False)))
        return w.VBox([html(self._intake.describe(number)), choice]).add_class("rw-box")

    def refresh(self) -> None:
        board = queries.board(self.project, stage="full_text")
        if not self.outdated(board):
            return
        standing = full_text_lists.standing(self.project, board)
        self._sought = sought = full_text_lists.labels(self.project, board.states)
        unread = any(not vote.review for state in board.states.values() for vote in state.panel.votes)
        self._summary.value = standing.facts()
        self._assess.point("full_text" if standing.readable else "", "Next: assess the texts")
        self._run.point("run" if standing.readable and unread else "", "Or first let the reviewers read them")
        to_retrieve = heading("Texts to retrieve") + full_text_lists.to_retrieve(standing.missing)
        self._missing.value = full_text_lists.unreadable(board) + to_retrieve
        reveal(self._lists, standing.missing)
        missing_first = {record.id: sought[record.id] for record in standing.missing if record.id in sought} | sought
        offer(self._aside, _UNCHOSEN | missing_first)
        self._marked.children = [
            line(markup.text(f"{STATES[state]}: {sought[key]}"), self.button("Undo", partial(self._unmark, key)))
            for key, state in standing.marked.items()
        ]


class Documents(ProjectWidget):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._record, self._list, self._downloads = compact(w.Dropdown, "Record", "60em"), w.VBox(), Downloads(self)
        self._listed: object = None
        self.show(self._record, self._list, Upload(self, "Attach files to this record", self._attach), self._downloads)
        self.follow(self._record)

    def _attach(self, files: Files) -> None:
        added = self.project.attach(chosen(self._record.value), files, progress=self.report_progress)
        self.say(*full_text_lists.attached(added))

    def _document(self, document: Document) -> Any:
        def save() -> None:
            self.project.describe_document(document.id, date=date.value.strip())
            self.say("The date is saved.")

        def remove() -> None:
            self.project.detach(document.id)
            self.say(f"Removed {document.name}.")

        def download() -> None:
            self._downloads.give(document.name, self.project.document_file(document.id))

        date = compact(w.Text, "Its date", "16em", value=document.date, placeholder="2024-03-31")
        confirm = self.button("Yes, remove this document", remove)
        reveal(confirm, False)
        ask = self.button("Remove", partial(reveal, confirm, True))
        buttons = row(date, self.button("Save the date", save), self.button("Download", download), ask, confirm)
        return w.VBox([html(full_text_lists.document(document)), buttons]).add_class("rw-box")

    def refresh(self) -> None:
        board = queries.board(self.project, stage="full_text")
        if not self.outdated(board):
            return
        sought = full_text_lists.labels(self.project, board.states)
        offer(self._record, full_text_lists.with_documents(self.project, sought))
        attached = self.project.documents(self._record.value) if self._record.value else []
        if attached != self._listed:
            self._listed = attached
            none = [] if attached else [html(markup.notice("This record has no document yet."))]
            self._list.children = [*map(self._document, attached), *none]
