"""The Streamlit app: its pages, and the launcher that serves them."""

import logging
import socket
from collections.abc import Callable
from pathlib import Path

import streamlit as st

from workbench.components import markup, screen
from workbench.errors import InputError, WorkbenchError
from workbench.pages import adjudicate, criteria, data, home, report, results, run, session
from workbench.project import Project

_STEPS: dict[str, tuple[str, Callable[[Project], None]]] = {
    "data": ("1. Data", data.render),
    "criteria": ("2. Criteria and reviewers", criteria.render),
    "run": ("3. Run", run.render),
    "results": ("4. Results", results.render),
    "adjudicate": ("5. Adjudicate", adjudicate.render),
    "report": ("6. Report", report.render),
}


def _in_project(render: Callable[[Project], None]) -> Callable[[], None]:
    def page() -> None:
        project = session.project()
        if project:
            render(project)
        else:
            screen.notice("No project is open yet.")
            session.link("home", "Choose a project, or open the sample")

    return page


def main() -> None:
    st.set_page_config(page_title="Review Workbench", page_icon="📑", layout="wide")
    st.html(f"<style>{markup.STYLE}</style>")
    pages = {"home": st.Page(home.render, title="Home", default=True)}
    pages |= {key: st.Page(_in_project(render), title=title, url_path=key) for key, (title, render) in _STEPS.items()}
    st.session_state["pages"] = pages
    page = st.navigation(list(pages.values()))
    session.sidebar()
    page.run()


def _show_error(error: Exception) -> bool:
    if isinstance(error, WorkbenchError):
        screen.notice(str(error), "error")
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


def launch(project: Path | None, port: int | None, browser: bool) -> None:
    if port and not _is_free(port):
        raise InputError(f"Port {port} is in use. Close the other program, or choose another with --port.")
    if project:
        session.LAUNCHED.append(Project(project).path)
    config = {
        # Streamlit's defaults listen on every interface, accept any Host and send usage statistics.
        "server.address": "127.0.0.1",
        "server.allowedHosts": ["127.0.0.1", "localhost"],
        "browser.gatherUsageStats": False,
        "server.port": port or next(filter(_is_free, range(8501, 8601)), 8501),
        "server.headless": not browser,
        "server.showEmailPrompt": False,
        "server.fileWatcherType": "none",
        "server.maxUploadSize": 1024,
        "client.toolbarMode": "viewer",
        "client.showErrorDetails": "none",
        # A full collection after every click walks every record's state.
        "runner.postScriptGC": False,
        "theme.light.primaryColor": "#1f5fa8",
        "theme.dark.primaryColor": "#2f74c0",
    }
    st.App(main, on_script_error=_show_error).run(config=config)
