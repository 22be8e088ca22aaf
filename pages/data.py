"""Data: bring records in, and see what each file gave."""

import datetime

import streamlit as st

from workbench.components import import_tables, markup, screen
from workbench.errors import InputError
from workbench.importing import formats, importer
from workbench.importing.importer import Upload
from workbench.importing.source import Source
from workbench.importing.table import Choices, SheetNeeded
from workbench.pages import duplicates, session
from workbench.project import Project
from workbench.storage.imports import KINDS, Search
from workbench.wording import plural

_KIND_LABELS = {"database": "A database", "register": "A trial register", "other": "Another method"}


def render(project: Project) -> None:
    screen.heading("Data", "Upload the records from your searches, as the databases gave them. Every field is kept.")
    counts = project.counts()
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
        search = _search_fields(entry.search, f"import_{entry.id}")
        with st.container(horizontal=True):
            if st.button("Save the details"):
                project.describe_import(entry.id, search)
                screen.flash("The details are saved.")
                st.rerun()
            if st.button("Undo this import"):
                project.undo_import(entry.id)
                screen.flash(f"{entry.file_name} is undone. Import it again to get back its reviews and decisions.")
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
    latest = max((entry.search.round for entry in project.imports()), default=1)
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
                uploads.append(_prepare(source, f"{file.file_id}_{number}", latest))
    ready = [upload for upload in uploads if upload]
    if len(ready) < len(uploads):
        st.write("Correct or remove the files with a problem. Then all are imported together.")
    find = st.checkbox("Look for duplicates", True)
    if st.button(f"Import {plural(len(uploads), 'file')}", type="primary", disabled=len(ready) < len(uploads)):
        with screen.explained(), screen.progress_bar() as show:
            entries = project.import_records(ready, keep_duplicates=not find, progress=show)
            for entry in entries:
                screen.flash(import_tables.outcome(entry))
            st.session_state["uploads"] = batch + 1
            st.rerun()


def _prepare(source: Source, key: str, search_round: int) -> Upload | None:
    """One file's preview, with whatever it leaves for a person to settle."""
    st.html(f"<b>{markup.text(source.name)}</b>")
    sheet = None
    try:
        try:
            seen = importer.preview(source, Choices())
        except SheetNeeded as needed:
            sheet = st.selectbox("Which sheet holds the records?", needed.sheets, key=f"sheet_{key}")
            seen = importer.preview(source, Choices(sheet=sheet))
    except InputError as error:
        screen.notice(str(error), "error")
        return None
    choices = Choices(sheet=sheet)
    if seen.header:
        left, right = st.columns(2)
        titles, abstracts = seen.header, ["", *seen.header]
        guess = titles.index(seen.mapping["title"]) if "title" in seen.mapping else None
        title = left.selectbox("Title column", titles, guess, key=f"title_{key}_{sheet}")
        abstract = right.selectbox(
            "Abstract column",
            abstracts,
            abstracts.index(seen.mapping.get("abstract", "")),
            format_func=lambda name: name or "There is none",
            key=f"abstract_{key}_{sheet}",
        )
        if title is None:
            screen.notice("We could not tell which column holds the titles. Choose it above.", "warning")
            return None
        choices = Choices(title, abstract, sheet)
        seen = importer.preview(source, choices)
    if seen.problem:
        screen.notice(seen.problem, "error")
        return None
    st.html(
        markup.paragraph(f"Read as {seen.format}. The first records:", "rw-quiet") + import_tables.preview(seen.records)
    )
    with st.expander("About this search (optional, for the journal)"):
        return Upload(source, choices, _search_fields(Search(round=search_round), key))


def _search_fields(search: Search, key: str) -> Search:
    one, two, three = st.columns(3)
    source = one.text_input("Source", search.source, placeholder="MEDLINE", key=f"source_{key}")
    platform = two.text_input("Platform", search.platform, placeholder="Ovid", key=f"platform_{key}")
    kind = three.selectbox(
        "Kind", KINDS, KINDS.index(search.kind), format_func=_KIND_LABELS.__getitem__, key=f"kind_{key}"
    )
    saved = datetime.date.fromisoformat(search.date) if search.date else None
    date = one.date_input("Date of the search", saved, format="YYYY-MM-DD", key=f"date_{key}")
    round_ = two.number_input("Search round (2 for the first update)", 1, value=search.round, key=f"round_{key}")
    strategy = st.text_area("Search strategy", search.strategy, key=f"strategy_{key}")
    return Search(source, round_, platform, date.isoformat() if date else "", strategy, kind)


def _by_hand(project: Project) -> None:
    with st.form(f"by_hand_{st.session_state.get('typed', 0)}", border=False):
        st.write("For a record found another way, such as in a reference list.")
        title, abstract = st.text_input("Title"), st.text_area("Abstract")
        labels = {"authors": "Authors, separated by ;", "year": "Year", "journal": "Journal", "doi": "DOI"}
        rest = {name: column.text_input(labels[name]) for name, column in zip(labels, st.columns(4), strict=True)}
        if st.form_submit_button("Add the record"):
            with screen.explained():
                entry = project.add_record(title, abstract, **rest)
                screen.flash(
                    "The record is added." if entry.added > entry.duplicates else "The project has it already."
                )
                st.session_state["typed"] = st.session_state.get("typed", 0) + 1
                st.rerun()


def _earlier(project: Project) -> None:
    st.write("Bring in decisions made elsewhere, or studies that you know belong. They are marked as imported.")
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
            brought = project.import_decisions(source, column=column, by=by)
            screen.notice(f"Brought in {plural(brought.decisions, 'decision')}.", "success")
            if brought.not_found:
                screen.notice(
                    "These match no single record. If they belong, your search may have missed them.", "warning"
                )
                st.html(markup.table(("Not found",), [(title,) for title in brought.not_found[:200]]))
        if take_back:
            screen.notice(f"Took back {plural(len(project.undo(by=by)), 'decision')}.")
