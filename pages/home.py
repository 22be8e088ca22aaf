"""Home: open a project, make one, or try the sample."""

from datetime import datetime
from pathlib import Path

import streamlit as st

from workbench import library
from workbench.components import markup, screen
from workbench.errors import WorkbenchError
from workbench.pages import access, backup, session
from workbench.storage import drives


def render() -> None:
    screen.heading(
        "Review Workbench",
        "Screen titles and abstracts for a systematic review. Models give their view, and you have the last word.",
    )
    owner = access.role(None) == "owner"
    if owner:
        _start()
    with st.container():  # so that a message in the list does not move, and so close, the expander below
        _projects()
    if owner:
        with st.expander("Restore a backup"):
            _restore()
        st.html(markup.paragraph(f"Each project is one file. New ones go in {library.folder()}", "rw-quiet"))
        if place := drives.risk(library.folder()):
            screen.notice(f"Your projects are kept {place}, which can damage them. {backup.HOME_CURE}", "warning")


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
        label, action = st.columns([3, 1], vertical_alignment="center")
        actions = action.container(horizontal=True)
        changed = datetime.fromtimestamp(library.changed(path)).strftime("%d %b %Y, %H:%M")
        label.html(f"<b>{markup.text(name)}</b>" + markup.paragraph(f"Last changed {changed}", "rw-quiet"))
        wanted = actions.button("Open", key=f"open_{name}")
        if access.role(path) == "owner" and actions.button("Delete", key=f"delete_{name}", type="tertiary"):
            _confirm_deletion(name, path)
        if wanted:
            try:
                session.switch_to(path, _first_page(path))
            except WorkbenchError as error:
                screen.notice(access.explain(error), "error")


@st.dialog("Delete this project?")
def _confirm_deletion(name: str, path: Path) -> None:
    st.html(f"<b>{markup.text(name)}</b>")
    st.write(
        "Its records, documents, the models' answers and everyone's decisions will be deleted. **This cannot be "
        "undone.** If you may need them again, open the project and make a backup first."
    )
    with st.container(horizontal=True):
        if st.button("Keep it", type="primary"):
            st.rerun()
        confirmed = st.button("Delete for good")
    if confirmed:
        try:
            session.delete(path)
        except WorkbenchError as error:
            screen.notice(access.explain(error), "error")
        else:
            screen.flash(f'"{name}" is deleted.')
            st.rerun()


def _restore() -> None:
    upload = st.file_uploader("A backup becomes a new project. None of your projects is changed.")
    if not upload:
        return
    with st.form("restore", border=False):
        name = st.text_input("Name of the restored project", Path(upload.name).stem, key=f"name_{upload.file_id}")
        if st.form_submit_button("Restore", type="primary"):
            with screen.explained():
                with st.spinner("Checking and restoring the backup"):
                    path = library.restore(upload, upload.name, name)
                session.switch_to(path, _first_page(path), f'The backup is restored as "{path.stem}".')


def _first_page(path: Path) -> str:
    if access.role(path) != "owner":
        return "adjudicate"
    return "results" if session.opened(path).progress() else "data"
