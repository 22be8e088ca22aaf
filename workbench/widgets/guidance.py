"""What tells a person where to go next, or asks who they are."""

import ipywidgets as w

from workbench.components import markup
from workbench.deciding import person
from workbench.widgets.base import ProjectWidget
from workbench.widgets.parts import compact, html, reveal, row


class Pointer(w.VBox):  # type: ignore[misc]
    """A way to another step, and why. The way shows only inside a Workbench, where the steps are."""

    def __init__(self, owner: ProjectWidget, step: str = "", label: str = "") -> None:
        self._why, self._link = html(), w.Button(layout={"width": "max-content"}).add_class("rw-link")
        super().__init__([self._why, self._link])
        self._link.on_click(lambda _: owner.go(self._step))
        self.point(step, label)

    def point(self, step: str = "", label: str = "", why: str = "", tone: markup.Tone = "info") -> None:
        self._step, self._link.description, self._why.value = (
            step,
            f"→ {label}",
            markup.notice(why, tone) if why else "",
        )
        reveal(self._why, why)
        reveal(self._link, step)


class NameStep(w.VBox):  # type: ignore[misc]
    def __init__(self, owner: ProjectWidget, purpose: str) -> None:
        self.name = compact(w.Text, f"Your name, {purpose}", "36em")
        start = owner.button("Start", lambda: setattr(owner, "by", person(self.name.value)), primary=True)
        super().__init__([row(self.name, start)])
        self.name.on_msg(lambda widget, content, buffers: start.click())  # its one message is the Enter key
