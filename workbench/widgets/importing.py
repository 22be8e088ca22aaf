"""Files on their way in, and the imports that they made."""

from collections.abc import Callable
from dataclasses import asdict

import ipywidgets as w

from workbench.components import import_forms, import_tables, markup
from workbench.components.import_forms import SEARCH_FIELDS
from workbench.errors import InputError
from workbench.importing import formats, importer
from workbench.importing.source import Source
from workbench.project import Project
from workbench.storage.imports import Import, Search
from workbench.widgets.base import ProjectWidget
from workbench.widgets.controls import Fields
from workbench.widgets.files import Files, Upload
from workbench.widgets.parts import folded, html, labelled, line, offer, reveal, row, tick_box, words
from workbench.wording import plural


class _File(w.VBox):  # type: ignore[misc]
    """One file's preview, with whatever it leaves for a person to settle."""

    def __init__(self, owner: ProjectWidget, source: Source, search: Search, drop: Callable[["_File"], None]) -> None:
        self._source, self._search, self._preview = source, asdict(search), html()
        labels = ("Which sheet holds the records?", "Title column", "Abstract column")
        self._sheet, self._title, self._abstract = (labelled(w.Dropdown, label) for label in labels)
        super().__init__(
            [
                line(f"<b>{markup.text(source.name)}</b>", owner.button("Remove", lambda: drop(self))),
                *(self._sheet, self._title, self._abstract, self._preview),
                Fields(owner, SEARCH_FIELDS[:1], self._search),
                folded(import_forms.ABOUT_THE_SEARCH, Fields(owner, SEARCH_FIELDS[1:], self._search)),
            ]
        )
        self.add_class("rw-box")
        self._looking = False
        self._look()
        self._sheet.observe(owner.handler(self._look), "value")
        for column in (self._title, self._abstract):
            column.observe(owner.handler(lambda: self._look(self._title.value, self._abstract.value)), "value")

    def _look(self, title: str | None = None, abstract: str | None = None) -> None:
        if self._looking:  # setting a list reports a new value
            return
        self._looking = True
        try:
            self.seen = seen = import_forms.look(self._source, self._sheet.value, title, abstract)
            columns = {name: name for name in seen.header}
            offer(self._sheet, {name: name for name in seen.sheets})
            offer(self._title, {"": "Choose a column"} | columns)
            offer(self._abstract, {"": "There is none"} | columns)
            self._title.value, self._abstract.value = (
                seen.choices.title_column or "",
                seen.choices.abstract_column or "",
            )
        finally:
            self._looking = False
        reveal(self._sheet, seen.sheets)
        reveal(self._title, seen.header)
        reveal(self._abstract, seen.header)
        self._preview.value = seen.html

    def upload(self) -> importer.Upload:
        return importer.Upload(self._source, self.seen.choices, import_forms.search_of(self._search))


class Imports(ProjectWidget):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._listing, self._waiting, self._details = html(), w.VBox(), w.VBox()
        self._unready = html(markup.notice(import_forms.SOME_UNREADY, "warning"))
        self._find, self._start = tick_box("Look for duplicates", True), self.button("", self._import, primary=True)
        self._batch = w.VBox([row(self._start, self._find), self._unready, self._waiting])
        self._chosen = labelled(w.Dropdown, "Import")
        self._entry: Import | None = None
        actions = row(self.button("Save the details", self._describe), self.button("Undo this import", self._undo))
        self._earlier = folded("Describe or undo an import", self._chosen, self._details, actions)
        self._upload = Upload(self, "Upload search results", self._take)
        upload = row(self._upload, words(import_tables.ACCEPTED, "rw-quiet"))
        self.show(self._listing, upload, self._batch, self._earlier)
        self.follow(self._chosen)

    def _take(self, files: Files) -> None:
        search, problems = import_forms.new_search(self.project.imports()), []
        for name, content in files:
            try:
                sources = formats.expand(Source.from_bytes(name, content))
            except InputError as error:
                problems.append(str(error))
            else:
                self._waiting.children += tuple(_File(self, source, search, self._drop) for source in sources)
        self.say("\n".join(problems), "error")

    def _drop(self, file: _File) -> None:
        self._waiting.children = [each for each in self._waiting.children if each is not file]

    def _import(self) -> None:
        if uploads := [file.upload() for file in self._waiting.children]:  # a second click finds none
            keep = not self._find.value
            entries = self.project.import_records(uploads, keep_duplicates=keep, progress=self.report_progress)
            self._waiting.children = []
            self.say("\n".join(map(import_tables.outcome, entries)))

    def _describe(self) -> None:
        if self._entry:
            self.project.describe_import(self._entry.id, import_forms.search_of(self._details.children[0].values))
            self.say("The details are saved.")

    def _undo(self) -> None:
        if self._entry:
            self.project.undo_import(self._entry.id)
            self.say(import_forms.undone(self._entry))
            self._earlier.selected_index = None

    def refresh(self) -> None:
        entries, files = self.project.imports(), self._waiting.children
        if not self.outdated(entries):
            return
        self._listing.value = import_tables.listing(entries) if entries else ""
        self._upload.primary = not (entries or files)
        self._start.description = f"Import {plural(len(files), 'file')}"
        self._start.disabled = not all(file.seen.ready for file in files)
        for part, wanted in ((self._batch, files), (self._unready, self._start.disabled), (self._earlier, entries)):
            reveal(part, wanted)
        offer(self._chosen, {entry.id: f"{entry.id}. {entry.file_name}" for entry in entries})
        entry = next((each for each in entries if each.id == self._chosen.value), None)
        if entry and entry != self._entry:
            self._details.children = [Fields(self, SEARCH_FIELDS, asdict(entry.search))]
        self._entry = entry
