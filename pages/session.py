"""What a browser tab remembers: its project, its user's name, and where to go next."""

from functools import lru_cache
from pathlib import Path
from typing import NoReturn

import streamlit as st

from workbench import library
from workbench.components import markup, screen
from workbench.errors import InputError
from workbench.pages import access
from workbench.project import Project
from workbench.storage import deleting, drives

LAUNCHED: list[Path] = []  # the project named on the command line, if one was
_KEPT_ON_SWITCH = ("pages", "name")


def _launched() -> list[Path]:
    return [path for path in LAUNCHED if path.exists()]


def available() -> dict[str, Path]:
    """The projects that a tab may open, by name. A URL can name no other file."""
    found = {path.stem: path for path in _launched()}
    for path in library.projects():
        if path not in LAUNCHED:
            found[path.name if path.stem in found else path.stem] = path
    return {name: path for name, path in found.items() if access.role(path)}


def opened(path: Path) -> Project:
    """One object for all tabs, so that they share what has been derived."""
    try:
        return _opened(path, path.stat().st_ino)
    except FileNotFoundError:
        raise InputError(f'The project "{path.stem}" has been moved or deleted. Choose another on Home.') from None


@lru_cache(maxsize=3)
def _opened(path: Path, inode: int) -> Project:
    """By inode too, so that another file that is moved into the project's place is read afresh."""
    return Project(path)


def delete(path: Path) -> None:
    if access.role(path) != "owner":
        raise InputError("Only the project's owners can delete it.")
    was_open = path == _path()
    deleting.delete(path)
    _opened.cache_clear()
    if was_open:
        _forget_project()
        st.query_params.pop("project", None)


def _forget_project() -> None:
    for key in list(st.session_state):
        if key not in _KEPT_ON_SWITCH:
            del st.session_state[key]


def _remembered(key: str) -> str:
    """A value kept in the address too, so that it outlives a reload."""
    value = str(st.session_state.setdefault(key, st.query_params.get(key, "")))
    if value and st.query_params.get(key) != value:
        st.query_params[key] = value
    return value


def _path() -> Path | None:
    return available().get(_remembered("project")) or next(filter(access.role, _launched()), None)


def may_open(page: str) -> bool:
    return not access.required() or access.may_open(page, _path())


def require(page: str, project: Project) -> None:
    """For callbacks, fragments and dialogs, which run without passing the check on their page."""
    if not access.may_open(page, project.path):
        raise InputError("You no longer have access to this. Reload the page, or ask the project's owner.")


def project() -> Project | None:
    path = _path()
    return opened(path) if path else None


def switch_to(path: Path, page: str, message: str = "") -> NoReturn:
    if not access.role(path):
        raise InputError("That project has its own list of people, and you are not on it. Ask its owner to add you.")
    opened(path)  # a damaged file is refused before it becomes the tab's project
    _forget_project()
    if message:
        screen.flash(message)
    st.session_state["project"] = next(name for name, known in available().items() if known == path)
    go(page)


def name() -> str:
    return access.address() if access.required() else _remembered("name")


def set_name(value: str) -> None:
    st.session_state["name"] = " ".join(value.split())


def _forget_name() -> None:
    set_name("")
    st.query_params.pop("name", None)


def go(page: str) -> NoReturn:
    instead = "adjudicate" if _path() else "home"
    st.switch_page(st.session_state["pages"][page if may_open(page) else instead])


def link(page: str, label: str) -> None:
    if may_open(page):
        st.page_link(st.session_state["pages"][page], label=f"**{label}**", icon=":material/arrow_forward:")


def sidebar() -> None:
    name()
    if path := _path():
        st.sidebar.html(f"Project: <b>{markup.text(path.stem)}</b>")
        if access.role(path) == "owner" and (place := drives.risk(path.resolve().parent)):
            warning = f"This project is {place}, which can damage it. The Backup page says how to move it."
            st.sidebar.html(markup.notice(warning, "warning"))
    if name() and not access.required():
        with st.sidebar.container(horizontal=True, vertical_alignment="center"):
            st.html(f'<div class="rw-text">Deciding as {markup.text(name())}</div>', width="content")
            st.button("Change", type="tertiary", on_click=_forget_name, help="Let someone else take over this tab.")
    access.sidebar(path)
