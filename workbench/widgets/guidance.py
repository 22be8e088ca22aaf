"""What tells a person where to go next, or asks who they are."""

import ipywidgets as w

from workbench.components import markup, summaries
from workbench.deciding import person
from workbench.errors import InputError
from workbench.widgets.base import ProjectWidget
from workbench.widgets.parts import compact, html, reveal, row

_UNKNOWN = "Blind mode is on, so each person sees only the records that they have decided."


class Pointer(w.VBox):  # type: ignore[misc]
    """A way to another step, and why. The way shows only inside a Workbench, where the steps are."""

    def __init__(self, owner: ProjectWidget, step: str = "", label: str = "", queue: str | None = None) -> None:
        self.queue = queue  # to open, if the step has a desk
        self._why, self._link = html(), w.Button(layout={"width": "max-content"}).add_class("rw-link")
        super().__init__([self._why, self._link])
        self._link.on_click(lambda _: owner.go(self._step, self.queue))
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


class BlindStep(w.VBox):  # type: ignore[misc]
    """In blind mode a person sees only their own records, so nothing is shown until they are known."""

    def __init__(self, owner: ProjectWidget) -> None:
        self._owner, self._note, self._asking = owner, html(), NameStep(owner, "to see your records")
        super().__init__([self._note, self._asking])

    def refresh(self) -> bool:
        """Whether the owner may go on."""
        blind, named = self._owner.project.team.blind, bool(self._owner.by)
        self._note.value = markup.notice(summaries.BLIND_NOTE if named else _UNKNOWN) if blind else ""
        reveal(self, blind)
        reveal(self._asking, not named)
        return named or not blind

    def viewer(self) -> str | None:
        if not self._owner.project.team.blind:
            return None
        if not self._owner.by:
            raise InputError(f"{_UNKNOWN} Give your name first.")
        return self._owner.by
