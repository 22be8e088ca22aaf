"""Stopping and audit: when to stop reading, and what may have been missed."""

import streamlit as st

from workbench.analysis.audits import Audit
from workbench.analysis.recall import DEFAULT_DRAWS, SCOPE, RoundRecall
from workbench.analysis.stopping import ASSUMPTION
from workbench.components import charts, markup, screen
from workbench.pages import session
from workbench.project import Project
from workbench.wording import plural


def render(project: Project) -> None:
    screen.heading("Stopping and audit", "Find out when you can stop reading, and how many studies may be missing.")
    if not project.counts()[0]:
        screen.notice("There are no records yet.")
        session.link("data", "Upload records")
        return
    if project.team.blind and not st.checkbox("Blind mode is on. Show the whole team's counts to me anyway"):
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
        st.caption(f"{ASSUMPTION} It is cautious: on a review of a thousand records it often asks for most of them.")
        session.link("adjudicate", 'Read the queue "Most likely first"')
    with st.expander("Change the goal"), st.form("goal", border=False):
        target = st.number_input("Recall, in %", 50.0, 99.9, test.target * 100, 1.0, "%g")
        confidence = st.number_input("Confidence, in %", 50.0, 99.9, test.confidence * 100, 1.0, "%g")
        st.caption("An audit keeps the goal that its search round's first audit was started with.")
        if st.form_submit_button("Save the goal"):
            project.set_recall_goal(round(target / 100, 4), round(confidence / 100, 4))
            st.rerun()


def _audits(project: Project, current: RoundRecall) -> None:
    st.subheader("What was missed", anchor=False)
    for audit in current.audits:
        _result(project, audit)
    latest = current.audits[-1] if current.audits else None
    if not latest or latest.void:
        _start(project, current)
    elif not latest.finished:
        session.link("adjudicate", 'Screen the queue "Audit sample"')
    elif (latest.bound or 0) >= latest.stored.target or latest.sampled == latest.pool:
        session.link("report", "Next: the report")
    elif current.plan.draws_left:
        st.write(f"You have {plural(current.plan.draws_left, 'planned draw')} left.")
        smallest = latest.sampled + 1
        size = st.number_input("Extend the sample to", smallest, latest.pool, max(smallest, latest.needed), width=220)
        if st.button("Extend the sample"):
            project.extend_audit(size, search_round=current.search_round)
            st.rerun()
        with st.expander("Or change your approach, and draw anew"):
            _start(project, current)
    else:
        st.write(current.plan.obstacle)
    st.caption(SCOPE)


def _result(project: Project, audit: Audit) -> None:
    shown = audit.bound is not None and audit.bound >= audit.stored.target
    screen.notice(audit.statement, "success" if shown else "warning" if audit.finished or audit.void else "info")
    if audit.rescued:
        records = project.records(record_id for record_id, _ in audit.rescued)
        rows = [(str(record.id), record.title, why) for record, (_, why) in zip(records, audit.rescued, strict=True)]
        with st.container(height=240 if len(rows) > 3 else "content", border=False):
            st.html(markup.table(("Record", "Rescued study", "What lost it"), rows))


def _start(project: Project, current: RoundRecall) -> None:
    plan = current.plan
    st.write("In an audit you screen a random sample of the unread records, blind. Every audit started is reported.")
    if plan.obstacle:
        screen.notice(plan.obstacle)
        return
    screen.notice(plan.statement)
    left, right = st.columns(2)
    size = left.number_input("Sample size", 1, plan.pool, max(1, plan.size))
    if not current.audits:
        hint = "Each extension or new draw uses one. More draws need larger samples. This cannot be changed later."
        right.number_input("Draws to plan for", 1, 10, DEFAULT_DRAWS, key="draws", help=hint)
    if st.button("Draw the sample", type="primary"):
        project.start_audit(size, draws=plan.draws, search_round=current.search_round)
        st.rerun()
