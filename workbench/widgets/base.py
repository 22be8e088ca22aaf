"""What every widget has: a project, a line for messages, and one shared thread that keeps it current."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import ipywidgets as w

from workbench.components import markup
from workbench.errors import WorkbenchError
from workbench.project import Project
from workbench.widgets.parts import html, reveal

_PERIOD = 0.5
_STYLE = markup.STYLE + Path(__file__).with_name("notebook.css").read_text(encoding="utf-8")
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
            widget._tick()


class ProjectWidget(w.VBox):  # type: ignore[misc]
    def __init__(self, project: Project | str | PathLike[str], by: str = "") -> None:
        super().__init__(_view_count=0)
        self.project = project if isinstance(project, Project) else Project(project)
        self._by = by
        self.message = html().add_class("rw-message")
        self._host: ProjectWidget | None = None
        self._busy = threading.RLock()
        self._drawing, self._due = False, 0.0
        self._drawn: object = None
        self.add_class("rw-widget")

    @property
    def by(self) -> str:
        """Who signs what is done here. All the tabs of a widget share one name."""
        return self._host.by if self._host else self._by

    @by.setter
    def by(self, name: str) -> None:
        self._by = name
        if self._host:
            self._host.by = name

    def show(self, *children: Any) -> None:
        """The last step of a widget's set-up."""
        self.children = [w.HTML(f"<style>{_STYLE}</style>", layout={"display": "none"}), self.message, *children]
        self.observe(lambda change: self._watch(), "_view_count")
        self.say("")
        self.poll()
        with _lock:
            _newest[type(self), self.project.path] = self
        self._watch()

    def _watch(self) -> None:
        global _thread
        with _lock:
            (_on_screen.add if self._view_count and not self._host else _on_screen.discard)(self)
            if _thread is None:
                _thread = threading.Thread(target=_keep_current, name="workbench-widgets", daemon=True)
                _thread.start()

    def _unwatch(self) -> None:
        with _lock:
            _on_screen.discard(self)
            for key in [key for key, widget in _newest.items() if widget is self]:
                del _newest[key]

    def _join(self, host: "ProjectWidget") -> None:
        """Become a tab of `host`, which from now on says when this is to be kept current."""
        self._host, self.children = host, self.children[1:]
        self._unwatch()

    def close(self) -> None:
        self._unwatch()
        super().close()

    def refresh(self) -> None:
        """Show the project as it is now."""

    def outdated(self, *basis: object) -> bool:
        """Whether to draw again: after a click, or when something that the drawing depends on has changed."""
        drawn, self._drawn = self._drawn, basis
        return drawn != basis

    def poll(self) -> None:
        if not self.project.path.exists():  # opening it again would leave an empty file
            self.say(f"{self.project.path} has been moved or deleted. Open the project again.", "error")
            return
        with self._busy, self.explained():
            was, self._drawing = self._drawing, True
            try:
                self.refresh()
            finally:
                self._drawing = was

    def _tick(self) -> None:
        start = time.monotonic()
        # One that is busy with a click, such as a run's start, must not hold up the others.
        if start >= self._due and self._busy.acquire(blocking=False):
            try:
                self.poll()
            finally:
                self._busy.release()
            # A slow drawing waits its turn, or following a large run would take the kernel over.
            self._due = time.monotonic() + min(10.0, 2 * (time.monotonic() - start))

    def say(self, text: str, tone: markup.Tone = "success") -> None:
        self.message.value = markup.notice(text, tone) if text else ""
        reveal(self.message, text)

    def report_progress(self, activity: str, share: float | None) -> None:
        self.say(activity + (f" ({share:.0%})" if share else ""), "info")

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
                if self._drawing:  # drawing sets the controls too
                    return
                self.say("")
                with self.explained():
                    action()
                self._drawn = None
                self.poll()

        return handle

    def follow(self, *controls: Any) -> None:
        """Draw again when a person changes one of these."""
        for control in controls:
            control.observe(self.handler(lambda: None), "value")

    def button(self, label: str, action: Callable[[], object], primary: bool = False) -> Any:
        made = w.Button(description=label, button_style="primary" if primary else "", layout={"width": "max-content"})
        made.on_click(self.handler(action))
        return made

    def go(self, step: str, place: int | str | None = None) -> None:
        """Open another step, if this is a tab of a Workbench."""
        if self._host:
            self._host.go(step, place)

    def arrive(self, place: int | str) -> None:
        """Bring a record, or a queue by its name, to the desk, if this widget has one."""
