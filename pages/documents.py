"""Attaching documents, to one record or many at once, and looking after them."""

from functools import partial
from itertools import islice
from typing import Any, NoReturn

import streamlit as st

from workbench.components import full_text_lists, markup, screen
from workbench.components.intake import AT_ONCE, Intake
from workbench.pages import session
from workbench.project import Project
from workbench.storage.documents import Document


def choose(label: str, records: dict[int, str], index: int | None = None, **options: Any) -> int | None:
    hint = "Choose, or type part of a title"
    chosen: int | None = st.selectbox(label, list(records), index, records.__getitem__, placeholder=hint, **options)
    return chosen


def _uploaded(label: str) -> list[tuple[str, bytes]]:
    """Files are given once: the box is then replaced by an empty one."""
    files = st.file_uploader(label, accept_multiple_files=True, key=f"{label}_{st.session_state.get('uploads', 0)}")
    if not files or not st.button("Attach these files", type="primary"):
        return []
    st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1
    return [(file.name, file.getvalue()) for file in files]


def _done(message: str, tone: markup.Tone = "success") -> NoReturn:
    screen.flash(message, tone)
    st.rerun()


def many(project: Project, sought: dict[int, str]) -> None:
    st.subheader("Attach files", anchor=False)
    intake: Intake = st.session_state.setdefault(f"intake_{project.path}", Intake(project))
    if files := _uploaded(full_text_lists.MATCHING):
        with screen.explained():
            with screen.progress_bar() as progress:
                outcome = intake.take(files, progress)
            _done(*outcome)
    if intake.waiting:
        st.write(f"**Which record is each of these?** {len(intake.waiting):,} not attached yet.")
    for number, match in list(islice(intake.waiting.items(), AT_ONCE)):
        with st.container(border=True), screen.explained():
            st.html(intake.describe(number))
            with st.container(horizontal=True, vertical_alignment="bottom"):
                first = 0 if match.record_id else None
                record_id = choose("It belongs to", intake.choices(number, sought), first, key=f"match_{number}")
                attach = st.button("Attach to this record", key=f"confirm_{number}")
                leave = st.button("Leave it out", key=f"leave_{number}")
            if attach:
                _done(*intake.attach(number, record_id))
            if leave:
                del intake.waiting[number]
                st.rerun()


def of_record(project: Project, sought: dict[int, str]) -> None:
    record_id = full_text_lists.chosen(choose("Record", sought, 0, key="documents_of"))
    attached = project.documents(record_id)
    if not attached:
        screen.notice("This record has no document yet.")
    for document in attached:
        with st.container(border=True), screen.explained():
            _document(project, document)
    if files := _uploaded("Attach files to this record"):
        with screen.explained():
            with screen.progress_bar() as progress:
                added = project.attach(record_id, files, progress=progress)
            _done(*full_text_lists.attached(added))


def _document(project: Project, document: Document) -> None:
    st.html(full_text_lists.document(document))
    key = document.id
    with st.container(horizontal=True, vertical_alignment="bottom"):
        date = st.text_input("Its date", document.date, key=f"date_{key}", placeholder="2024-03-31", width=220)
        save = st.button("Save the date", key=f"dated_{key}")
        content = partial(project.document_file, key)
        st.download_button("Download", content, document.name, key=f"download_{key}", on_click="ignore")
        remove = False
        if session.may_open("data"):  # as with records, removing is for owners
            with st.popover("Remove"):
                remove = st.button("Yes, remove this document", key=f"detach_{key}")
    if save:
        project.describe_document(key, date=date.strip())
        _done("The date is saved.")
    if remove:
        project.detach(key)
        _done(f"Removed {document.name}.")
