"""Who is looking: decisions are signed, and blind mode hides things from a person."""

import streamlit as st

from workbench.components import screen, summaries
from workbench.pages import session
from workbench.project import Project


def ask_name(purpose: str) -> None:
    with st.form("who", width=480):
        typed = st.text_input(f"Your name, {purpose}")
        if st.form_submit_button("Start", type="primary"):
            session.set_name(typed)
            st.rerun()


def blind_viewer(project: Project) -> str | None:
    """In blind mode, the person whose own records a page may show. The page stops until they are known."""
    if not project.team.blind:
        return None
    if not session.name():
        screen.notice("Blind mode is on, so each person sees only the records that they have decided.")
        ask_name("to see your records")
        st.stop()
    screen.notice(summaries.BLIND_NOTE)
    return session.name()
