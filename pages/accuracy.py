"""Accuracy: the reviewers against labels or people's decisions, and a cut-off as the panel's rule."""

import json
from typing import Any

import streamlit as st

from workbench.analysis.accuracy import labels_text
from workbench.analysis.verdicts import Board, once_a_board
from workbench.components import accuracy, accuracy_steps, layout, markup, screen
from workbench.errors import InputError
from workbench.pages import session, viewer
from workbench.project import Project, queries


def render(project: Project) -> None:
    screen.step("accuracy")
    person = viewer.blind_viewer(project)
    board = queries.board(project)
    if not accuracy_steps.has_run(board):
        screen.notice(accuracy_steps.NOT_RUN)
        session.link("run", "Run the reviewers")
        return
    left, right = st.columns(2)
    sources = accuracy_steps.sources(project.columns())
    guess = list(sources).index(accuracy_steps.likely_source(project.columns()))
    label = left.selectbox("Take the right answers from", list(sources), guess, sources.__getitem__)
    target = right.selectbox(
        "Share of the includes that a cut-off must keep", accuracy_steps.TARGETS, 2, "{:.0%}".format
    )
    try:
        result = _evaluated(board, project, label or None, target, person)
    except InputError as error:
        screen.notice(f"That column cannot serve as labels. {error}", "warning")
    else:
        _report(project, result)
    # Outside the report, so that a cut-off can be removed whatever became of its labels.
    if (applied := project.protocol.priority_cutoff) is not None:
        st.write(f"The panel's rule is now a cut-off of {applied:g}.")
        if st.button("Remove the cut-off"):
            _set_cutoff(project, None)


@once_a_board
def _evaluated(board: Board, project: Project, label: str | None, target: float, person: str | None) -> dict[str, Any]:
    return project.evaluate(label, target_recall=target, viewer=person)


def _report(project: Project, result: dict[str, Any]) -> None:
    st.html(markup.paragraph(labels_text(result)))
    if not result["labelled"]:
        screen.notice(accuracy_steps.NO_LABELS)
        session.link("adjudicate", "Decide some records")
        return
    if result["warnings"]:
        screen.notice("\n".join(warning["message"] for warning in result["warnings"]), "warning")
    st.html(accuracy.headline(result))
    st.html(accuracy.figures(result))
    raters = accuracy.raters(result)

    st.subheader("Includes that were missed", anchor=False)
    chosen = st.selectbox("Missed by", range(len(raters)), format_func=lambda place: raters[place]["name"], width=320)
    st.html(layout.scrolling(accuracy.missed(raters[chosen])))
    if result["pairs"]:
        st.subheader("Do the reviewers miss the same studies?", anchor=False)
        st.html(accuracy.shared_misses(result))
    if any(row["roc"] for row in raters):
        st.subheader("Do the includes come first?", anchor=False)
        left, right = st.columns(2)
        left.plotly_chart(accuracy.recall_chart(result))
        right.plotly_chart(accuracy.roc_chart(result))
        st.html(accuracy.ranking(result))
    screen.download("Download these figures", "accuracy.json", lambda path: path.write_text(json.dumps(result)))
    _cutoffs(project, result)


def _cutoffs(project: Project, result: dict[str, Any]) -> None:
    st.subheader("A cut-off instead of the vote", anchor=False)
    st.write(accuracy_steps.CUTOFF)
    st.html(accuracy.cutoffs(result))
    cutoff = result["cutoff"]
    if cutoff["threshold"] is None:
        return
    st.write(accuracy_steps.OPTIMISTIC)
    with st.container(horizontal=True):
        for name, cut in (("recommended", cutoff["recommended"]), ("highest", cutoff)):
            if cut and st.button(
                f"Apply the {name} cut-off",
                type="secondary" if cut is cutoff else "primary",
                disabled=cut["threshold"] == result["applied_cutoff"],
            ):
                _set_cutoff(project, cut["threshold"])


def _set_cutoff(project: Project, cutoff: float | None) -> None:
    with screen.explained():
        project.set_cutoff(cutoff)
        screen.flash(accuracy_steps.cutoff_set(cutoff))
        st.rerun()
