"""A form's fields as Streamlit controls. They write what they hold into the form's values."""

from collections.abc import Iterable, Iterator
from typing import Any
from uuid import uuid4

import streamlit as st

from workbench.components import forms, markup, screen
from workbench.components.forms import Field, Form, Row, Values
from workbench.project import Project


def draw(project: Project, form: Form, prefix: str) -> None:
    _grid(project, form, forms.shown(form.fields, form.values), prefix)
    groups = [group for group in form.groups if any(forms.shown(form.fields, form.values, group))]
    if groups:
        # Keyed, so that they stay open when fields come and go above them.
        with st.expander("More options", key=f"{prefix}_more"):
            places = st.tabs(groups, key=f"{prefix}_tabs") if len(groups) > 1 else [st.container()]
            for group, place in zip(groups, places, strict=True):
                with place:
                    _grid(project, form, forms.shown(form.fields, form.values, group), prefix)


def plain(fields: Iterable[Field], start: Values, prefix: str) -> Values:
    """Fields that belong to no protocol form. Gives what they hold."""
    values = dict(start)
    for field, place in _placed(forms.shown(fields, values)):
        with place:
            values[field.key] = _control(field, values, prefix)
    return values


def _placed(fields: Iterable[Field]) -> Iterator[tuple[Field, Any]]:
    free: list[Any] = []
    whole = st.container()
    for field in fields:
        wide = field.control in ("lines", "rows", "several")
        free = [whole.container()] if wide else free or list(whole.columns(2))
        yield field, free.pop(0)


def _grid(project: Project, form: Form, fields: Iterable[Field], prefix: str) -> None:
    notes = []
    for field, column in _placed(fields):
        with column:
            if field.rows:
                _rows(project, field, form.values, f"{prefix}_{field.key}")
            else:
                form.values[field.key] = _control(field, form.values, prefix)
            notes.append((field.key, st.container()))
    said = form.notes(form.values)
    for key, place in notes:
        if key in said:
            place.html(markup.paragraph(said[key], "rw-quiet"))


def _rows(project: Project, field: Field, values: dict[str, Any], prefix: str) -> None:
    assert field.rows
    kind, rows = field.rows, values[field.key]
    st.html(f"<b>{markup.text(field.label)}</b>" + markup.paragraph(field.help, "rw-quiet"))
    for row in rows:
        _row(field, row, rows, f"{prefix}_{row.setdefault('id', uuid4().hex)}")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        fresh = kind.blank
        if kind.starters:
            starters = kind.starters(values)
            fresh = starters[st.selectbox("Start from ours for", list(starters), key=f"{prefix}_start", width=300)]
        st.button(
            f"Add {kind.one}", key=f"{prefix}_add", icon=":material/add:", on_click=rows.append, args=(dict(fresh),)
        )
        fetch = kind.fetch and st.button(kind.fetch_label, key=f"{prefix}_fetch")
    if fetch and kind.fetch:
        with screen.explained():
            rows.extend(kind.fetch(project, rows))
            st.rerun()


def _row(field: Field, row: Row, rows: list[Row], prefix: str) -> None:
    assert field.rows
    with st.container(border=True, horizontal=True, vertical_alignment="top", key=prefix):
        for part in forms.shown(field.rows.parts, row):
            with st.container(width="stretch" if part.control == "lines" else 190):
                row[part.key] = _control(part, row, prefix)
        if st.button("Remove", key=f"{prefix}_remove", type="tertiary"):
            rows.remove(row)
            st.rerun()


def _control(field: Field, values: dict[str, Any], prefix: str) -> Any:
    value, label = values[field.key], field.label
    common: dict[str, Any] = {"key": f"{prefix}_{field.key}", "help": field.help.replace("$", r"\$") or None}
    if field.control in ("choice", "several"):
        choices = field.choices(values)
        options = list(choices)
        common["format_func"] = lambda option: choices.get(option, option)
        if field.control == "several":
            return st.multiselect(label, options, value, placeholder="None chosen", **common)
        return st.selectbox(label, options, options.index(value) if value in options else 0, **common)
    if field.control in ("number", "whole"):
        # Through the state, because a box that is given a value cannot be cleared.
        sort = float if field.control == "number" else int
        st.session_state.setdefault(common["key"], None if value is None else sort(value))
        if field.control == "number":
            return st.number_input(label, value=None, step=0.1, format="%g", **common)
        return st.number_input(label, value=None, step=1, **common)
    if field.control == "switch":
        return st.checkbox(label, bool(value), **common)
    if field.control == "secret":
        return st.text_input(label, type="password", autocomplete="off", **common)
    if field.control == "lines":
        height = 260 if len(value or "") > 400 else None
        return st.text_area(label, value or "", height, placeholder=field.placeholder(values), **common)
    return st.text_input(label, value or "", placeholder=field.placeholder(values), **common)
