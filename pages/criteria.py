"""Criteria and reviewers: the protocol, in forms."""

from functools import partial

import streamlit as st

from workbench.components import (
    consent,
    protocol_edits,
    protocol_files,
    reviewer_form,
    screen,
    stage_forms,
    summaries,
)
from workbench.components.forms import Form
from workbench.pages import editor, roles, rounds, session
from workbench.pages.consent import pending
from workbench.project import Project
from workbench.protocol import Protocol, Reviewer


def render(project: Project) -> None:
    screen.step("criteria", messages=False)
    protocol = project.protocol
    with st.container():
        pending(project)
    if editor.is_open(project):
        editor.render(project)
        return
    _criteria(project, protocol)
    screen.flashed()  # not above Save, which would move from under the click as a message goes
    _reviewers(project, protocol)
    # Most reviews need none of this. Once there are several rounds, it is part of the picture.
    with st.expander(
        "More settings: rounds, gates and the full-text stage", len(protocol.rounds) > 1, key="more_settings"
    ):
        rounds.render(project, protocol)
        if stage_forms.gated(protocol):
            gates = partial(stage_forms.gates_form, protocol)
            editor.entry(project, "gates", "Gates", stage_forms.describe_gates(protocol), gates, None)
        later = partial(stage_forms.full_text_form, protocol)
        editor.entry(project, "full_text", "Full-text stage", stage_forms.describe_full_text(protocol), later, None)
    if any(reviewer.is_llm for reviewer in protocol.panel) or protocol.roles:
        roles.render(project, protocol)
    _file(project, protocol)


def _criteria(project: Project, protocol: Protocol) -> None:
    """A draft outlives a visit to the reviewer form or another page."""
    st.subheader("Criteria", anchor=False)
    basis, draft = st.session_state.get("criteria_draft", (None, None))
    start = draft if basis == protocol.criteria else protocol.criteria
    left, right = st.columns(2)
    key = hash(protocol.criteria)
    include = left.text_area(
        protocol_files.INCLUDE,
        protocol_edits.numbered_lines(start.include),
        height=140,
        key=f"include_{key}",
        placeholder=protocol_files.INCLUDE_EXAMPLE,
    )
    exclude = right.text_area(
        protocol_files.EXCLUDE,
        protocol_edits.numbered_lines(start.exclude),
        height=140,
        key=f"exclude_{key}",
        placeholder=protocol_files.EXCLUDE_EXAMPLE,
    )
    typed = protocol_edits.criteria_of(include, exclude, protocol.criteria)
    st.session_state["criteria_draft"] = (protocol.criteria, typed)
    saved = typed == protocol.criteria
    with st.container(horizontal=True, vertical_alignment="center"):
        # Always one colour: a change replaces the button, and loses the click that also ends the typing.
        save = st.button("Save criteria", type="primary")
        if not saved:
            st.write("**Not saved yet.**")
        elif protocol.criteria.include or protocol.reviewers:
            session.link("run", "Next: run the reviewers")
    if save:
        with screen.explained():
            project.set_protocol(protocol.replace(criteria=typed))
            del st.session_state["criteria_draft"]
            screen.flash("The criteria are saved.")
            for warning in protocol_files.out_of_date(project):
                screen.flash(warning, "warning")
            st.rerun()


def _reviewers(project: Project, protocol: Protocol) -> None:
    st.subheader("Reviewers", anchor=False)
    if note := protocol_files.embedded_note(protocol):
        screen.notice(note)
    for declared, resolved in zip(protocol.declared, protocol.panel, strict=True):
        editor.entry(
            project,
            f"reviewer_{declared.name}",
            declared.name,
            summaries.describe(resolved),
            partial(_form, project, declared),
            partial(protocol_edits.without_reviewer, protocol, declared.name),
        )
    if st.button("Add a reviewer", icon=":material/add:"):
        editor.start(project, _form(project, None))


def _form(project: Project, original: Reviewer | None) -> Form:
    return reviewer_form.form(project.protocol, project.columns(), original)


def _adopt(project: Project, protocol: Protocol, label: str, primary: bool = False) -> bool:
    """Offer to make a protocol the current one, once what it asks for is agreed to. Says whether it now is."""
    asked = project.permissions(protocol)
    agreed = False
    if asked:
        st.html(consent.requests(asked))
        agreed = st.checkbox(consent.AGREE, key=f"{label}_{hash(tuple(asked))}")
    allowed = agreed or not asked
    if st.button(label, type="primary" if primary else "secondary", disabled=not allowed) and allowed:
        with screen.explained():
            project.set_protocol(protocol, trust=agreed)
            return True
    return False


def _earlier(project: Project, protocol: Protocol) -> None:
    earlier = protocol_files.earlier(project, protocol)
    when = st.selectbox("Protocols that were run before", list(earlier), None) if earlier else None
    if when:
        st.html(protocol_files.as_it_was(earlier[when]))
        if _adopt(project, earlier[when], "Go back to this protocol"):
            screen.flash("That protocol is current again, with its reviews.")
            st.rerun()


def _file(project: Project, protocol: Protocol) -> None:
    with st.expander(protocol_files.TITLE):
        _earlier(project, protocol)
        screen.download("Download protocol.toml", "protocol.toml", protocol.to_toml)
        upload = st.file_uploader("Load a protocol (TOML)", key=f"protocol_{st.session_state.get('protocols', 0)}")
        if not upload:
            return
        with screen.explained():
            loaded = Protocol.parse_toml(upload.getvalue(), upload.name)
            st.html(protocol_files.destinations(loaded))
            if _adopt(project, loaded, "Use this protocol", primary=True):
                st.session_state["protocols"] = st.session_state.get("protocols", 0) + 1
                screen.flash("The protocol is loaded.")
                st.rerun()
