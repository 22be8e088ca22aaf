"""Tabs that are built when they are first shown, and kept current only while they are."""

from collections.abc import Callable, Mapping

import ipywidgets as w

from workbench.components import markup
from workbench.widgets.base import ProjectWidget
from workbench.widgets.parts import html


class Sections(w.Tab):  # type: ignore[misc]
    """Its owner calls `refresh`."""

    def __init__(self, owner: ProjectWidget, makers: Mapping[str, Callable[[], ProjectWidget]]) -> None:
        super().__init__([w.VBox() for _ in makers], titles=list(makers))
        self._owner, self._makers = owner, makers
        self.built: dict[str, ProjectWidget] = {}
        self.observe(owner.handler(self._enter), "selected_index")

    @property
    def title(self) -> str:
        return str(self.titles[self.selected_index or 0])

    def visit(self, title: str) -> ProjectWidget:
        self.selected_index = self.titles.index(title)
        return self._shown()

    def _shown(self) -> ProjectWidget:
        if (title := self.title) not in self.built:
            slot = self.children[self.titles.index(title)]
            slot.children = [html(markup.paragraph("Opening…", "rw-quiet"))]
            self.built[title] = part = self._makers[title]()
            part._join(self._owner)
            slot.children = [part]
        return self.built[title]

    def _enter(self) -> None:
        if part := self.built.get(self.title):
            part.handler(lambda: None)()

    def refresh(self) -> None:
        self._shown()._tick()
