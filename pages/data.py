"""Data: bring records in."""

import streamlit as st

from workbench.components import markup, screen
from workbench.importing import importer
from workbench.importing.source import Source
from workbench.importing.table import Choices
from workbench.pages import session
from workbench.project import Project


def render(project: Project) -> None:
    screen.heading("Data", "Upload the records from your search. Every column is kept.")
    total, _, no_abstract = project.counts()
    if total:
        st.html(markup.facts({"Records": total, "Without an abstract": no_abstract}))
        session.link("criteria", "Next: write your criteria")
    upload = st.file_uploader("A CSV or XLSX file", key=f"upload_{st.session_state.get('uploads', 0)}")
    if upload:
        with screen.explained():
            _preview(project, Source.from_bytes(upload.name, upload.getvalue()))


def _preview(project: Project, source: Source) -> None:
    guessed = importer.preview(source, Choices())
    header = guessed.header
    title = st.selectbox("Title column", header, header.index(guessed.mapping.get("title", header[0])))
    options = ["", *header]
    abstract = st.selectbox("Abstract column", options, options.index(guessed.mapping.get("abstract", "")))
    seen = importer.preview(source, Choices(title, abstract))
    st.html(markup.table(("Title", "Abstract"), [(r.title, markup.shorten(r.abstract, 200)) for r in seen.records]))
    if st.button("Import", type="primary"):
        with screen.progress_bar() as show:
            [entry] = project.import_records(source, title_column=title, abstract_column=abstract, progress=show)
        screen.flash(f"Imported {entry.added:,} records.")
        st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1
        st.rerun()
