"""Run: start, watch, stop and resume. The run belongs to the server, so closing the tab does not touch it."""

import streamlit as st

from workbench.analysis.verdicts import Tally
from workbench.components import protocol_files, screen, summaries, workload
from workbench.pages import consent, session
from workbench.project import Project, queries
from workbench.protocol import Protocol


def render(project: Project) -> None:
    screen.step("run")
    protocol, progress = project.protocol, project.progress()
    if not queries.counts(project)[0]:
        screen.notice("There are no records to review yet.")
        session.link("data", "Upload records")
    elif protocol_files.lacks_criteria(protocol):
        screen.notice("The reviewers need criteria first.")
        session.link("criteria", "Write your criteria")
    elif progress and progress.running:
        _live(project)
    elif not consent.pending(project):
        stages = workload.boards(project)
        counts = workload.count(stages)
        left = counts.reviews["pending"] + counts.reviews["failed"]
        if progress and not (left and progress.state == "done"):
            st.html(summaries.progress(progress))
        with st.container(horizontal=True):
            if counts.reviews["done"]:
                session.link("results", "Next: see the results")
            if len(stages) > 1:
                session.link("full_text", "Attach and assess the full texts")
        if counts.failures:
            st.subheader("Failures", anchor=False)
            st.write("These records are marked unsure. Running again retries them.")
            st.html(summaries.failures(counts))
        _start(project, protocol, counts)


@st.fragment(run_every=1)
def _live(project: Project) -> None:
    progress = project.progress()
    if not progress or not progress.running:
        st.rerun()
    st.progress(min(1.0, (progress.done + progress.failed) / max(1, progress.total)))
    st.html(summaries.progress(progress))
    st.write("You can close this tab and come back.")
    if st.button("Stop"):
        session.require("run", project)  # a fragment runs without the page's own check
        project.stop()
    if progress.failed:
        st.html(summaries.failures(workload.count(workload.boards(project))))


def _start(project: Project, protocol: Protocol, counts: Tally) -> None:
    left = counts.reviews["pending"] + counts.reviews["failed"]
    embedded = any(reviewer.is_embedded for reviewer in protocol.panel)
    if not left and not embedded:
        st.write("Every review is done. There is nothing to run.")
        return
    st.html(summaries.reviewers(protocol.panel))
    paid = [reviewer for reviewer in protocol.panel if reviewer.is_llm]
    if paid:
        with st.expander("API keys"):
            st.write("A key typed here stays in memory until the app is closed. Blank uses the environment's.")
            for number, reviewer in enumerate(paid):
                st.text(f"For {reviewer.name}" + (" (one is in memory)" if queries.has_key(project, reviewer) else ""))
                key = st.text_input("API key", type="password", key=f"key_{number}", label_visibility="collapsed")
                project.remember_key(reviewer, key)
    budget = None
    if paid and left:
        with screen.explained(), st.spinner("Estimating the cost"):
            st.html(summaries.estimates(project.estimate()))
        hint = "A hard cap: the run stops before a call that could pass it."
        budget = st.number_input(
            "Budget for this run, in US dollars", 0.0, value=None, placeholder="No cap", help=hint, width=320
        )
    label = summaries.start_label(project.progress(), left)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        start, pilot = st.button(label, type="primary" if left else "secondary"), None
        if paid and left:
            asked = st.button("Pilot first", help="Reviews a few random records and sharpens the estimate. They count.")
            size = st.number_input("Records in the pilot", 1, value=20, width=160)
            pilot = size if asked else None
    if start or pilot:
        with screen.explained(), st.spinner("Starting"):
            project.start(budget=budget, pilot=pilot)
            st.rerun()
