"""Who is signed in, and what they may open. Without a sign-in file, everyone is an owner."""

import logging
from pathlib import Path

import streamlit as st

from workbench.components import markup, screen
from workbench.errors import InputError, StorageError, WorkbenchError
from workbench.pages import sign_in_file
from workbench.pages.sign_in_file import Role, SignIn

FILE: list[Path] = []  # the sign-in file named on the command line, if one was
# Any other page is for owners, so a new page is closed until it is added here.
_SCREENERS_PAGES = ("results", "adjudicate", "full_text", "report")


def required() -> bool:
    return bool(FILE)


def _settings() -> SignIn:
    """Read on every use, so that an edit counts at once. A broken file lets nobody in."""
    try:
        return sign_in_file.read(FILE[0])
    except InputError as error:
        logging.getLogger("workbench").error("%s", error)
        raise InputError(
            "The sign-in settings cannot be read, so nobody can enter. Saved work is safe. "
            "Tell the person who runs this app: the cause is in the window where they started it."
        ) from None


def _claimed() -> str:
    email = st.user.get("email") if st.user.get("is_logged_in") else None
    return sign_in_file.tidy(email) if isinstance(email, str) else ""


def address() -> str:
    """The signed-in address, unless the provider doubts it. Some providers say nothing, and some say it as text."""
    return _claimed() if str(st.user.get("email_verified", True)).lower() == "true" else ""


def role(project: Path | None) -> Role | None:
    """The viewer's part in a project, or by the general lists if none is given."""
    return _settings().role(address(), project.stem if project else None) if required() else "owner"


def may_open(page: str, project: Path | None) -> bool:
    if page == "home":
        return True
    if page in _SCREENERS_PAGES:
        return project is None or role(project) is not None
    return role(project) == "owner"


def admitted() -> bool:
    try:
        return not required() or _settings().knows(address())
    except InputError:
        return False  # the door says why


def explain(error: WorkbenchError) -> str:
    """An error's text for this viewer. Storage errors name files on the server, which only its owners may see."""
    try:
        hidden = isinstance(error, StorageError) and role(None) != "owner"
    except InputError:
        hidden = True
    if hidden:
        return "The project cannot be read or saved just now. Try again, and tell the person who runs this app."
    return str(error)


def door() -> None:
    """All that is shown to someone who is not admitted."""
    with st.container(width=640):
        st.header("Review Workbench", anchor=False)
        try:
            _settings()
        except InputError as error:
            screen.notice(str(error), "error")
            return
        if not st.user.get("is_logged_in"):
            st.write("Sign in with the e-mail address that the owner of your review put on the list.")
            st.button("Sign in", type="primary", on_click=st.login)
            return
        if not _claimed():
            reason = "Your account did not give an e-mail address. Sign out, and use an account that has one."
        elif not address():
            reason = f"{_claimed()} is not verified. Verify it with your account's provider, then sign in again."
        else:
            reason = (
                f"{address()} is not on the list of people who may enter. "
                "Ask the owner of your review to add it, or sign out and use another account."
            )
        screen.notice(reason, "warning")
        st.button("Sign out", on_click=st.logout)


@st.fragment(run_every=2)
def _watch(project: Path | None, shown_as: Role | None) -> None:
    """A page that only redraws its fragments is never dispatched again, so a change of role must force that."""
    try:
        unchanged = _settings().knows(address()) and role(project) == shown_as
    except InputError:
        unchanged = False
    if not unchanged:
        st.rerun()


def sidebar(project: Path | None) -> None:
    if required():
        st.sidebar.html(f'<p class="rw-quiet">Signed in as</p>{markup.paragraph(address())}')
        st.sidebar.button("Sign out", on_click=st.logout)
        with st.sidebar:
            _watch(project, role(project))
