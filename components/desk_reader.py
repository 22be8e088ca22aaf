"""The document that is open at the full-text desk: which page, and which passage is highlighted on it."""

import base64
from typing import TYPE_CHECKING, Any, NamedTuple

from workbench.analysis.dossier import Dossier
from workbench.components import markup, record_card
from workbench.errors import WorkbenchError
from workbench.project import queries
from workbench.reviewing import advice
from workbench.storage.documents import Document

if TYPE_CHECKING:
    from workbench.project import Project

MOVES = ("quote", "document", "page")


def quote_id(seat: int, key: str, number: int = 0) -> str:
    return f"{seat}:{key}:{number}"


def readable(dossier: Dossier) -> dict[int, Document]:
    attached = dossier.state.report.documents if dossier.state.report else ()
    return {document.id: document for document in attached if document.pages and not document.problem}


def passages(dossier: Dossier) -> dict[str, dict[str, Any]]:
    """The verified quotes that can be shown on a page. Those behind a fail come first."""
    gates, found = dossier.panel.protocol.gates, {}
    for seat, (vote, body) in enumerate(dossier.answers):
        if vote.seat.reviewer.kind == "evidence":
            for key, entry in sorted(body.get("answers", {}).items(), key=lambda item: item[1]["status"] != "fail"):
                for number, quote in enumerate(advice.shown_quotes(entry, gates)):
                    found[quote_id(seat, key, number)] = quote
        elif vote.seat.reviewer.quotes:
            found |= {quote_id(seat, key): check for key, check in body.get("checks", {}).items()}
    documents = readable(dossier)
    return {
        key: quote
        for key, quote in found.items()
        if quote.get("document_id") in documents and quote["spans"] and quote["similarity"] >= gates.quote_threshold
    }


class Picture(NamedTuple):
    key: str = ""
    url: str = ""


class Reader:
    def __init__(self, project: "Project") -> None:
        self._project = project
        self._record: int | None = None
        self._texts: tuple[int, list[str]] = (0, [])
        self.document: Document | None = None
        self.page = 1
        self.quote = ""
        self.passages: dict[str, dict[str, Any]] = {}
        self.picture = Picture()
        self._documents: dict[int, Document] = {}

    def follow(self, dossier: Dossier) -> None:
        """A new record opens at its first quote, or else at its first page."""
        self._documents, self.passages = readable(dossier), passages(dossier)
        if self._record != dossier.state.id or not self.document or self.document.id not in self._documents:
            self._record, self.document, self.page = dossier.state.id, next(iter(self._documents.values()), None), 1
            self.quote = ""
            self.move("quote", next(iter(self.passages), ""))
        if self.quote not in self.passages:
            self.quote = ""

    def move(self, action: str, value: str) -> None:
        if action == "quote" and (quote := self.passages.get(value)):
            self.quote, self.document, self.page = value, self._documents[quote["document_id"]], quote["spans"][0][0]
        elif action == "document" and value.isdecimal() and int(value) in self._documents:
            self.document, self.page = self._documents[int(value)], 1
        elif action == "page" and value.strip().isdecimal() and self.document:
            self.page = max(1, min(self.document.pages, int(value[:9])))

    def _spans(self, document: Document) -> list[tuple[int, int]]:
        quote = self.passages.get(self.quote)
        spans = quote["spans"] if quote and quote["document_id"] == document.id else ()
        return [(start, end) for page, start, end in spans if page == self.page]

    def _draw(self, document: Document, spans: list[tuple[int, int]]) -> None:
        """Once for each page and passage, because the desk is polled every second."""
        key = f"{document.id}:{self.page}:{spans}"
        if key != self.picture.key:
            try:
                image = queries.page_image(self._project, document.id, self.page, spans)
            except WorkbenchError:  # the page's text is still there to read
                image = None
            kind = "png" if image and image.startswith(b"\x89PNG") else "jpeg"
            self.picture = Picture(key, f"data:image/{kind};base64,{base64.b64encode(image).decode()}" if image else "")

    def render(self, keywords: tuple[str, ...]) -> str:
        if not (document := self.document):
            return ""
        if self._texts[0] != document.id:
            self._texts = (document.id, self._project.document_pages(document.id))
        spans = self._spans(document)
        self._draw(document, spans)
        marks = [(start, end, "supports", "") for start, end in spans]
        text = record_card.highlight(self._texts[1][self.page - 1], marks, keywords) or "<i>This page has no text.</i>"
        key = markup.text(self.picture.key)
        image = f'<img data-picture="{key}" alt="Page {self.page} of {markup.text(document.name)}">'
        sheet = (
            f'<div class="rw-sheet" tabindex="0" data-scroll="image {key}">{image}</div>' if self.picture.url else ""
        )
        words = f'<div class="rw-page rw-text" tabindex="0" data-scroll="text {key}">{text}</div>'
        return f'<div class="rw-bar">{self._controls(document)}</div>{sheet}{words}'

    def _controls(self, document: Document) -> str:
        def turn(label: str, page: int, key: str) -> str:
            off = "" if 1 <= page <= document.pages else " disabled"
            hint = f"{label} <kbd>{key.upper()}</kbd>"
            return f'<button class="" data-action="page" data-value="{page}" data-key="{key}"{off}>{hint}</button>'

        options = "".join(
            f'<option value="{each.id}"{" selected" if each.id == document.id else ""}>'
            f"{markup.text(markup.shorten(each.name, 40))} {markup.text(each.date[:10])}</option>"
            for each in self._documents.values()
        )
        return (
            f'<select class="rw-grow" data-action="document" aria-label="Document">{options}</select>'
            + turn("Previous", self.page - 1, "j")
            + f'<input class="rw-number" data-action="page" aria-label="Page" value="{self.page}">'
            + f"<span>of {document.pages}</span>"
            + turn("Next", self.page + 1, "k")
        )
