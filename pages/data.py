"""Data: bring records in, and see what each file gave."""

from dataclasses import asdict

import streamlit as st

from workbench.components import import_forms, import_tables, markup, screen
from workbench.errors import InputError
from workbench.importing import formats, importer
from workbench.importing.importer import Upload
from workbench.importing.source import Source
from workbench.importing.table import Choices
from workbench.pages import controls, duplicates, session
from workbench.project import Project, queries
from workbench.storage.imports import Search
from workbench.wording import plural


def render(project: Project) -> None:
    screen.step("data")
    counts = queries.counts(project)
    if not counts[0]:
        _upload(project)
        with st.expander("Add one record by hand"):
            _by_hand(project)
        return
    st.html(import_tables.totals(counts))
    if waiting := len(project.doubtful_pairs()):
        screen.notice(f"Possible duplicates to check: {plural(waiting, 'pair')}. Choose Duplicates below.", "warning")
    session.link("criteria", "Next: write your criteria")
    views = {"Files": _files, "Duplicates": duplicates.render, "Add by hand": _by_hand, "Earlier decisions": _earlier}
    view = st.segmented_control("View", list(views), default="Files", required=True, label_visibility="collapsed")
    views[view](project)


def _files(project: Project) -> None:
    entries = project.imports()
    st.html(import_tables.listing(entries))
    _upload(project)
    with st.expander("Describe or undo an import"):
        by_id = {entry.id: entry for entry in entries}
        entry = by_id[st.selectbox("Import", list(by_id), format_func=lambda key: f"{key}. {by_id[key].file_name}")]
        typed = controls.plain(import_forms.SEARCH_FIELDS, asdict(entry.search), f"import_{entry.id}")
        with st.container(horizontal=True):
            if st.button("Save the details"):
                with screen.explained():
                    project.describe_import(entry.id, import_forms.search_of(typed))
                    screen.flash("The details are saved.")
                    st.rerun()
            if st.button("Undo this import"):
                project.undo_import(entry.id)
                screen.flash(import_forms.undone(entry))
                st.rerun()


def _upload(project: Project) -> None:
    batch = st.session_state.get("uploads", 0)
    files = st.file_uploader(
        import_tables.ACCEPTED,
        accept_multiple_files=True,
        key=f"upload_{batch}",
    )
    if not files:
        return
    search = import_forms.new_search(project.imports())
    above = st.container()  # the button, which several previews would push out of sight
    uploads: list[Upload | None] = []
    for file in files:
        try:
            sources = formats.expand(Source.from_bytes(file.name, file.getvalue()))
        except InputError as error:
            screen.notice(str(error), "error")
            uploads.append(None)
            continue
        for number, source in enumerate(sources):
            with st.container(border=True):
                uploads.append(_prepare(source, f"{file.file_id}_{number}", search))
    ready = [upload for upload in uploads if upload]
    unready = len(ready) < len(uploads)
    with above.container(horizontal=True, vertical_alignment="center"):
        wanted = st.button(f"Import {plural(len(uploads), 'file')}", type="primary", disabled=unready)
        find = st.checkbox("Look for duplicates", True)
        if unready:
            st.write(import_forms.SOME_UNREADY)
    if wanted:
        with above, screen.explained(), screen.progress_bar() as show:
            entries = project.import_records(ready, keep_duplicates=not find, progress=show)
            screen.flash("\n".join(map(import_tables.outcome, entries)))
            st.session_state["uploads"] = batch + 1
            st.rerun()


def _prepare(source: Source, key: str, search: Search) -> Upload | None:
    """One file's preview, with whatever it leaves for a person to settle."""
    st.html(f"<b>{markup.text(source.name)}</b>")
    seen = import_forms.look(source)
    if seen.sheets:
        sheet = st.selectbox("Which sheet holds the records?", seen.sheets, key=f"sheet_{key}")
        seen = import_forms.look(source, sheet)
    if seen.header:
        left, right = st.columns(2)
        guess, titles, abstracts = seen.choices, list(seen.header), ["", *seen.header]
        first = titles.index(guess.title_column) if guess.title_column else None
        title = left.selectbox("Title column", titles, first, key=f"title_{key}_{guess.sheet}")
        abstract = right.selectbox(
            "Abstract column",
            abstracts,
            abstracts.index(guess.abstract_column or ""),
            format_func=lambda name: name or "There is none",
            key=f"abstract_{key}_{guess.sheet}",
        )
        seen = import_forms.look(source, guess.sheet, title, abstract)
    st.html(seen.html)
    if not seen.ready:
        return None
    with st.expander(import_forms.ABOUT_THE_SEARCH):
        typed = controls.plain(import_forms.SEARCH_FIELDS, asdict(search), f"search_{key}")
    with screen.explained():
        return Upload(source, seen.choices, import_forms.search_of(typed))
    return None


def _by_hand(project: Project) -> None:
    key = f"by_hand_{st.session_state.get('typed', 0)}"
    with st.form(key, border=False):
        st.write(import_forms.BY_HAND)
        blank = {field.key: "" for field in import_forms.RECORD_FIELDS}
        typed = controls.plain(import_forms.RECORD_FIELDS, blank, key)
        if st.form_submit_button("Add the record"):
            with screen.explained():
                entry = project.add_record(**typed)
                screen.flash(import_forms.added(entry))
                st.session_state["typed"] = st.session_state.get("typed", 0) + 1
                st.rerun()


def _earlier(project: Project) -> None:
    st.write(import_forms.EARLIER)
    file = st.file_uploader("A file of such records (or leave this empty to use a column of your data)")
    with screen.explained():
        source = Source.from_bytes(file.name, file.getvalue()) if file else None
        names = importer.preview(formats.expand(source)[0], Choices()).header if source else project.columns()
        hint = "None: every record in the file is a known include" if source else "Choose a column"
        column = st.selectbox("Column with the verdicts", names, None, placeholder=hint)
        by = st.text_input("Whose decisions were they?", "Imported")
        with st.container(horizontal=True):
            bring = st.button("Bring them in", type="primary", disabled=not (source or column))
            take_back = st.button("Undo their latest decisions")
        if bring:
            st.html(import_forms.brought_in(project.import_decisions(source, column=column, by=by)))
        if take_back:
            screen.notice(f"Took back {plural(len(project.undo(by=by)), 'decision')}.")
