"""The full-text stage outside the desk: retrieve, attach, set aside, and group into studies."""

import base64
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets as w

from workbench.components import full_text_lists, markup
from workbench.components.full_text_lists import STATES, chosen
from workbench.components.intake import AT_ONCE, Intake
from workbench.project import Project
from workbench.storage.documents import Document
from workbench.widgets.base import ProjectWidget, html, labelled, offer, reveal

Files = list[tuple[str, bytes]]


class _Saver(anywidget.AnyWidget):
    """Hands a file to the browser as a message, so that it is in no state that Jupyter could save."""

    _esm = """
    export default { initialize({ model }) {
      model.on("msg:custom", ({ name, content }) => {
        const href = `data:application/octet-stream;base64,${content}`;
        Object.assign(document.createElement("a"), { href, download: name }).click();
      });
    } };
    """

    def give(self, name: str, content: bytes) -> None:
        self.send({"name": name, "content": base64.b64encode(content).decode()})


def _text(value: str) -> Any:
    made = html()
    made.value = value
    return made


def _line(value: str, *controls: Any) -> Any:
    return w.HBox([w.HBox(controls, layout={"flex": "none"}), _text(value)], layout={"align_items": "center"})


class FullText(ProjectWidget):
    """`by` signs what is set aside or grouped. To assess the texts, use `Desk(project, stage="full_text")`."""

    def __init__(self, project: Project | str | PathLike[str], by: str = "") -> None:
        super().__init__(project)
        self.intake, self._saver, self._shown = Intake(self.project), _Saver(), object()
        self._sought: dict[int, str] = {}
        self.name = labelled(w.Text, "Your name, to sign what you do", value=by)
        reveal(self.name, not by)
        self.summary, self.missing = html(), html()
        self.upload = self._uploader("Attach many files", lambda files: self.intake.take(files, self._progress))
        self.upload_one = self._uploader("Attach to this record", self._attach)
        self.record, self.aside = labelled(w.Dropdown, "Record"), labelled(w.Dropdown, "Report to set aside")
        self.state = labelled(w.Dropdown, "Why", options=[(label, key) for key, label in STATES.items()])
        self.note = labelled(w.Text, "Note")
        self.reports = labelled(w.SelectMultiple, "Reports of one study (Ctrl-click)", rows=8)
        self._doubtful, self._marked, self._documents, self._studies = w.VBox(), w.VBox(), w.VBox(), w.VBox()
        self._lists = w.HBox(
            [self.button(f"Download the list ({kind})", partial(self._download, kind)) for kind in ("CSV", "RIS")]
        )
        matching = _text(markup.paragraph(full_text_lists.MATCHING, "rw-quiet"))
        grouping = _text(markup.paragraph(full_text_lists.GROUPING))
        parts = {
            "Get the texts": [self.upload, matching, self._doubtful, self.missing, self._lists],
            "Set aside": [self.aside, self.state, self.note, self._action("Set aside", self._mark), self._marked],
            "Documents of a record": [self.record, self._documents, self.upload_one],
            "Studies": [grouping, self.reports, self._action("Group as one study", self._group), self._studies],
        }
        self.tabs = w.Tab([w.VBox(children) for children in parts.values()], titles=list(parts))
        self.show(self.name, self.summary, self.tabs, self._saver)
        self.record.observe(self.handler(self._list_documents), "value")

    def _action(self, label: str, action: Callable[[], object]) -> Any:
        def act() -> None:
            action()
            self._shown = object()

        return self.button(label, act)

    def _uploader(self, label: str, take: Callable[[Files], tuple[str, markup.Tone]]) -> Any:
        upload = w.FileUpload(description=label, multiple=True, layout={"width": "18em"})

        def taken() -> None:
            files = [(file["name"], bytes(file["content"])) for file in upload.value]
            upload.value = ()
            self.say(*take(files))
            self._list_doubtful()

        upload.observe(lambda change: change["new"] and self.handler(taken)(), "value")
        return upload

    def _progress(self, activity: str, share: float | None) -> None:
        self.say(activity + (f" ({share:.0%})" if share else ""), "info")

    def _attach(self, files: Files) -> tuple[str, markup.Tone]:
        return full_text_lists.attached(self.project.attach(chosen(self.record.value), files, progress=self._progress))

    def _download(self, kind: str) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"to-retrieve.{kind.lower()}")
            self.project.export_to_retrieve(path)
            self._saver.give(path.name, path.read_bytes())

    def _mark(self) -> None:
        self.project.set_retrieval(chosen(self.aside.value), self.state.value, by=self.name.value, note=self.note.value)
        self.note.value = ""

    def _unmark(self, record_id: int) -> None:
        self.project.set_retrieval(record_id, None, by=self.name.value)

    def _group(self) -> None:
        self.project.group_reports(self.reports.value, by=self.name.value)
        self.reports.value = ()

    def _ungroup(self, record_id: int) -> None:
        self.project.ungroup_report(record_id, by=self.name.value)

    def _list_doubtful(self) -> None:
        self._doubtful.children = [self._doubt(number) for number in islice(self.intake.waiting, AT_ONCE)]

    def _doubt(self, number: int) -> Any:
        record = labelled(w.Dropdown, "It belongs to")
        offer(record, self.intake.choices(number, self._sought))
        record.value = self.intake.waiting[number].record_id

        def settle(attach: bool) -> None:
            if attach:
                self.say(*self.intake.attach(number, record.value))
            self.intake.waiting.pop(number, None)
            self._list_doubtful()

        yes, no = self.button("Attach", partial(settle, True)), self.button("Leave it out", partial(settle, False))
        return w.VBox([_text(self.intake.describe(number)), record, w.HBox([yes, no])])

    def _list_documents(self) -> None:
        attached = self.project.documents(self.record.value) if self.record.value else []
        none = _text(markup.notice("This record has no document yet."))
        self._documents.children = [self._document(each) for each in attached] or [none]

    def _document(self, document: Document) -> Any:
        date = w.Text(document.date, placeholder="Date, as 2024-03-31", layout={"width": "13em"})
        save = self._action("Save the date", lambda: self.project.describe_document(document.id, date=date.value))
        give = self.button("Download", lambda: self._saver.give(document.name, self.project.document_file(document.id)))
        confirm = self._action("Yes, remove this document", partial(self.project.detach, document.id))
        reveal(confirm, False)
        remove = self.button("Remove", partial(reveal, confirm, True))
        return w.VBox([_text(full_text_lists.document(document)), w.HBox([date, save, give, remove, confirm])])

    def refresh(self) -> None:
        board, studies = self.project.board(stage="full_text"), self.project.studies()
        if self._shown == (now := (board.stamp, board.decided, studies)):
            return
        self._shown = now
        standing = full_text_lists.standing(self.project, board)
        self._sought = sought = full_text_lists.labels(self.project, board.states)
        reveal(self.tabs, sought)
        reveal(self._lists, standing.missing)
        self.summary.value = standing.facts() if sought else markup.notice(full_text_lists.NOTHING_SOUGHT)
        self.missing.value = full_text_lists.unreadable(board) + "<b>Texts to retrieve</b>"
        self.missing.value += full_text_lists.to_retrieve(standing.missing)
        offer(self.record, full_text_lists.with_documents(self.project, sought))
        for control in (self.aside, self.reports):
            offer(control, sought)
        self._list_documents()
        self._marked.children = [
            _line(markup.text(f"{STATES[state]}: {sought[key]}"), self._action("Undo", partial(self._unmark, key)))
            for key, state in standing.marked.items()
        ]
        self._studies.children = [
            w.VBox(
                [
                    _line(markup.text(label), self._action("Ungroup", partial(self._ungroup, key)))
                    for key, label in full_text_lists.labels(self.project, ids).items()
                ],
                layout={"border": "1px solid #ccc", "margin": "2px"},
            )
            for ids in studies
        ]
