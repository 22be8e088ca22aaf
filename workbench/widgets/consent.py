"""The step in which a person agrees to what the project's protocol asks for."""

import ipywidgets as w

from workbench.components import consent
from workbench.errors import InputError
from workbench.widgets.base import ProjectWidget
from workbench.widgets.parts import html, reveal


class ConsentStep(w.VBox):  # type: ignore[misc]
    def __init__(self, owner: ProjectWidget) -> None:
        super().__init__()
        self._project, self.listing = owner.project, html()
        self.asked: list[str] = []
        self.children = [self.listing, owner.button(consent.AGREE, self._agree)]

    def refresh(self) -> None:
        self.asked = self._project.permissions()
        self.listing.value = consent.requests(self.asked)
        reveal(self, self.asked)

    def _agree(self) -> None:
        protocol = self._project.protocol
        if self._project.permissions(protocol) != self.asked:
            raise InputError("The protocol has just changed. Read what it asks for again.")
        self._project.set_protocol(protocol, trust=True)
