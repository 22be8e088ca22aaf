"""Adjudicate: the desk, where a person decides one record at a time."""

import streamlit as st

from workbench.components import screen
from workbench.pages import desk, session, viewer
from workbench.project import Project, queries


def render(project: Project) -> None:
    name = session.name()
    if not queries.counts(project)[0] or not name:
        screen.step("adjudicate")
        if queries.counts(project)[0]:
            viewer.ask_name("to sign your decisions")
        else:
            screen.notice("There are no records to decide yet.")
            session.link("data", "Upload records")
        return
    sitting = desk.sit(project, "abstract")
    with st.sidebar:
        session.link("recall", "Can I stop yet?")
        session.link("full_text", "Next: the full texts")
    desk.show(sitting, "adjudicate")
