"""Full text: retrieve and attach the texts, assess them at the desk, and group the reports of one study."""

import streamlit as st

from workbench.components import full_text_lists, markup, screen
from workbench.pages import desk, documents, session, viewer
from workbench.project import Project, queries

_GET, _ASSESS, _DOCUMENTS, _STUDIES = _PARTS = ("Get the texts", "Assess", "Documents of a record", "Studies")


def render(project: Project) -> None:
    board = queries.board(project, stage="full_text")
    if not board.states or not session.name():
        screen.step("full_text")
        if board.states:
            viewer.ask_name("to sign your decisions")
        else:
            screen.notice(full_text_lists.NOTHING_SOUGHT)
            session.link(
                *(("adjudicate", "Decide records") if queries.counts(project)[0] else ("data", "Upload records"))
            )
        return
    standing = full_text_lists.standing(project, board)
    st.session_state.setdefault("full_text_part", _ASSESS if standing.readable else _GET)
    part = st.segmented_control("View", _PARTS, key="full_text_part", required=True, label_visibility="collapsed")
    screen.flashed()
    if part == _ASSESS:
        desk.show(desk.sit(project, "full_text"), "full_text")
        with st.sidebar:
            session.link("report", "Next: the report")
        return
    sought = full_text_lists.labels(project, board.states)
    if part == _DOCUMENTS:
        documents.of_record(project, full_text_lists.with_documents(project, sought))
    elif part == _STUDIES:
        _studies(project, sought)
    else:
        st.html(standing.facts())
        if standing.readable:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.button("Next: assess the texts", type="primary", on_click=_assess)
                if any(not vote.review for state in board.states.values() for vote in state.panel.votes):
                    session.link("run", "Or first let the reviewers read them")
        documents.many(project, sought)
        if unreadable := full_text_lists.unreadable(board):
            st.html(unreadable)
        _retrieve(project, standing, sought)


def _assess() -> None:
    st.session_state["full_text_part"] = _ASSESS
    desk.open_at("full_text", "queue", "assess")


def _retrieve(project: Project, standing: full_text_lists.Standing, sought: dict[int, str]) -> None:
    st.subheader("Texts to retrieve", anchor=False)
    st.html(full_text_lists.to_retrieve(standing.missing))
    if standing.missing:
        with st.container(horizontal=True):
            screen.download("Download the list (CSV)", "to-retrieve.csv", project.export_to_retrieve)
            screen.download("Download for a reference manager (RIS)", "to-retrieve.ris", project.export_to_retrieve)
    st.subheader("Set a report aside", anchor=False)
    states = full_text_lists.STATES
    with (
        st.form("aside", border=False, clear_on_submit=True),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        missing_first = list(dict.fromkeys([*(record.id for record in standing.missing), *sought]))
        record_id = documents.choose(
            "Report to set aside", {key: sought[key] for key in missing_first if key in sought}
        )
        state = st.selectbox("Why", list(states), format_func=states.__getitem__, width=230)
        note = st.text_input("Note", placeholder="Wrote to the authors", width=220)
        mark = st.form_submit_button("Set aside")
    with screen.explained():
        if mark:
            project.set_retrieval(full_text_lists.chosen(record_id), state, by=session.name(), note=note)
            st.rerun()
        for key, marked in standing.marked.items():
            if _line(markup.paragraph(f"{states[marked]}: {sought[key]}"), "Undo", f"unmark_{key}"):
                project.set_retrieval(key, None, by=session.name())
                st.rerun()


def _line(html: str, action: str, key: str) -> bool:
    label, button = st.columns([6, 1], vertical_alignment="center")
    label.html(html)
    return button.button(action, key=key, width="stretch")


def _studies(project: Project, sought: dict[int, str]) -> None:
    st.write(full_text_lists.GROUPING)
    with st.form("group", border=False, clear_on_submit=True):
        chosen = st.multiselect(
            "Reports of one study", list(sought), format_func=sought.__getitem__, placeholder="Choose two or more"
        )
        group = st.form_submit_button("Group as one study", type="primary")
    with screen.explained():
        if group:
            project.group_reports(chosen, by=session.name())
    studies = project.studies()
    if not studies:
        screen.notice("No reports are grouped, so each counts as a study of its own.")
    for ids in studies:
        with st.container(border=True), screen.explained():
            for key, label in full_text_lists.labels(project, ids).items():
                if _line(markup.paragraph(label), "Ungroup", f"ungroup_{key}"):
                    project.ungroup_report(key, by=session.name())
                    st.rerun()
