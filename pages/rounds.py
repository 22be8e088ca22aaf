"""The rounds of the panel, on the Criteria page."""

from functools import partial

import streamlit as st

from workbench.components import panel_flow, protocol_edits, round_forms
from workbench.pages import editor
from workbench.project import Project, queries
from workbench.protocol import Protocol


def render(project: Project, protocol: Protocol) -> None:
    if not round_forms.arrangeable(protocol):
        return
    protocol = protocol_edits.spelled_out(protocol)
    st.subheader("Rounds", anchor=False)
    several = len(protocol.schedule) > 1
    for round_ in protocol.schedule:
        editor.entry(
            project,
            f"round_{round_.name}",
            f"Round {round_.name}",
            round_forms.describe(round_),
            partial(round_forms.round_form, protocol, round_),
            partial(protocol_edits.without_round, protocol, round_.name) if several else None,
        )
    rule = partial(round_forms.rule_form, protocol)
    editor.entry(project, "rule", "Verdict rule", round_forms.describe_rule(protocol), rule, None)
    with st.container(horizontal=True):
        if st.button("Choose a preset", help="A tie-breaker, a chain, a debate, a moderator, or a cheap model first."):
            editor.start(project, round_forms.preset_form(protocol))
        if st.button("Add a round", icon=":material/add:"):
            editor.start(project, round_forms.round_form(protocol, None))
    if several:
        st.html(panel_flow.render(queries.board(project)))
