"""What every widget has: a project, a line for messages, and one shared thread that keeps it current."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from typing import Any

import ipywidgets as w

from workbench.components import markup
from workbench.errors import WorkbenchError
from workbench.project import Project

_PERIOD = 0.5
_STYLE = (
    ".rw-widget .widget-html-content { line-height: 1.4; min-width: 0; }"
    " .rw-widget .widget-label { white-space: normal; height: auto; line-height: 1.3; padding-top: 5px; }"
    " .rw-widget .rw-table { font-size: 1em; margin-bottom: 0.6em; }"
    " .rw-widget .modebar-container { display: none; }"  # Plotly's tools cover the titles
    " .rw-widget .rw-card .rw-table { font-size: 0.87em; }"
    " .rw-widget .rw-notice { margin-bottom: 0.5em; }"
    " .rw-widget .jupyter-widget-tab .lm-TabBar-tab { flex-basis: 13em !important; }"
)
# Each kind of widget's newest instance on each project, and any other that is on screen.
_newest: dict[tuple[type, object], "ProjectWidget"] = {}
_on_screen: set["ProjectWidget"] = set()
_lock = threading.RLock()  # the garbage collector may close a widget while it is held
_thread: threading.Thread | None = None


def _keep_current() -> None:
    global _thread
    while True:
        time.sleep(_PERIOD)
        with _lock:
            watched = _on_screen.union(_newest.values())
            if not watched:
                _thread = None
                return
        for widget in watched:
            # One that is busy with a click, such as a run's start, must not hold up the others.
            if widget._busy.acquire(blocking=False):
                try:
                    widget.poll()
                finally:
                    widget._busy.release()


class ProjectWidget(w.VBox):  # type: ignore[misc]
    def __init__(self, project: Project | str | PathLike[str]) -> None:
        super().__init__(_view_count=0)
        self.project = project if isinstance(project, Project) else Project(project)
        self.message = html()
        self._busy = threading.RLock()
        self.add_class("rw-widget")

    def show(self, *children: Any) -> None:
        """The last step of a widget's set-up."""
        self.children = [w.HTML(f"<style>{markup.STYLE}{_STYLE}</style>"), self.message, *children]
        self.observe(lambda change: self._watch(), "_view_count")
        self.poll()
        with _lock:
            _newest[type(self), self.project.path] = self
        self._watch()

    def _watch(self) -> None:
        global _thread
        with _lock:
            (_on_screen.add if self._view_count else _on_screen.discard)(self)
            if _thread is None:
                _thread = threading.Thread(target=_keep_current, name="workbench-widgets", daemon=True)
                _thread.start()

    def close(self) -> None:
        with _lock:
            _on_screen.discard(self)
            for key in [key for key, widget in _newest.items() if widget is self]:
                del _newest[key]
        for child in getattr(self, "parts", ()):
            child.close()
        super().close()

    def refresh(self) -> None:
        """Show the project as it is now."""

    def poll(self) -> None:
        if not self.project.path.exists():  # opening it again would leave an empty file
            self.say(f"{self.project.path} has been moved or deleted. Open the project again.", "error")
            return
        with self._busy, self.explained():
            self.refresh()

    def say(self, text: str, tone: markup.Tone = "success") -> None:
        self.message.value = markup.notice(text, tone) if text else ""

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Jupyter hides a callback's error in a log, so each is shown in the widget."""
        try:
            yield
        except WorkbenchError as error:
            self.say(str(error), "error")
        except Exception as error:
            logging.getLogger("workbench").debug("A widget failed", exc_info=True)
            self.say(f"Something went wrong ({error!r}). Your saved work is safe.", "error")

    def handler(self, action: Callable[[], object]) -> Callable[..., None]:
        def handle(*_: object) -> None:
            with self._busy:
                self.say("")
                with self.explained():
                    action()
                self.poll()

        return handle

    def button(self, label: str, action: Callable[[], object], primary: bool = False) -> Any:
        made = w.Button(description=label, button_style="primary" if primary else "", layout={"width": "max-content"})
        made.on_click(self.handler(action))
        return made


def html() -> Any:
    """A place for our markup, in which JupyterLab does not turn dollar signs into formulas."""
    return w.HTML().add_class("tex2jax_ignore").add_class("mathjax_ignore")


def labelled(kind: Any, label: str, **options: Any) -> Any:
    return kind(
        description=label, style={"description_width": "19em"}, layout={"width": "54em", "max_width": "98%"}, **options
    )


def reveal(widget: Any, shown: object) -> None:
    widget.layout.display = None if shown else "none"


def offer(control: Any, choices: Mapping[Any, str]) -> None:
    """Change a list's options, and keep what is chosen if it is still among them."""
    options, held = tuple((label, key) for key, label in choices.items()), control.value
    if tuple(control.options) != options:
        control.options = options
        if isinstance(held, tuple):
            control.value = tuple(key for key in held if key in choices)
        else:
            control.value = held if held in choices else next(iter(choices), None)
