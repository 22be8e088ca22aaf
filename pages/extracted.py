"""The Results page's view of extracted data, where a person corrects it."""

import streamlit as st

from workbench.analysis import extraction
from workbench.analysis.extraction import Extracted
from workbench.analysis.verdicts import Board
from workbench.components import extracted_table, screen
from workbench.components.extracted_table import PAGE
from workbench.pages import session, viewer
from workbench.project import Project, queries
from workbench.protocol import Reviewer
from workbench.wording import plural


def render(project: Project, board: Board, person: str | None) -> None:
    found = extraction.extractors(board.panel)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Reviewer", list(found), width=220) if len(found) > 1 else next(iter(found))
        query = st.text_input("Search", placeholder="Words, a DOI, or #12 for record 12", width=320)
        unverified = st.checkbox(extracted_table.ONLY_UNVERIFIED)
        screen.download(
            "Download as CSV", "extracted.csv", lambda path: project.export_extraction(path, name, viewer=person)
        )
    ids = queries.extracted_ids(project, board, name, unverified)
    if query.strip():
        ids = sorted(project.search(query).intersection(ids))
    if not ids:
        st.write("No record matches." if query.strip() else extracted_table.nothing(unverified))
        return
    pages = -(-len(ids) // PAGE)
    st.write(f"{plural(len(ids), 'record')}. You can correct a value below the table.")
    table = st.container()
    page = st.number_input(f"Page, of {pages}", 1, pages, width=160) if pages > 1 else 1
    rows = queries.extracted(project, board, name, ids[(page - 1) * PAGE : page * PAGE])
    table.html(extracted_table.render(project, found[name], rows))
    st.subheader("Correct a value", anchor=False)
    if session.name():
        _correct(project, found[name], {row.record_id: row for row in rows})
    else:
        viewer.ask_name("to sign your corrections")


def _correct(project: Project, reviewer: Reviewer, rows: dict[int, Extracted]) -> None:
    with st.container(horizontal=True):
        record_id = st.selectbox("Record to correct", list(rows), width=160)
        field = st.selectbox("Field", list(reviewer.fields), width=280)
    st.html(extracted_table.guidance(project, reviewer, rows[record_id], field))
    options = extracted_table.choices(reviewer.fields[field])
    # The key changes with the subject, so that a value typed for one record never lands on another.
    key = f"correction {reviewer.name}/{record_id}/{field}/{st.session_state.get('corrections_saved', 0)}"
    with st.form(key, width=620):
        value: object
        if options and reviewer.fields[field].type == "list":
            value = st.multiselect("Right value", options, key=f"{key} values")
        elif options:
            value = st.selectbox("Right value", options, index=None, key=f"{key} choice") or ""
        else:
            value = st.text_input("Right value", key=f"{key} text")
        absent = st.checkbox(extracted_table.NOT_STATED, key=f"{key} absent")
        note = st.text_input("Note (optional)", key=f"{key} note")
        with st.container(horizontal=True):
            save = st.form_submit_button("Save the correction", type="primary")
            corrected = (rows[record_id].values[field].check or "").startswith("corrected")
            withdraw = st.form_submit_button("Go back to the model's value", disabled=not corrected)
    if save or withdraw:
        with screen.explained():
            signed = {"by": session.name(), "reviewer": reviewer.name, "note": note}
            if save:
                project.correct(record_id, field, None if absent else value, **signed)
            else:
                project.withdraw_correction(record_id, field, **signed)
            st.session_state["corrections_saved"] = st.session_state.get("corrections_saved", 0) + 1
            screen.flash(f"Record {record_id}: {field} is {'corrected' if save else 'no longer corrected'}.")
            st.rerun()
    st.html(extracted_table.history(project, record_id, reviewer.name))
