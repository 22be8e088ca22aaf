"""Team: who screens, how many people each record needs, and blind mode."""

import streamlit as st

from workbench.components import screen, team_form
from workbench.pages import controls, session
from workbench.project import Project


def render(project: Project) -> None:
    screen.step("team")
    team = project.team
    with st.form("team"):
        typed = controls.plain(team_form.FIELDS, team_form.values(team, project.people()), f"team_{hash(team)}")
        if st.form_submit_button("Save", type="primary"):
            project.set_team(team_form.applied(team, typed))
            screen.flash("The team's settings are saved.")
            st.rerun()
    session.link("adjudicate", "Go to the desk")
