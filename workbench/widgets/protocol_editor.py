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
    protocol_files,
    reviewer_form,
    role_forms,
    round_forms,
    stage_forms,
    summaries,
)
from workbench.components.forms import Form
from workbench.components.layout import heading
from workbench.project import Project, queries
from workbench.protocol import Protocol, Reviewer
from workbench.widgets.base import ProjectWidget
from workbench.widgets.consent import ConsentStep
from workbench.widgets.controls import FormView
from workbench.widgets.guidance import Pointer
from workbench.widgets.parts import compact, html, line, reveal, row, words
from workbench.widgets.protocol_files import ProtocolFiles

Opener = Callable[[Protocol], Form]


def _criteria_box(label: str, example: str) -> Any:
    return compact(w.Textarea, label, "49%", rows=4, placeholder=example).add_class("rw-stacked")


class ProtocolEditor(ProjectWidget):
    def __init__(self, project: Project | str | PathLike[str]) -> None:
        super().__init__(project)
        self.include = _criteria_box(protocol_files.INCLUDE, protocol_files.INCLUDE_EXAMPLE)
        self.exclude = _criteria_box(protocol_files.EXCLUDE, protocol_files.EXCLUDE_EXAMPLE)
        self._unsaved, self._files, self._next = html("<b>Not saved yet.</b>"), ProtocolFiles(self), Pointer(self)
        self.record_id = compact(w.BoundedIntText, "Record number", "14em", value=1, min=1, max=10**9)
        self.fields: dict[str, Any] = {}  # the controls of the form that is open
        self.consent, self.trial, self.flow = ConsentStep(self), html(), html()
        self._list, self._roles, self._form = w.VBox(), w.VBox(), w.VBox()
        self._shown: Protocol | None = None
        self._stamp: object = None
        saving = row(self.button("Save criteria", self._save_criteria, True), self._unsaved, self._next)
        self._role_list = w.Accordion([self._roles], titles=[role_forms.TITLE])
        criteria = w.HBox([self.include, self.exclude])
        self._overview = w.VBox([criteria, saving, self._list, self.flow, self._role_list, self._files])
        self.show(self.consent, self._overview, self._form, self.trial)

    def refresh(self) -> None:
        protocol = self.project.protocol
        self.consent.refresh()
        board = queries.board(self.project) if len(protocol.schedule) > 1 else None
        if self._stamp != (stamp := board.stamp if board else None):
            self._stamp, self.flow.value = stamp, panel_flow.render(board) if board else ""
        if protocol != self._shown:
            self._draw(protocol)
        saved = [protocol_edits.numbered_lines(each) for each in (protocol.criteria.include, protocol.criteria.exclude)]
        unsaved = saved != [self.include.value, self.exclude.value]
        reveal(self._unsaved, unsaved)
        ready = not unsaved and (protocol.criteria.include or protocol.reviewers)
        self._next.point("run" if ready else "", "Next: run the reviewers")

    def _draw(self, protocol: Protocol) -> None:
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
        reveal(self._role_list, protocol.roles or any(reviewer.is_llm for reviewer in protocol.panel))
        self._files.draw(protocol)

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
        if note := protocol_files.embedded_note(protocol):
            rows.append(words(note, "rw-quiet"))
        return [html(heading("Reviewers")), *rows, self._opener("Add a reviewer", partial(self._reviewer_form, None))]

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
        return [html(heading("Rounds")), *rows, rule, w.HBox([preset, add])]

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
        return [words(role_forms.PURPOSE, "rw-quiet"), *rows, add, folder]

    def _entry(
        self, title: str, summary: str, form: Opener, without: Callable[[Protocol], Protocol] | None = None
    ) -> Any:
        buttons = [self._opener("Edit", form)]
        if without:
            buttons.append(self.button("Remove", lambda: self.project.set_protocol(without(self.project.protocol))))
        actions = w.HBox(buttons, layout={"width": "11em", "flex": "none"})
        return line(f"<b>{markup.text(title)}</b>: {markup.text(summary)}", actions)

    def _opener(self, label: str, form: Opener) -> Any:
        return self.button(label, lambda: self._open(form(self.project.protocol)))

    def _save_criteria(self) -> None:
        protocol = self.project.protocol
        criteria = protocol_edits.criteria_of(self.include.value, self.exclude.value, protocol.criteria)
        self.project.set_protocol(protocol.replace(criteria=criteria))
        self._shown = None  # so that the boxes show what was kept
        self.say("The criteria are saved.")
        if stale := protocol_files.out_of_date(self.project):
            self.say("\n".join(["The criteria are saved.", *stale]), "warning")

    def _open(self, form: Form) -> None:
        save = self.button(f"Save {form.noun}", partial(self._save, form), primary=True)
        preview = self.button("Preview the prompt", partial(self._preview, form))
        ask = self.button("Try on one record", partial(self._try, form))

        def offer_trial() -> None:
            for widget in (self.record_id, preview, ask):
                reveal(widget, form.triable(form.values))

        view = FormView(self, form, offer_trial)
        self.fields = view.inputs
        self._form.children = [view, row(save, self.button("Cancel", self._close_form), preview, ask, self.record_id)]
        reveal(self._overview, False)

    def _save(self, form: Form) -> None:
        message = form.save(self.project, form.values)
        self._close_form()
        self.say(message)

    def _close_form(self) -> None:
        self._form.children, self.trial.value = [], ""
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
                shown = summaries.trial(self.project.try_reviewer(reviewer, self.record_id.value, viewer=self.by))
            self.trial.value = shown

        threading.Thread(target=ask, name="workbench-trial", daemon=True).start()
