"""Downloading the protocol, loading one from a file, and going back to an earlier one."""

import ipywidgets as w

from workbench.components import consent, protocol_files
from workbench.errors import InputError
from workbench.protocol import Protocol
from workbench.widgets.base import ProjectWidget
from workbench.widgets.files import Downloads, Files, Upload
from workbench.widgets.parts import html, labelled, offer, reveal, row, tick_box


class ProtocolFiles(w.Accordion):  # type: ignore[misc]
    def __init__(self, owner: ProjectWidget) -> None:
        self._owner, self._project, downloads = owner, owner.project, Downloads(owner)
        self._earlier: dict[str, Protocol] = {}
        self._when, self._offer = labelled(w.Dropdown, "Protocols that were run before"), w.VBox()
        self._when.observe(owner.handler(self._go_back), "value")
        save = downloads.button(
            "Download protocol.toml", "protocol.toml", lambda to: self._project.protocol.to_toml(to)
        )
        files = row(save, Upload(owner, "Load a protocol (TOML)", self._load, multiple=False))
        super().__init__([w.VBox([self._when, files, self._offer, downloads])], titles=[protocol_files.TITLE])

    def draw(self, protocol: Protocol) -> None:
        self._earlier = protocol_files.earlier(self._project, protocol)
        offer(self._when, {"": "Choose one"} | {when: when for when in self._earlier})
        reveal(self._when, self._earlier)

    def _go_back(self) -> None:
        self._offer.children = []
        if protocol := self._earlier.get(self._when.value):
            done = "That protocol is current again, with its reviews."
            self._propose(protocol, protocol_files.as_it_was(protocol), "Go back to this protocol", done)

    def _load(self, files: Files) -> None:
        self._offer.children, [(name, content)] = [], files
        protocol = Protocol.parse_toml(content, name)
        self._propose(protocol, protocol_files.destinations(protocol), "Use this protocol", "The protocol is loaded.")

    def _propose(self, protocol: Protocol, summary: str, label: str, done: str) -> None:
        asked, agreed = self._project.permissions(protocol), tick_box(consent.AGREE)

        def adopt() -> None:
            if asked and not agreed.value:
                raise InputError("Read what this protocol asks for, and tick the box if you agree.")
            self._project.set_protocol(protocol, trust=agreed.value)
            self._offer.children = []
            self._owner.say(done)

        reveal(agreed, asked)
        self._offer.children = [html(summary + consent.requests(asked)), agreed, self._owner.button(label, adopt, True)]
