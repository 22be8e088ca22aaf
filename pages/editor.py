"""The form that is open on the Criteria page: a reviewer, a round or a role."""

from collections.abc import Callable
from typing import NoReturn
from uuid import uuid4

import streamlit as st

from workbench.components import markup, screen, summaries
from workbench.components.forms import Form
from workbench.pages import controls, session
from workbench.project import Project, queries
from workbench.protocol import Protocol


def start(project: Project, form: Form) -> NoReturn:
    st.session_state["editing"] = (project.path, form, uuid4().hex)
    st.rerun()


def is_open(project: Project) -> bool:
    return bool(st.session_state.get("editing", [None])[0] == project.path)


def _close() -> NoReturn:
    del st.session_state["editing"]
    st.rerun()


def entry(
    project: Project,
    key: str,
    title: str,
    summary: str,
    form: Callable[[], Form],
    without: Callable[[], Protocol] | None,
) -> None:
    """One line of a list, with its Edit and Remove."""
    label, edit, remove = st.columns([6, 1, 1], vertical_alignment="center")
    label.html(f"<b>{markup.text(title)}</b>" + markup.paragraph(summary, "rw-quiet"))
    if edit.button("Edit", key=f"edit_{key}", width="stretch"):
        start(project, form())
    if without and remove.button("Remove", key=f"remove_{key}", width="stretch"):
        with screen.explained():
            project.set_protocol(without())
            st.rerun()


def render(project: Project) -> None:
    _, form, prefix = st.session_state["editing"]
    st.subheader(form.title, anchor=False)
    controls.draw(project, form, prefix)
    preview = ask = False
    with st.container(horizontal=True, vertical_alignment="bottom"):
        save = st.button(f"Save {form.noun}", type="primary")
        if st.button("Cancel"):
            _close()
        if form.triable(form.values):
            first = next(iter(queries.board(project).states), None)
            hint = None if first else "Import records first."
            preview = st.button("Preview the prompt", disabled=not first, help=hint)
            ask = st.button("Try on one record", disabled=not first, help=hint)
            record_id = st.number_input("Record number", 1, value=first or 1, width=140)
    with screen.explained():
        if save:
            screen.flash(form.save(project, form.values))
            _close()
        if preview:
            _show_prompt(summaries.conversation(project.preview(form.reviewer(project, form.values), record_id)))
        if ask:
            reviewer = form.reviewer(project, form.values)
            with st.spinner("Asking the model"):
                tried = project.try_reviewer(reviewer, record_id, viewer=session.name())
            _show_trial(summaries.trial(tried))


@st.dialog("What the model would be sent", width="large")
def _show_prompt(content: str) -> None:
    st.html(content)


@st.dialog("One record, tried", width="large")
def _show_trial(content: str) -> None:
    st.html(content)
