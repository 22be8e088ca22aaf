"""Criteria, reviewers, rounds and roles in forms, with a preview and a trial on one record."""

import threading
from collections.abc import Callable
from functools import partial
from os import PathLike
from typing import Any

import ipywidgets as w

from workbench.components import (
    markup,
    panel_flow,
    protocol_edits,
    reviewer_form,
    role_forms,
    round_forms,
    stage_forms,
    summaries,
)
from workbench.components.forms import Form
from workbench.project import Project
from workbench.protocol import Protocol, Reviewer
from workbench.widgets.base import ProjectWidget
from workbench.widgets.consent import ConsentStep
from workbench.widgets.controls import FormView
from workbench.widgets.parts import html, labelled, reveal

Opener = Callable[[Protocol], Form]


class ProtocolEditor(ProjectWidget):
    def __init__(self, project: Project | str | PathLike[str]) -> None:
        super().__init__(project)
        self.include = labelled(w.Textarea, "Inclusion criteria, one a line", rows=4)
        self.exclude = labelled(w.Textarea, "Exclusion criteria, one a line", rows=3)
        self.record_id = labelled(w.BoundedIntText, "Record to try", value=1, min=1, max=10**9)
        self.fields: dict[str, Any] = {}  # the controls of the form that is open
        self.consent, self.trial, self.flow = ConsentStep(self), html(), html()
        self._list, self._roles, self._form = w.VBox(), w.VBox(), w.VBox()
        self._shown: Protocol | None = None
        self._stamp: object = None
        criteria = [self.include, self.exclude, w.HBox([self.button("Save criteria", self._save_criteria, True)])]
        shared = w.Accordion([self._roles], titles=[role_forms.TITLE])
        self._overview = w.VBox([*criteria, self._list, self.flow, shared])
        self.show(self.consent, self._overview, self._form, self.trial)

    def refresh(self) -> None:
        protocol = self.project.protocol
        self.consent.refresh()
        board = self.project.board() if len(protocol.schedule) > 1 else None
        if self._stamp != (stamp := board.stamp if board else None):
            self._stamp, self.flow.value = stamp, panel_flow.render(board) if board else ""
        if protocol == self._shown:
            return
        if not self._shown or protocol.criteria != self._shown.criteria:
            self.include.value = protocol_edits.numbered_lines(protocol.criteria.include)
            self.exclude.value = protocol_edits.numbered_lines(protocol.criteria.exclude)
        self._shown = protocol
        rows = self._reviewers(protocol)
        if round_forms.arrangeable(protocol):
            rows += self._rounds(protocol_edits.spelled_out(protocol))
        if stage_forms.gated(protocol):
            rows.append(self._entry("Gates", stage_forms.describe_gates(protocol), stage_forms.gates_form))
        rows.append(
            self._entry("Full-text stage", stage_forms.describe_full_text(protocol), stage_forms.full_text_form)
        )
        self._list.children = rows
        self._roles.children = self._shared(protocol)

    def _reviewers(self, protocol: Protocol) -> list[Any]:
        rows = [
            self._entry(
                declared.name,
                summaries.describe(resolved),
                partial(self._reviewer_form, declared),
                partial(protocol_edits.without_reviewer, name=declared.name),
            )
            for declared, resolved in zip(protocol.declared, protocol.panel, strict=True)
        ]
        if any(reviewer.is_embedded for reviewer in protocol.panel):
            rows.append(w.HTML(markup.paragraph(summaries.EMBEDDED_NOTE, "rw-quiet")))
        return [w.HTML("<b>Reviewers</b>"), *rows, self._opener("Add a reviewer", partial(self._reviewer_form, None))]

    def _reviewer_form(self, original: Reviewer | None, protocol: Protocol) -> Form:
        return reviewer_form.form(protocol, self.project.columns(), original)

    def _rounds(self, protocol: Protocol) -> list[Any]:
        rows = [
            self._entry(
                f"Round {round_.name}",
                round_forms.describe(round_),
                partial(round_forms.round_form, original=round_),
                partial(protocol_edits.without_round, name=round_.name) if len(protocol.schedule) > 1 else None,
            )
            for round_ in protocol.schedule
        ]
        rule = self._entry("Verdict rule", round_forms.describe_rule(protocol), round_forms.rule_form)
        preset = self._opener("Choose a preset", round_forms.preset_form)
        add = self._opener("Add a round", partial(round_forms.round_form, original=None))
        return [w.HTML("<b>Rounds</b>"), *rows, rule, w.HBox([preset, add])]

    def _shared(self, protocol: Protocol) -> list[Any]:
        rows = [
            self._entry(
                name,
                role_forms.describe(role),
                partial(role_forms.role_form, name=name),
                partial(protocol_edits.without_role, name=name),
            )
            for name, role in protocol.roles.items()
        ]
        add = self._opener("Add a role", partial(role_forms.role_form, name=None))
        folder = self._entry("Prompt folder", protocol.prompt_folder or "None", role_forms.folder_form)
        return [w.HTML(markup.paragraph(role_forms.PURPOSE, "rw-quiet")), *rows, add, folder]

    def _entry(
        self, title: str, summary: str, form: Opener, without: Callable[[Protocol], Protocol] | None = None
    ) -> Any:
        label, buttons = html(), [self._opener("Edit", form)]
        label.value = f"<b>{markup.text(title)}</b>: {markup.text(summary)}"
        if without:
            buttons.append(self.button("Remove", lambda: self.project.set_protocol(without(self.project.protocol))))
        return w.HBox([w.HBox(buttons, layout={"flex": "none"}), label], layout={"align_items": "center"})

    def _opener(self, label: str, form: Opener) -> Any:
        return self.button(label, lambda: self._open(form(self.project.protocol)))

    def _save_criteria(self) -> None:
        protocol = self.project.protocol
        criteria = protocol_edits.criteria_of(self.include.value, self.exclude.value, protocol.criteria)
        self.project.set_protocol(protocol.replace(criteria=criteria))
        self.say("The criteria are saved.")

    def _open(self, form: Form) -> None:
        save = self.button(f"Save {form.noun}", partial(self._save, form), primary=True)
        preview = self.button("Preview the prompt", partial(self._preview, form))
        ask = self.button("Try on one record", partial(self._try, form))

        def offer_trial() -> None:
            for widget in (self.record_id, preview, ask):
                reveal(widget, form.triable(form.values))

        view = FormView(self, form, offer_trial)
        self.fields = view.inputs
        self._form.children = [
            view,
            self.record_id,
            w.HBox([save, preview, ask, self.button("Cancel", self._close_form)]),
        ]
        # Messages move beside the buttons, since a long form scrolls the top out of sight.
        self.children = [
            *(child for child in self.children if child not in (self.message, self.trial)),
            self.message,
            self.trial,
        ]
        reveal(self._overview, False)

    def _save(self, form: Form) -> None:
        message = form.save(self.project, form.values)
        self._close_form()
        self.say(message)

    def _close_form(self) -> None:
        self._form.children, self.trial.value = [], ""
        self.children = [self.message, *(child for child in self.children if child is not self.message)]
        reveal(self._overview, True)

    def _preview(self, form: Form) -> None:
        messages = self.project.preview(form.reviewer(self.project, form.values), self.record_id.value)
        self.trial.value = "<b>What the model would be sent</b>" + summaries.conversation(messages)

    def _try(self, form: Form) -> None:
        reviewer = form.reviewer(self.project, form.values)
        self.trial.value = markup.notice("Asking the model…")

        def ask() -> None:
            shown = ""
            with self.explained():
                shown = summaries.trial(self.project.try_reviewer(reviewer, self.record_id.value, viewer=""))
            self.trial.value = shown

        threading.Thread(target=ask, name="workbench-trial", daemon=True).start()
