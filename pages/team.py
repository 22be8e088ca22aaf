"""Team: who screens, how many people each record needs, and blind mode."""

import streamlit as st

from workbench.components import screen
from workbench.pages import session
from workbench.project import Project


def render(project: Project) -> None:
    screen.heading("Team", "Several people can screen at once. Each decision is signed with its author's name.")
    team = project.team
    people = list(dict.fromkeys([*project.people(), *team.adjudicators, *team.removed]))
    with st.form("team", width=720):
        blind = st.checkbox("Blind mode: hide what the models and other people said until one has decided", team.blind)
        needed = st.number_input("How many people must decide each record", 1, 10, team.people_per_record)
        full_text = {
            "full_text_people": st.number_input(
                "How many people must decide each full text", 1, 10, team.full_text_people
            ),
            "full_text_blind": st.checkbox(
                "Blind full texts: hide other people's decisions until one has decided",
                team.full_text_blind,
                help="The models' advice stays visible, unless blind mode is on too.",
            ),
        }
        adjudicators = st.multiselect(
            "Who settles conflicts", people, team.adjudicators, placeholder="Anyone", accept_new_options=True
        )
        hint = "Their decisions still count. Records that they did not reach go to the others."
        removed = st.multiselect("People who have left", people, team.removed, placeholder="Nobody", help=hint)
        keywords = st.text_input(
            "Words to highlight, separated by commas", ", ".join(team.keywords), placeholder="random*, stroke"
        )
        if st.form_submit_button("Save", type="primary"):
            changes = {"adjudicators": adjudicators, "removed": removed, "keywords": keywords.split(",")}
            project.set_team(team.replace(blind=blind, people_per_record=needed, **changes, **full_text))
            screen.flash("The team's settings are saved.")
            st.rerun()
    session.link("adjudicate", "Go to the desk")
