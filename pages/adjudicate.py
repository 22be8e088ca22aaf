"""Adjudicate: a person decides, one record at a time."""

import streamlit as st

from workbench.analysis import queues
from workbench.components import record_card, screen
from workbench.pages import session
from workbench.project import Project


def render(project: Project) -> None:
    name = session.name()
    if not name:
        screen.heading("Adjudicate", "Read records and decide them. Your decision beats any model's.")
        with st.form("who"):
            typed = st.text_input("Your name, to sign your decisions")
            if st.form_submit_button("Start", type="primary"):
                session.set_name(typed)
                st.rerun()
        return
    queue = st.selectbox("Queue", list(queues.QUEUES), format_func=lambda key: queues.QUEUES[key].label)
    waiting = [state for state in queues.ordered(project.board(), queue) if not state.people.decided_by(name)]
    if st.button("Undo"):
        project.undo(by=name)
        st.rerun()
    if not waiting:
        screen.notice("Nothing is left in this queue.", "success")
        session.link("report", "Next: export the results")
        return
    record_id = waiting[0].id
    note = st.text_input("Note", key=f"note_{record_id}")
    with st.container(horizontal=True):
        for verdict in ("include", "exclude", "unsure"):
            if st.button(verdict.capitalize(), key=f"{verdict}_{record_id}"):
                project.decide(record_id, verdict, by=name, note=note)
                st.rerun()
    st.html(record_card.render(project.dossier(record_id)))
