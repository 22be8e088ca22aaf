"""Criteria and reviewers: the protocol, in forms."""

import streamlit as st

from workbench.components import markup, reviewer_form, screen, summaries
from workbench.pages import reviewer_editor, session
from workbench.project import Project
from workbench.protocol import Gates, Protocol
from workbench.protocol.protocol import LOWEST_QUOTE_THRESHOLD
from workbench.reviewing.evidence import GATES


def render(project: Project) -> None:
    screen.heading("Criteria and reviewers", "Say what belongs in the review, and who should read the records.")
    protocol = project.protocol
    if "editing" in st.session_state:
        reviewer_editor.render(project, protocol)
        return
    saved = _criteria(project, protocol)
    _reviewers(project, protocol)
    if any(reviewer.is_llm and reviewer.evidence for reviewer in protocol.panel):
        _gates(project, protocol)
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
        reviewer_form.numbered_lines(start.include),
        height=140,
        key=f"include_{key}",
        placeholder="Participants are adults after a stroke\nIt is a randomised trial",
    )
    exclude = right.text_area(
        "Exclusion criteria, one a line (a record must meet none)",
        reviewer_form.numbered_lines(start.exclude),
        height=140,
        key=f"exclude_{key}",
        placeholder="It is a protocol without results",
    )
    typed = reviewer_form.criteria_of(include, exclude, protocol.criteria)
    st.session_state["criteria_draft"] = (protocol.criteria, typed)
    saved = typed == protocol.criteria
    with st.container(horizontal=True, vertical_alignment="center"):
        save = st.button("Save criteria", type="secondary" if saved and typed.include else "primary")
        st.write("" if saved else "**Not saved yet.**")
    if save:
        project.set_protocol(protocol.replace(criteria=typed))
        del st.session_state["criteria_draft"]
        screen.flash("The criteria are saved.")
        for entry in project.estimate() if project.progress() else ():
            if entry.out_of_date:
                screen.flash(f"{entry} Going back to the earlier criteria costs nothing.", "warning")
        st.rerun()
    return saved


def _reviewers(project: Project, protocol: Protocol) -> None:
    st.subheader("Reviewers", anchor=False)
    if any(reviewer.is_embedded for reviewer in protocol.panel):
        default = "" if protocol.reviewers else " The first reviewer that you add takes their place."
        screen.notice(summaries.EMBEDDED_NOTE + default)
    for reviewer in protocol.panel:
        label, edit, remove = st.columns([6, 1, 1], vertical_alignment="center")
        label.html(f"<b>{markup.text(reviewer.name)}</b>" + markup.paragraph(summaries.describe(reviewer), "rw-quiet"))
        if edit.button("Edit", key=f"edit_{reviewer.name}", width="stretch"):
            reviewer_editor.start(reviewer.name)
        if remove.button("Remove", key=f"remove_{reviewer.name}", width="stretch"):
            project.set_protocol(reviewer_form.without_reviewer(protocol, reviewer.name))
            st.rerun()
    if st.button("Add a reviewer", icon=":material/add:"):
        reviewer_editor.start(None)
    current = reviewer_form.tie_breaker(protocol)
    if reviewer_form.offers_tie_breaker(protocol):
        names = [None, *(reviewer.name for reviewer in protocol.panel)]
        chosen = st.selectbox(
            "Tie-breaker: reads only the records that the others disagree on, and sees their answers",
            names,
            names.index(current),
            format_func=lambda name: name or "None: disagreements go to a person",
        )
        if chosen != current:
            project.set_protocol(reviewer_form.with_tie_breaker(protocol, chosen))
            st.rerun()
    elif len(protocol.reviewers) == 2 and len(protocol.rounds) < 2:
        st.caption("Disagreements go to a person. Add a third reviewer if you want a tie-breaker.")


def _gates(project: Project, protocol: Protocol) -> None:
    with st.expander("Gates: when a model's verdict goes to a person"), st.form("gates", border=False):
        st.write("A reviewer's verdict becomes unsure in each case that is ticked. Changing these asks no model again.")
        ticked = {name: st.checkbox(label, getattr(protocol.gates, name)) for name, label in GATES.items()}
        label = "How closely a quote must match the record (1 is exact)"
        threshold = st.slider(label, LOWEST_QUOTE_THRESHOLD, 1.0, protocol.gates.quote_threshold, 0.05)
        if st.form_submit_button("Save gates"):
            project.set_protocol(protocol.replace(gates=Gates(**ticked, quote_threshold=threshold)))
            screen.flash("The gates are saved.")
            st.rerun()


def _earlier(project: Project, protocol: Protocol) -> None:
    earlier = {when: entry for when, entry in project.earlier_protocols() if entry != protocol}
    when = st.selectbox("Protocols that were run before", list(earlier), None) if earlier else None
    if when:
        rows = [(entry.label, entry.text) for entry in earlier[when].criteria.numbered()]
        rows += [(entry.name, summaries.describe(entry)) for entry in earlier[when].panel]
        st.html(markup.table(("Part", "As it was"), rows))
        if st.button("Go back to this protocol"):
            project.set_protocol(earlier[when])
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
            if st.button("Use this protocol", type="primary"):
                project.set_protocol(loaded)
                st.session_state["protocols"] = st.session_state.get("protocols", 0) + 1
                screen.flash("The protocol is loaded.")
                st.rerun()
