"""The form for one reviewer, with "Try on one record"."""

from typing import Any, NoReturn

import streamlit as st

from workbench.components import reviewer_form, screen, summaries
from workbench.components.reviewer_form import FIELDS, Field
from workbench.pages import session
from workbench.project import Project
from workbench.protocol import Protocol, Reviewer


def start(name: str | None) -> NoReturn:
    st.session_state["editing"] = name
    st.rerun()


def _close() -> NoReturn:
    del st.session_state["editing"]
    st.rerun()


def render(project: Project, protocol: Protocol) -> None:
    original = next((entry for entry in protocol.panel if entry.name == st.session_state["editing"]), None)
    st.subheader("Edit the reviewer" if original else "Add a reviewer", anchor=False)
    values = reviewer_form.values_of(original)
    _fields(project, values, advanced=False)
    with st.expander("More options"):
        _fields(project, values, advanced=True)
    if values["provider"] in reviewer_form.EMBEDDED:
        screen.notice(summaries.EMBEDDED_NOTE)

    def built() -> Reviewer:
        reviewer = reviewer_form.reviewer_of(values, original)
        project.remember_key(reviewer, values["key"])
        return reviewer

    first = next(iter(project.board().states), None)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        save = st.button("Save reviewer", type="primary")
        if st.button("Cancel"):
            _close()
        record_id = None
        if reviewer_form.is_llm(values):
            hint = None if first else "Import records first."
            asked = st.button("Try on one record", disabled=not first, help=hint)
            chosen = st.number_input("Record number", 1, value=first or 1, width=140)
            record_id = chosen if asked else None
    with screen.explained():
        if save:
            project.set_protocol(reviewer_form.with_reviewer(protocol, built(), original.name if original else None))
            screen.flash("The reviewer is saved.")
            _close()
        if record_id:
            reviewer = built()
            with st.spinner("Asking the model"):
                tried = project.try_reviewer(reviewer, record_id, viewer=session.name())
            _show_trial(summaries.trial(tried))


@st.dialog("One record, tried", width="large")
def _show_trial(content: str) -> None:
    st.html(content)


def _fields(project: Project, values: dict[str, Any], advanced: bool) -> None:
    shown = 0
    for field in FIELDS:
        if field.advanced == advanced and field.applies(values):
            if shown % 2 == 0:
                row = st.columns(2)
            with row[shown % 2]:
                values[field.key] = _control(project, field, values)
            shown += 1
    if not shown:
        st.write("This reviewer has no further options.")


def _control(project: Project, field: Field, values: dict[str, Any]) -> Any:
    value = values[field.key]
    common: dict[str, Any] = {"key": f"reviewer_{field.key}", "help": field.help or None}
    if field.control in ("choice", "column"):
        options = reviewer_form.options(field, project.columns(), value)
        return st.selectbox(field.label, options, options.index(value) if value in options else None, **common)
    if field.control == "number":
        return st.number_input(field.label, 0.0, value=None if value is None else float(value), format="%g", **common)
    if field.control == "whole":
        return st.number_input(field.label, 0, value=None if value is None else int(value), step=1, **common)
    if field.control == "switch":
        return st.checkbox(field.label, bool(value), **common)
    if field.control == "lines":
        return st.text_area(field.label, value or "", **common)
    if field.control == "secret":
        return st.text_input(field.label, type="password", autocomplete="off", **common)
    return st.text_input(field.label, value or "", placeholder=reviewer_form.placeholder(field, values), **common)
