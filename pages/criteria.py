"""Criteria and reviewers: the protocol, in forms."""

from contextlib import suppress
from functools import partial

import streamlit as st

from workbench.components import consent, markup, protocol_edits, reviewer_form, screen, stage_forms, summaries
from workbench.components.forms import Form
from workbench.errors import ProtocolError
from workbench.pages import editor, roles, rounds, session
from workbench.pages.consent import pending
from workbench.project import Project
from workbench.protocol import Protocol, Reviewer


def render(project: Project) -> None:
    screen.heading("Criteria and reviewers", "Say what belongs in the review, and who should read the records.")
    protocol = project.protocol
    with st.container():
        pending(project)
    if editor.is_open(project):
        editor.render(project)
        return
    saved = _criteria(project, protocol)
    _reviewers(project, protocol)
    rounds.render(project, protocol)
    if stage_forms.gated(protocol):
        gates = partial(stage_forms.gates_form, protocol)
        editor.entry(project, "gates", "Gates", stage_forms.describe_gates(protocol), gates, None)
    later = partial(stage_forms.full_text_form, protocol)
    editor.entry(project, "full_text", "Full-text stage", stage_forms.describe_full_text(protocol), later, None)
    if any(reviewer.is_llm for reviewer in protocol.panel) or protocol.roles:
        roles.render(project, protocol)
    _file(project, protocol)
    if saved and (protocol.criteria.include or protocol.reviewers):
        session.link("run", "Next: run the reviewers")


def _criteria(project: Project, protocol: Protocol) -> bool:
    """Whether what is typed has been saved. A draft outlives a visit to the reviewer form or another page."""
    st.subheader("Criteria", anchor=False)
    basis, draft = st.session_state.get("criteria_draft", (None, None))
    start = draft if basis == protocol.criteria else protocol.criteria
    left, right = st.columns(2)
    key = hash(protocol.criteria)
    include = left.text_area(
        "Inclusion criteria, one a line (a record must meet all)",
        protocol_edits.numbered_lines(start.include),
        height=140,
        key=f"include_{key}",
        placeholder="Participants are adults after a stroke\nIt is a randomised trial",
    )
    exclude = right.text_area(
        "Exclusion criteria, one a line (a record must meet none)",
        protocol_edits.numbered_lines(start.exclude),
        height=140,
        key=f"exclude_{key}",
        placeholder="It is a protocol without results",
    )
    typed = protocol_edits.criteria_of(include, exclude, protocol.criteria)
    st.session_state["criteria_draft"] = (protocol.criteria, typed)
    saved = typed == protocol.criteria
    with st.container(horizontal=True, vertical_alignment="center"):
        save = st.button("Save criteria", type="secondary" if saved and typed.include else "primary")
        st.write("" if saved else "**Not saved yet.**")
    if save:
        with screen.explained():
            project.set_protocol(protocol.replace(criteria=typed))
            del st.session_state["criteria_draft"]
            screen.flash("The criteria are saved.")
            with suppress(ProtocolError):  # the Run page says why there is no estimate
                for entry in project.estimate() if project.progress() else ():
                    if entry.out_of_date:
                        screen.flash(f"{entry} Going back to the earlier criteria costs nothing.", "warning")
            st.rerun()
    return saved


def _reviewers(project: Project, protocol: Protocol) -> None:
    st.subheader("Reviewers", anchor=False)
    if any(reviewer.is_embedded for reviewer in protocol.panel):
        default = "" if protocol.reviewers else " The first reviewer of abstracts that you add takes their place."
        screen.notice(summaries.EMBEDDED_NOTE + default)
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
    earlier = {when: entry for when, entry in project.earlier_protocols() if entry != protocol}
    when = st.selectbox("Protocols that were run before", list(earlier), None) if earlier else None
    if when:
        rows = [(entry.label, entry.text) for entry in earlier[when].criteria.numbered()]
        rows += [(entry.name, summaries.describe(entry)) for entry in earlier[when].panel]
        st.html(markup.table(("Part", "As it was"), rows))
        if _adopt(project, earlier[when], "Go back to this protocol"):
            screen.flash("That protocol is current again, with its reviews.")
            st.rerun()


def _file(project: Project, protocol: Protocol) -> None:
    with st.expander("Save, load or go back to a protocol"):
        _earlier(project, protocol)
        screen.download("Download protocol.toml", "protocol.toml", protocol.to_toml)
        upload = st.file_uploader("Load a protocol (TOML)", key=f"protocol_{st.session_state.get('protocols', 0)}")
        if not upload:
            return
        with screen.explained():
            loaded = Protocol.parse_toml(upload.getvalue(), upload.name)
            rows = [(entry.name, summaries.describe(entry), entry.api_key_env or "") for entry in loaded.panel]
            st.html(markup.table(("Reviewer", "Records will be sent to", "With the key in"), rows))
            if _adopt(project, loaded, "Use this protocol", primary=True):
                st.session_state["protocols"] = st.session_state.get("protocols", 0) + 1
                screen.flash("The protocol is loaded.")
                st.rerun()
