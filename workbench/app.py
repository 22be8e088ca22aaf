"""The Streamlit app: its pages, and the launcher that serves them."""

import logging
import socket
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import streamlit as st
from starlette.middleware import Middleware
from starlette.types import ASGIApp, Receive, Scope, Send

from workbench import library
from workbench.components import markup, screen
from workbench.components.steps import STEPS
from workbench.errors import InputError, WorkbenchError
from workbench.pages import (
    access,
    accuracy,
    adjudicate,
    ask,
    backup,
    criteria,
    data,
    full_text,
    home,
    recall,
    report,
    results,
    run,
    session,
    sign_in_file,
    team,
    warm_up,
)
from workbench.project import Project

_STEPS: dict[str, Callable[[Project], None]] = {
    "data": data.render,
    "criteria": criteria.render,
    "run": run.render,
    "results": results.render,
    "adjudicate": adjudicate.render,
    "full_text": full_text.render,
    "report": report.render,
    "recall": recall.render,
    "accuracy": accuracy.render,
    "ask": ask.render,
    "team": team.render,
    "backup": backup.render,
}


def _in_project(key: str, render: Callable[[Project], None]) -> Callable[[], None]:
    def page() -> None:
        if not session.may_open(key):
            screen.notice("Only the project's owners can open this page.", "warning")
            session.link("adjudicate", "Go to the desk")
        elif project := session.project():
            render(project)
        else:
            screen.notice("No project is open yet.")
            session.link("home", "Choose a project, or open the sample")

    return page


def main() -> None:
    st.set_page_config(page_title="Review Workbench", page_icon="📑", layout="wide", initial_sidebar_state=232)
    st.html(f"<style>{markup.STYLE}</style>")
    if not access.admitted():
        # Every address leads to the door, so a deep link is not reported as missing.
        doors = [st.Page(access.door, title="Review Workbench", url_path=key) for key in ("home", *_STEPS)]
        st.navigation(doors, position="hidden").run()
        return
    pages = {"home": st.Page(home.render, title="Home", default=True)}
    for key, render in _STEPS.items():
        title, listed = STEPS[key].title, session.may_open(key)
        pages[key] = st.Page(
            _in_project(key, render), title=title, url_path=key, visibility="visible" if listed else "hidden"
        )
    st.session_state["pages"] = pages
    page = st.navigation(list(pages.values()), expanded=True)
    warm_up.browser()
    session.sidebar()
    page.run()


def _show_error(error: Exception) -> bool:
    if isinstance(error, WorkbenchError):
        screen.notice(access.explain(error), "error")
    else:
        logging.getLogger("workbench").error("A page failed", exc_info=error)
        screen.notice(
            "Something went wrong on this page. Your saved work is safe. Reload the page; if it happens again, "
            "please report it with the text in the window where you started the app.",
            "error",
        )
    return True


def _is_free(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


def _check_host(host: str) -> None:
    try:
        with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
            probe.bind((host, 0))
    except (OSError, TypeError):
        raise InputError(f'"{host}" is not an address of this computer. Correct --host, or leave it out.') from None


def _warn_of_unknown_projects(settings: sign_in_file.SignIn) -> None:
    """A misspelt name would quietly leave the real project open to the general lists."""
    known = {path.stem.casefold() for path in (*session.LAUNCHED, *library.projects())}
    for name in sorted(settings.projects.keys() - known):
        print(f'The sign-in file has lists for "{name}", but no project has that name. Check its spelling.', flush=True)


def _uncompressed(app: ASGIApp) -> ASGIApp:
    """On loopback, compressing a large export only adds seconds to its download."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            scope["headers"] = [header for header in scope["headers"] if header[0] != b"accept-encoding"]
        await app(scope, receive, send)

    return serve


def launch(
    project: Path | None, port: int | None, browser: bool, host: str = "127.0.0.1", sign_in: Path | None = None
) -> None:
    if not sign_in and not sign_in_file.is_loopback(host):
        raise InputError(
            f'Serving on "{host}" needs sign-in, or anyone who reaches this computer could use your files and API '
            "keys. Put your OpenID provider's settings and the e-mail addresses of the owners and screeners in a "
            "file, as docs/sign-in.md shows, and add --sign-in FILE.toml. To work alone, leave out --host."
        )
    settings = sign_in_file.read(sign_in.expanduser()) if sign_in else None
    _check_host(host)
    if settings and not port:
        # The provider or the proxy sends people to one port, so the next free one would not do.
        redirect = urlsplit(settings.provider["redirect_uri"])
        port = (redirect.port if redirect.scheme == "http" else None) or 8501
    if port and not _is_free(port):
        raise InputError(f"Port {port} is in use. Close the other program, or choose another with --port.")
    if project:
        session.LAUNCHED.append(Project(project).path)
    warm_up.start()
    hosts = ["127.0.0.1", "localhost"]
    if host not in hosts:
        hosts.append(host)
    config = {
        # Streamlit's defaults listen on every interface, accept any Host and send usage statistics.
        "server.address": host,
        "server.allowedHosts": hosts,
        "browser.gatherUsageStats": False,
        "server.port": port or next(filter(_is_free, range(8501, 8601)), 8501),
        "server.headless": not browser,
        "server.showEmailPrompt": False,
        "logger.hideWelcomeMessage": True,  # and with it Streamlit's offers of tools for programmers
        "server.fileWatcherType": "none",
        "server.maxUploadSize": 1024,
        "client.toolbarMode": "viewer",
        "client.showErrorDetails": "none",
        # A full collection after every click walks every record's state.
        "runner.postScriptGC": False,
        "theme.light.primaryColor": "#1f5fa8",
        "theme.dark.primaryColor": "#2f74c0",
    }
    secrets: dict[str, Any] | None = None
    if sign_in and settings:
        # Not resolved: a link that is pointed at a new file must count as an edit.
        access.FILE.append(sign_in.expanduser().absolute())
        secrets = {"auth": dict(settings.provider)}
        public = urlsplit(settings.provider["redirect_uri"])
        config |= {
            # The sign-in cookie is good at this address only.
            "server.allowedHosts": [public.hostname],
            "browser.serverAddress": public.hostname,
            "server.headless": True,
        }
        print(f"Sign-in is on. People open {public.scheme}://{public.netloc}", flush=True)
        _warn_of_unknown_projects(settings)
    else:
        address = f"http://{f'[{host}]' if ':' in host else host}:{config['server.port']}"
        print(f"Review Workbench is starting at {address} (Ctrl-C here closes it)", flush=True)
    middleware = [] if sign_in else [Middleware(_uncompressed)]
    st.App(main, secrets=secrets, middleware=middleware, on_script_error=_show_error).run(config=config)
