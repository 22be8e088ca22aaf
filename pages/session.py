"""What a browser tab remembers: its project, its user's name, and where to go next."""

from functools import lru_cache
from pathlib import Path
from typing import NoReturn

import streamlit as st

from workbench import library
from workbench.components import markup
from workbench.errors import InputError
from workbench.pages import access
from workbench.project import Project

LAUNCHED: list[Path] = []  # the project named on the command line, if one was
_KEPT_ON_SWITCH = ("pages", "name")


def available() -> dict[str, Path]:
    """The projects that a tab may open, by name. A URL can name no other file."""
    found = {path.stem: path for path in LAUNCHED}
    for path in library.projects():
        if path not in LAUNCHED:
            found[path.name if path.stem in found else path.stem] = path
    return {name: path for name, path in found.items() if access.role(path)}


@lru_cache(maxsize=3)
def opened(path: Path) -> Project:
    """One object for all tabs, so that they share what has been derived."""
    return Project(path)


def _remembered(key: str) -> str:
    """A value kept in the address too, so that it outlives a reload."""
    value = str(st.session_state.setdefault(key, st.query_params.get(key, "")))
    if value and st.query_params.get(key) != value:
        st.query_params[key] = value
    return value


def _path() -> Path | None:
    return available().get(_remembered("project")) or next(filter(access.role, LAUNCHED), None)


def may_open(page: str) -> bool:
    return not access.required() or access.may_open(page, _path())


def require(page: str, project: Project) -> None:
    """For callbacks, fragments and dialogs, which run without passing the check on their page."""
    if not access.may_open(page, project.path):
        raise InputError("You no longer have access to this. Reload the page, or ask the project's owner.")


def project() -> Project | None:
    path = _path()
    return opened(path) if path else None


def switch_to(path: Path, page: str) -> NoReturn:
    if not access.role(path):
        raise InputError("That project has its own list of people, and you are not on it. Ask its owner to add you.")
    opened(path)  # a damaged file is refused before it becomes the tab's project
    for key in list(st.session_state):
        if key not in _KEPT_ON_SWITCH:
            del st.session_state[key]
    st.session_state["project"] = next(name for name, known in available().items() if known == path)
    go(page)


def name() -> str:
    return access.address() if access.required() else _remembered("name")


def set_name(value: str) -> None:
    st.session_state["name"] = " ".join(value.split())


def go(page: str) -> NoReturn:
    instead = "adjudicate" if _path() else "home"
    st.switch_page(st.session_state["pages"][page if may_open(page) else instead])


def link(page: str, label: str) -> None:
    if may_open(page):
        st.page_link(st.session_state["pages"][page], label=f"**{label}**", icon=":material/arrow_forward:")


def sidebar() -> None:
    name()
    if path := _path():
        st.sidebar.html(f'<p class="rw-quiet">Project</p><p><b>{markup.text(path.stem)}</b></p>')
    access.sidebar(path)
