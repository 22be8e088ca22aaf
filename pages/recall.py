"""Stopping and audit: when to stop reading, and what may have been missed."""

import streamlit as st

from workbench.analysis.queues import AUDIT, LIKELY
from workbench.analysis.recall import DEFAULT_DRAWS, SCOPE, RoundRecall
from workbench.components import audit_steps, charts, screen
from workbench.pages import desk, session
from workbench.project import Project, queries
from workbench.wording import plural


def render(project: Project) -> None:
    screen.step("recall")
    if not queries.counts(project)[0]:
        screen.notice("There are no records yet.")
        session.link("data", "Upload records")
        return
    if project.team.blind and not st.checkbox(audit_steps.BLIND):
        return
    rounds = {entry.search_round: entry for entry in project.recall(st.session_state.get("draws", DEFAULT_DRAWS))}
    chosen = st.selectbox("Search round", list(rounds), len(rounds) - 1, width=200) if len(rounds) > 1 else min(rounds)
    left, right = st.columns(2, gap="large")
    with left:
        _stopping(project, rounds[chosen])
    with right, screen.explained():
        _audits(project, rounds[chosen])


def _stopping(project: Project, current: RoundRecall) -> None:
    st.subheader("When to stop", anchor=False)
    test = current.stopping
    screen.notice(test.statement, "success" if test.met else "info")
    if test.in_order:
        st.plotly_chart(charts.yield_curve(test.in_order))
    if not test.met:
        st.caption(audit_steps.CAUTION)
        _to_queue('Read the queue "Most likely first"', LIKELY)
    with st.expander("Change the goal"), st.form("goal", border=False):
        target = st.number_input("Recall, in %", 50.0, 99.9, test.target * 100, 1.0, "%g")
        confidence = st.number_input("Confidence, in %", 50.0, 99.9, test.confidence * 100, 1.0, "%g")
        st.caption(audit_steps.GOAL_IS_KEPT)
        if st.form_submit_button("Save the goal"):
            project.set_recall_goal(round(target / 100, 4), round(confidence / 100, 4))
            st.rerun()


def _to_queue(label: str, queue: str) -> None:
    if st.button(label, icon=":material/arrow_forward:"):
        desk.open_at("abstract", "queue", queue)
        session.go("adjudicate")


def _audits(project: Project, current: RoundRecall) -> None:
    st.subheader("What was missed", anchor=False)
    for audit in current.audits:
        st.html(audit_steps.result(project, audit))
    step = audit_steps.next_step(current)
    if step == "start":
        _start(project, current)
    elif step == "screen":
        _to_queue('Screen the queue "Audit sample"', AUDIT)
    elif step == "extend":
        _extend(project, current)
    elif step == "none":
        st.write(current.plan.obstacle)
    if step in ("report", "none"):
        session.link("full_text", "Next: the full texts")
        session.link("report", "Or go to the report")
    st.caption(SCOPE)


def _extend(project: Project, current: RoundRecall) -> None:
    latest = current.audits[-1]
    st.write(f"You have {plural(current.plan.draws_left, 'planned draw')} left.")
    smallest = latest.sampled + 1
    with st.container(horizontal=True, vertical_alignment="bottom"):
        size = st.number_input("Extend the sample to", smallest, latest.pool, max(smallest, latest.needed), width=220)
        extend = st.button("Extend the sample")
    if extend:
        project.extend_audit(size, search_round=current.search_round)
        st.rerun()
    with st.expander(audit_steps.ANEW):
        _start(project, current)


def _start(project: Project, current: RoundRecall) -> None:
    plan = current.plan
    st.write(audit_steps.WHAT_IT_IS)
    if plan.obstacle:
        screen.notice(plan.obstacle)
        if plan.unread_includes and not project.team.blind:
            _to_queue("Read the panel's includes", "included")
        return
    screen.notice(plan.statement)
    left, right = st.columns(2)
    size = left.number_input("Sample size", 1, plan.pool, max(1, plan.size))
    if not current.audits:
        right.number_input("Draws to plan for", 1, 10, DEFAULT_DRAWS, key="draws", help=audit_steps.DRAWS)
    if st.button("Draw the sample", type="primary"):
        project.start_audit(size, draws=plan.draws, search_round=current.search_round)
        st.rerun()
