"""The first step: bring records in, settle duplicates, and bring in earlier decisions."""

from functools import partial

import ipywidgets as w

from workbench.components import import_forms, import_tables, markup
from workbench.errors import InputError
from workbench.importing import formats, importer
from workbench.importing.source import Source
from workbench.importing.table import Choices
from workbench.project import Project, queries
from workbench.widgets.base import ProjectWidget
from workbench.widgets.controls import Fields
from workbench.widgets.duplicates import Duplicates
from workbench.widgets.files import Files, Upload
from workbench.widgets.guidance import Pointer
from workbench.widgets.importing import Imports
from workbench.widgets.parts import html, labelled, offer, reveal, row, words
from workbench.widgets.sections import Sections
from workbench.wording import plural


class _ByHand(ProjectWidget):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._form = w.VBox()
        self._blank()
        self.show(words(import_forms.BY_HAND), self._form, self.button("Add the record", self._add, primary=True))

    def _blank(self) -> None:
        self._typed = {field.key: "" for field in import_forms.RECORD_FIELDS}
        self._form.children = [Fields(self, import_forms.RECORD_FIELDS, self._typed)]

    def _add(self) -> None:
        self.say(import_forms.added(self.project.add_record(**self._typed)))
        self._blank()


class _Earlier(ProjectWidget):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._source: Source | None = None
        self._header: list[str] = []
        self._column = labelled(w.Dropdown, "Column with the verdicts")
        self._whose = labelled(w.Text, "Whose decisions were they?", value="Imported")
        self._file, self._outcome = html(), html()
        self._forget = self.button("Remove", lambda: setattr(self, "_source", None))
        upload = row(
            Upload(self, "Upload a file of such records", self._take, multiple=False), self._file, self._forget
        )
        bring = self.button("Bring them in", self._bring, primary=True)
        actions = row(bring, self.button("Undo their latest decisions", self._undo))
        self.show(words(import_forms.EARLIER), upload, self._column, self._whose, actions, self._outcome)

    def _take(self, files: Files) -> None:
        source = Source.from_bytes(*files[0])
        self._source, self._header = source, importer.preview(formats.expand(source)[0], Choices()).header

    def _bring(self) -> None:
        if not (self._source or self._column.value):
            raise InputError("Upload a file, or choose the column that holds the verdicts.")
        brought = self.project.import_decisions(self._source, column=self._column.value or None, by=self._whose.value)
        self._outcome.value = import_forms.brought_in(brought)

    def _undo(self) -> None:
        undone = self.project.undo(by=self._whose.value)
        self._outcome.value = markup.notice(f"Took back {plural(len(undone), 'decision')}.")

    def refresh(self) -> None:
        source = self._source
        names = self._header if source else self.project.columns()
        hint = "None: every record in the file is a known include" if source else "Choose a column"
        offer(self._column, {"": hint} | {name: name for name in names})
        self._file.value = markup.paragraph(source.name if source else "Or use a column of your data.", "rw-quiet")
        reveal(self._forget, source)


class Data(ProjectWidget):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._summary, self._next = html(), Pointer(self)
        views = {"Files": Imports, "Duplicates": Duplicates, "Add by hand": _ByHand, "Earlier decisions": _Earlier}
        self._tabs = Sections(self, {title: partial(view, project) for title, view in views.items()})
        self.show(self._summary, self._next, self._tabs)

    def refresh(self) -> None:
        waiting = len(self.project.doubtful_pairs())
        if self.outdated(queries.revision(self.project), waiting):
            counts = queries.counts(self.project)
            self._summary.value = import_tables.totals(counts) if counts[0] else ""
            to_check = f"Possible duplicates to check: {plural(waiting, 'pair')}. Choose Duplicates below."
            self._next.point(
                "criteria" if counts[0] else "", "Next: write your criteria", to_check * bool(waiting), "warning"
            )
        self._tabs.refresh()
