"""The dashboard's table of extracted data, where a person corrects it."""

from collections.abc import Iterable
from typing import Any

import ipywidgets as w

from workbench.analysis import extraction
from workbench.analysis.verdicts import Board
from workbench.components import extracted_table, markup
from workbench.components.extracted_table import PAGE
from workbench.project import queries
from workbench.widgets.base import ProjectWidget
from workbench.widgets.parts import html, labelled, offer, reveal, tick_box
from workbench.wording import plural


def _chosen(dropdown: Any, options: Iterable[object]) -> Any:
    offer(dropdown, list(options))
    return dropdown.value


class ExtractedData(w.VBox):  # type: ignore[misc]
    """Its owner calls `draw`."""

    def __init__(self, owner: ProjectWidget) -> None:
        super().__init__()
        self._owner, self._project = owner, owner.project
        self.reviewer, self.record, self.field = (
            labelled(w.Dropdown, label) for label in ("Reviewer", "Record to correct", "Field")
        )
        self.unverified = tick_box(extracted_table.ONLY_UNVERIFIED)
        self.page = labelled(w.BoundedIntText, "Page", min=1, max=1)
        self.table, self.guidance, self.history, self.outcome = html(), html(), html(), html()
        self.name, self.value, self.note = (
            labelled(w.Text, label) for label in ("Your name", "Right value", "Note (optional)")
        )
        self.absent = tick_box(extracted_table.NOT_STATED)
        self.save = w.Button(description="Save the correction", button_style="primary", layout={"width": "max-content"})
        self.withdraw = w.Button(description="Go back to the model's value", layout={"width": "max-content"})
        for button in (self.save, self.withdraw):
            button.on_click(owner.handler(lambda button=button: self._submit(owner, button is self.save)))  # type: ignore[misc]
        owner.follow(self.reviewer, self.unverified, self.page, self.record, self.field)
        self._subject: object = None
        entry = [self.value, self.absent, self.note, self.name, w.HBox([self.save, self.withdraw])]
        self._form = w.VBox([self.record, self.field, self.guidance, *entry, self.history])
        self.children = [self.reviewer, self.unverified, self.table, self.page, self._form, self.outcome]

    def _submit(self, owner: ProjectWidget, save: bool) -> None:
        record_id, field = self.record.value, self.field.value
        signed = {"by": self.name.value, "reviewer": self.reviewer.value, "note": self.note.value}
        with owner.explained():
            if save:
                self._project.correct(record_id, field, None if self.absent.value else self.value.value, **signed)
            else:
                self._project.withdraw_correction(record_id, field, **signed)
            self._subject = None
            owner.say(f"Record {record_id}: {field} is {'corrected' if save else 'no longer corrected'}.")
        # The dashboard's own line for messages is far above the button.
        self.outcome.value = owner.message.value
        owner.say("")

    def draw(self, board: Board) -> None:
        found = extraction.extractors(board.panel)
        reviewer = found[_chosen(self.reviewer, found)]
        self.name.value = self._owner.by or self.name.value
        reveal(self.name, not self._owner.by)
        ids = queries.extracted_ids(self._project, board, reviewer.name, self.unverified.value)
        self.page.max = max(1, -(-len(ids) // PAGE))
        self.page.description = f"Page, of {self.page.max}"
        shown = ids[(self.page.value - 1) * PAGE : self.page.value * PAGE]
        rows = queries.extracted(self._project, board, reviewer.name, shown)
        reveal(self.reviewer, len(found) > 1)
        reveal(self.page, self.page.max > 1)
        reveal(self._form, rows)
        record_id, field = _chosen(self.record, shown), _chosen(self.field, reviewer.fields)
        if self._subject != (reviewer.name, record_id, field):
            self._subject = (reviewer.name, record_id, field)
            self.value.value, self.note.value, self.absent.value = "", "", False
        if not rows:
            self.table.value = markup.paragraph(extracted_table.nothing(self.unverified.value))
            self.guidance.value = self.history.value = ""
            return
        row = rows[shown.index(record_id)]
        self.table.value = f"<p>{plural(len(ids), 'record')}</p>{extracted_table.render(self._project, reviewer, rows)}"
        self.guidance.value = extracted_table.guidance(self._project, reviewer, row, field)
        self.history.value = extracted_table.history(self._project, record_id, reviewer.name)
        self.withdraw.disabled = not (row.values[field].check or "").startswith("corrected")
