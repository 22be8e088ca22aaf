"""Criteria and reviewers in forms, with "Try on one record"."""

import threading
from functools import partial
from os import PathLike
from typing import Any

import anywidget
import ipywidgets as w

from workbench.components import markup, reviewer_form, summaries
from workbench.components.reviewer_form import FIELDS, Field
from workbench.project import Project
from workbench.protocol import Criteria, Protocol, Reviewer
from workbench.widgets.base import ProjectWidget, html, labelled, reveal

_NO_TIE_BREAKER = "None: disagreements go to a person"


class _KeyField(anywidget.AnyWidget):
    """A password box that sends its text as a message. A widget's state can be saved into the notebook."""

    _esm = """
    export default { render({ model, el }) {
      el.innerHTML = `<label class="widget-inline-hbox widget-text" style="width: 54em; max-width: 98%; margin: 2px">
        <span class="widget-label" style="width: 19em">API key</span>
        <input type="password" autocomplete="off"
          placeholder="Kept in memory only. Blank uses the environment's."></label>`;
      el.oninput = (event) => model.send({ key: event.target.value });
    } };
    """

    def __init__(self) -> None:
        super().__init__()
        self.value = ""
        self.on_msg(lambda field, content, buffers: setattr(self, "value", content["key"]))


class ProtocolEditor(ProjectWidget):
    def __init__(self, project: Project | str | PathLike[str]) -> None:
        super().__init__(project)
        self.include = labelled(w.Textarea, "Inclusion criteria, one a line", rows=4)
        self.exclude = labelled(w.Textarea, "Exclusion criteria, one a line", rows=3)
        self.tie_breaker = labelled(w.Dropdown, "Tie-breaker")
        self.tie_breaker.observe(self._choose_tie_breaker, "value")
        self.record_id = labelled(w.BoundedIntText, "Record to try", value=1, min=1, max=10**9)
        self.fields: dict[str, Any] = {}
        self.trial = html()
        self._list, self._form = w.VBox(), w.VBox()
        self._original: Reviewer | None = None
        self._shown: Protocol | None = None
        self._filling = False
        add = self.button("Add a reviewer", partial(self._edit, None))
        self._actions = w.HBox(
            [
                self.button("Save reviewer", self._save_reviewer, primary=True),
                self.button("Try on one record", self._try),
                self.button("Cancel", self._close_form),
            ]
        )
        criteria = [self.include, self.exclude, w.HBox([self.button("Save criteria", self._save_criteria, True)])]
        self._overview = w.VBox([*criteria, self._list, self.tie_breaker, w.HBox([add])])
        self.show(self._overview, self._form, self.trial)

    def refresh(self) -> None:
        protocol = self.project.protocol
        if protocol == self._shown:
            return
        if not self._shown or protocol.criteria != self._shown.criteria:
            self.include.value, self.exclude.value = map(
                "\n".join, (protocol.criteria.include, protocol.criteria.exclude)
            )
        self._shown = protocol
        rows = []
        for reviewer in protocol.panel:
            label = html()
            label.value = f"<b>{markup.text(reviewer.name)}</b>: {markup.text(summaries.describe(reviewer))}"
            edit = self.button("Edit", partial(self._edit, reviewer))
            rows.append(
                w.HBox(
                    [edit, self.button("Remove", partial(self._remove, reviewer.name)), label],
                    layout={"align_items": "center"},
                )
            )
        if any(reviewer.is_embedded for reviewer in protocol.panel):
            rows.append(w.HTML(markup.paragraph(summaries.EMBEDDED_NOTE, "rw-quiet")))
        self._list.children = [w.HTML("<b>Reviewers</b>"), *rows]
        self._filling = True
        self.tie_breaker.options = [_NO_TIE_BREAKER, *(reviewer.name for reviewer in protocol.panel)]
        self.tie_breaker.value = reviewer_form.tie_breaker(protocol) or _NO_TIE_BREAKER
        self._filling = False
        reveal(self.tie_breaker, reviewer_form.offers_tie_breaker(protocol))

    def _choose_tie_breaker(self, change: Any) -> None:
        if not self._filling:
            name = None if change["new"] == _NO_TIE_BREAKER else change["new"]
            self.handler(
                lambda: self.project.set_protocol(reviewer_form.with_tie_breaker(self.project.protocol, name))
            )()

    def _save_criteria(self) -> None:
        criteria = Criteria(include=self.include.value.splitlines(), exclude=self.exclude.value.splitlines())
        self.project.set_protocol(self.project.protocol.replace(criteria=criteria))
        self.say("The criteria are saved.")

    def _remove(self, name: str) -> None:
        self.project.set_protocol(reviewer_form.without_reviewer(self.project.protocol, name))

    def _edit(self, reviewer: Reviewer | None) -> None:
        self._original = reviewer
        values = reviewer_form.values_of(reviewer)
        self.fields = {field.key: self._control(field, values[field.key]) for field in FIELDS}
        for field in FIELDS:
            if field.control == "choice":
                self.fields[field.key].observe(lambda change: self._arrange(), "value")
        first, more = ([self.fields[field.key] for field in FIELDS if field.advanced == side] for side in (False, True))
        more_options = w.Accordion([w.VBox(more)], titles=["More options"])
        self._form.children = [*first, more_options, self.record_id, self._actions]
        reveal(self._overview, False)
        self._arrange()

    def _control(self, field: Field, value: Any) -> Any:
        if field.control == "secret":
            return _KeyField()
        if field.control in ("choice", "column"):
            options = reviewer_form.options(field, self.project.columns(), value)
            return labelled(w.Dropdown, field.label, options=options, value=value if value in options else None)
        if field.control == "switch":
            return labelled(w.Checkbox, field.label, value=value, tooltip=field.help)
        # Numbers are typed as text, because ipywidgets' number boxes cannot be left blank.
        kind = w.Textarea if field.control == "lines" else w.Text
        return labelled(kind, field.label, value="" if value is None else str(value), placeholder=field.help)

    def _values(self) -> dict[str, Any]:
        return {key: control.value for key, control in self.fields.items()}

    def _arrange(self) -> None:
        values = self._values()
        for field in FIELDS:
            reveal(self.fields[field.key], field.applies(values))
            if example := reviewer_form.placeholder(field, values):
                self.fields[field.key].placeholder = example

    def _reviewer(self) -> Reviewer:
        reviewer = reviewer_form.reviewer_of(self._values(), self._original)
        self.project.remember_key(reviewer, self.fields["key"].value)
        return reviewer

    def _save_reviewer(self) -> None:
        replacing = self._original.name if self._original else None
        self.project.set_protocol(reviewer_form.with_reviewer(self.project.protocol, self._reviewer(), replacing))
        self._close_form()
        self.say("The reviewer is saved.")

    def _close_form(self) -> None:
        self._form.children, self.trial.value = [], ""
        reveal(self._overview, True)

    def _try(self) -> None:
        reviewer = self._reviewer()
        self.trial.value = markup.notice("Asking the model…")

        def ask() -> None:
            shown = ""
            with self.explained():
                shown = summaries.trial(self.project.try_reviewer(reviewer, self.record_id.value, viewer=""))
            self.trial.value = shown

        threading.Thread(target=ask, name="workbench-trial", daemon=True).start()
