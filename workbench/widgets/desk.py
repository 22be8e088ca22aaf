"""The adjudication desk in a notebook."""

from os import PathLike
from typing import Any

import anywidget
import traitlets

from workbench.components import desk_markup
from workbench.components.desk import Sitting
from workbench.deciding import check_stage
from workbench.project import Project, queries
from workbench.protocol import Stage
from workbench.widgets.base import ProjectWidget
from workbench.widgets.guidance import NameStep, Pointer
from workbench.widgets.parts import reveal

# Keys are heard only while the desk has the focus, and Jupyter's own shortcuts are off only there.
_MOUNT = """
export default {
  render({ model, el }) {
    const root = el.appendChild(document.createElement("div"));
    root.dataset.lmSuppressShortcuts = "true";
    const desk = mountDesk(root, root, (event) => model.send(event));
    root.tabIndex = 0;
    root.addEventListener("mousedown", (event) => event.stopPropagation());
    const show = () => model.get("view").html && desk.show(model.get("view"));
    const hang = () => desk.hang(model.get("picture"));
    model.on("change:view", show);
    model.on("change:picture", hang);
    show();
    hang();
    return () => {
      model.off("change:view", show);
      model.off("change:picture", hang);
    };
  },
};
"""


class _Screen(anywidget.AnyWidget):
    _esm = desk_markup.SCRIPT + _MOUNT
    _css = """
    .rw-widget .rw-desk { padding: 6px; border: 2px solid transparent; border-radius: 6px;
      color: var(--jp-ui-font-color1); }
    .rw-widget .rw-desk input:not(.rw-grow) { width: 7em; }
    .rw-widget .rw-desk:focus-within { border-color: #2f74c0; }
    .rw-widget .rw-desk::after { content: "Click on the desk to use its keys."; opacity: 0.8; font-size: 0.85em; }
    /* It keeps its place, or a button below would move away in the middle of a click. */
    .rw-widget .rw-desk:focus-within::after { visibility: hidden; }
    """
    view: "traitlets.Dict[str, Any]" = traitlets.Dict().tag(sync=True)
    picture: "traitlets.Dict[str, str]" = traitlets.Dict().tag(sync=True)


class Desk(ProjectWidget):
    """Decide records as `by`. `blind` hides what others said, even if the team's blind mode is off."""

    def __init__(
        self, project: Project | str | PathLike[str], by: str = "", *, blind: bool = False, stage: Stage = "abstract"
    ) -> None:
        self._stage, self._blind = check_stage(stage), blind
        super().__init__(project, by)
        self.screen = _Screen()
        self.screen.on_msg(lambda screen, event, buffers: self.handler(lambda: self._handle(event))())
        self._sitting: Sitting | None = None
        self._wanted: dict[str, str] = {}  # an event that waits for the sitting
        self._asking, self._pointer = NameStep(self, "to sign your decisions"), Pointer(self)
        self.name = self._asking.name
        self.show(self._asking, self.screen, self._pointer)

    def _handle(self, event: dict[str, Any]) -> None:
        if self._sitting:
            self._sitting.handle(event)

    def arrive(self, place: int | str) -> None:
        record = {"action": "search", "value": f"#{place}"}
        self._wanted = {"action": "queue", "value": place} if isinstance(place, str) else record
        self.poll()

    def refresh(self) -> None:
        records = self._sitting or queries.counts(self.project)[0]
        if records and self.by and not self._sitting:
            self._sitting = Sitting(self.project, self.by, self._blind, stage=self._stage)
        reveal(self._asking, records and not self._sitting)
        reveal(self.screen, self._sitting)
        if not self._sitting:
            self._pointer.point(*(() if records else ("data", "Upload records", "There are no records to decide yet.")))
            return
        after = ("report", "Next: the report") if self._sitting.reader else ("recall", "Can I stop yet?")
        self._pointer.point(*after)
        if wanted := self._wanted:
            self._wanted = {}
            self._sitting.handle(self._sitting.view() | wanted)
        self.screen.view = self._sitting.view()
        if reader := self._sitting.reader:
            self.screen.picture = reader.picture._asdict()
