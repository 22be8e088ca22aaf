"""Accuracy: the reviewers against labels or people's decisions, and a cut-off as the panel's rule."""

import json
import re
from typing import Any

import streamlit as st

from workbench.analysis.accuracy import labels_text
from workbench.analysis.verdicts import Board, once_a_board
from workbench.components import accuracy, markup, screen
from workbench.errors import InputError
from workbench.pages import session, viewer
from workbench.project import Project

_TARGETS = (0.8, 0.9, 0.95, 0.98, 0.99)
_LIKE_A_LABEL = re.compile(r"label|includ|gold|truth", re.IGNORECASE)


def render(project: Project) -> None:
    screen.heading("Reviewer accuracy", "How many of the right studies the reviewers keep, and which ones they miss.")
    person = viewer.blind_viewer(project)
    board = project.board()
    if not any(vote.review for state in board.states.values() for vote in state.panel.votes):
        screen.notice("The reviewers have not screened any record yet, so there is nothing to judge.")
        session.link("run", "Run the reviewers")
        return
    left, right = st.columns(2)
    names = project.columns()
    guess = next((place for place, name in enumerate(names, 1) if _LIKE_A_LABEL.search(name)), 0)
    label = left.selectbox(
        "Take the right answers from",
        ["", *names],
        guess,
        format_func=lambda name: f"The column {name}" if name else "People's decisions",
    )
    target = right.selectbox("Share of the includes that a cut-off must keep", _TARGETS, 2, "{:.0%}".format)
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
        screen.notice(
            "There is nothing to compare the reviewers with yet. Decide some records yourself, best picked at "
            "random, or choose a column that holds the right answers."
        )
        session.link("adjudicate", "Decide some records")
        return
    for warning in result["warnings"]:
        screen.notice(warning["message"], "warning")
    st.html(accuracy.headline(result))
    st.html(accuracy.figures(result))
    raters = accuracy.raters(result)

    st.subheader("Includes that were missed", anchor=False)
    chosen = st.selectbox("Missed by", range(len(raters)), format_func=lambda place: raters[place]["name"], width=320)
    with st.container(height=280 if len(raters[chosen]["missed"]) > 6 else "content"):
        st.html(accuracy.missed(raters[chosen]))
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
    st.write(
        "Each record has a priority from 0 to 1, the average of its reviewers' ratings. With a cut-off, the panel "
        "excludes the records below it and includes the rest. Records that have no abstract, failed, were flagged "
        "or were set to unsure by a gate are never excluded this way, and people's decisions always stand."
    )
    st.html(accuracy.cutoffs(result))
    cutoff = result["cutoff"]
    if cutoff["threshold"] is None:
        return
    st.write("Once you apply one, the panel's figures on these same labels are optimistic. You can remove it again.")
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
        screen.flash("The panel decides by its vote again." if cutoff is None else "The cut-off is applied.")
        st.rerun()
