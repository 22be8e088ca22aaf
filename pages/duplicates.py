"""The Data page's view of duplicates: doubtful pairs side by side, and links to undo."""

import streamlit as st

from workbench.components import import_forms, import_tables, screen
from workbench.project import Project, queries


def render(project: Project) -> None:
    _doubtful(project)
    _linked(project)
    with st.expander("Link two records yourself"), st.form("link", border=False):
        first, second = (
            column.number_input(label, 1)
            for column, label in zip(st.columns(2), ("Record", "Its duplicate"), strict=True)
        )
        if st.form_submit_button("Link them"):
            with screen.explained():
                project.link(first, second)
                screen.flash(f"Records {first} and {second} are linked.")
                st.rerun()


def _doubtful(project: Project) -> None:
    pairs = project.doubtful_pairs()
    if not pairs:
        screen.notice("No possible duplicates are waiting.", "success")
        return
    first, second, _, reason = pairs[st.session_state.get("pairs_skipped", 0) % len(pairs)]
    st.html(import_forms.same_report(reason, len(pairs)))
    with st.container(horizontal=True):
        for label, rule in (("Same: link them", project.link), ("Different: keep both", project.unlink)):
            if st.button(label, key=f"{label}_{first}_{second}"):
                rule(first, second)
                st.rerun()
        if st.button("Skip"):
            st.session_state["pairs_skipped"] = st.session_state.get("pairs_skipped", 0) + 1
            st.rerun()
    st.html(import_tables.side_by_side(queries.compare(project, [first, second])))


def _linked(project: Project) -> None:
    groups = project.duplicate_groups()
    if not groups:
        return
    st.subheader("Linked records", anchor=False)
    st.write(import_forms.LINKED)
    left, right = st.columns([3, 1])
    if query := left.text_input("Find a group", placeholder="Words of the title, or #12 for record 12").strip():
        found = project.search(query)
        groups = [group for group in groups if group[0] in found]
    if not groups:
        st.write("No group matches.")
        return
    group = groups[right.number_input(f"Group, of {len(groups):,}", 1, len(groups)) - 1][:6]
    with st.container(horizontal=True):
        for record_id in group[1:] if len(group) == 2 else group:
            if st.button(f"Unlink record {record_id}"):
                project.unlink(record_id)
                st.rerun()
    st.html(import_tables.side_by_side(queries.compare(project, group)))
