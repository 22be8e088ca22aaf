"""Home: open a project, make one, or try the sample."""

from datetime import datetime
from pathlib import Path

import streamlit as st

from workbench import library
from workbench.components import markup, screen
from workbench.errors import WorkbenchError
from workbench.pages import access, session


def render() -> None:
    screen.heading(
        "Review Workbench",
        "Screen titles and abstracts for a systematic review. Models give their view, and you have the last word.",
    )
    owner = access.role(None) == "owner"
    if owner:
        _start()
    _projects()
    if owner:
        st.html(markup.paragraph(f"Each project is one file. New ones go in {library.folder()}", "rw-quiet"))


def _start() -> None:
    sample, new = st.columns(2, border=True)
    with sample:
        st.subheader("New here?", anchor=False)
        st.write(
            "The sample is 120 invented, model-labelled records with criteria already written. It needs no API key."
        )
        if st.button("Open the sample", type="primary"):
            with screen.explained(), st.spinner("Preparing the sample"):
                session.switch_to(library.sample(), "run")
    with new, st.form("new_project", border=False):
        st.subheader("Start your own review", anchor=False)
        name = st.text_input("Name of the review", placeholder="Exercise after stroke")
        if st.form_submit_button("Create project"):
            with screen.explained():
                session.switch_to(library.create(name), "data")


def _projects() -> None:
    st.subheader("Your projects", anchor=False)
    known = session.available()
    if not known:
        st.write("None yet.")
    for name, path in known.items():
        label, action = st.columns([4, 1], vertical_alignment="center")
        changed = datetime.fromtimestamp(path.stat().st_mtime).strftime("%d %b %Y, %H:%M")
        label.html(f"<b>{markup.text(name)}</b>" + markup.paragraph(f"Last changed {changed}", "rw-quiet"))
        if action.button("Open", key=f"open_{name}"):
            try:
                session.switch_to(path, _first_page(path))
            except WorkbenchError as error:
                screen.notice(access.explain(error), "error")


def _first_page(path: Path) -> str:
    if access.role(path) != "owner":
        return "adjudicate"
    return "results" if session.opened(path).progress() else "data"
