"""Adjudicate: the desk, where a person decides one record at a time."""

import streamlit as st

from workbench.components import screen
from workbench.pages import desk, session, viewer
from workbench.project import Project


def render(project: Project) -> None:
    name = session.name()
    if not project.counts()[0] or not name:
        screen.heading("Adjudicate", "Read records and decide them. Your decision beats any model's.")
        if project.counts()[0]:
            viewer.ask_name("to sign your decisions")
        else:
            screen.notice("There are no records to decide yet.")
            session.link("data", "Upload records")
        return
    sitting = desk.sit(project, "abstract")
    if record_id := st.session_state.pop("open_record", None):
        sitting.handle(sitting.view() | {"action": "search", "value": f"#{record_id}"})
    with st.sidebar:
        session.link("recall", "Can I stop yet?")
    desk.show(sitting, "adjudicate")
