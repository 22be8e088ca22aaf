"""The documents that one review may reach, and the tools that it reaches them with. No tool leads anywhere else."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import tzinfo
from html import escape
from typing import Annotated, Any

from pydantic import Field, WithJsonSchema

from workbench.records import Record
from workbench.reviewing import windows
from workbench.reviewing.tools import LONGEST_RESULT, Result, Tool, ToolError
from workbench.reviewing.windows import Moment
from workbench.storage.documents import Document, Signature

Found = tuple[Document, int, str]  # a passage, with its page
_READ_AT_ONCE = 12_000  # characters
_NOWHERE: dict[str, Any] = {"similarity": 0.0, "source": "", "page": None, "spans": [], "document_id": None}


def wrapped(document: Document, page: int, text: str) -> str:
    """The text cannot close its own tag, and so pose as ours."""
    inert = re.sub(r"<(?=\s*/?\s*document)", "‹", text, flags=re.I)
    return f'<document name="{escape(document.name)}" page="{page}">\n{inert}\n</document>'


@dataclass
class Shelf:
    record: Record
    documents: list[Document]
    zone: tzinfo
    load: Callable[[Document], list[str]]
    search: Callable[[str, Sequence[Document]], list[Found]]
    locate: Callable[[str, Sequence[str]], dict[str, Any]]
    dated: Callable[[Sequence[str]], Sequence[tuple[str, int, str]]]
    _pages: dict[str, list[str]] = field(default_factory=dict)

    @property
    def readable(self) -> list[Document]:
        return [document for document in self.documents if not document.problem]

    def pages(self, document: Document) -> list[str]:
        if document.name not in self._pages:
            self._pages[document.name] = self.load(document)
        return self._pages[document.name]

    def named(self, name: str) -> Document | None:
        return next((each for each in self.readable if name in (each.name, escape(each.name))), None)

    def name_type(self) -> Any:
        """An enum in the schema. A wrong name is dealt with later, and costs no second call."""
        names = [document.name for document in self.readable]
        return Annotated[str, WithJsonSchema({"type": "string"} | ({"enum": names} if 0 < len(names) <= 100 else {}))]

    def listing(self) -> str:
        lines = [
            f"- {each.name}: "
            + ("cannot be read" if each.problem else f"{each.pages} pages")
            + (each.date and f", dated {each.date}")
            for each in self.documents
        ]
        return "\n".join(lines) or "There are none."

    def whole_text(self) -> str:
        return "\n".join(wrapped(each, n, text) for each in self.readable for n, text in enumerate(self.pages(each), 1))

    def check(self, quote: str, name: str = "") -> dict[str, Any]:
        """Where a quote really stands: in the document that was named, or else in another of this record's."""
        named = self.named(name)
        best = _NOWHERE | {"document": name}
        for document in sorted(self.readable[:100], key=lambda each: each is not named):
            found = self.locate(quote, self.pages(document))
            if found["similarity"] < 1 and document.signatures:
                # A signature that came as metadata is in no page's text.
                signed = self.locate(quote, ["\n".join(map(_signed, document.signatures))])
                found = signed | {"page": None, "spans": []} if signed["similarity"] > found["similarity"] else found
            if found["similarity"] > best["similarity"]:
                best = found | {"document": document.name, "document_id": document.id or None}
            if best["similarity"] == 1:
                break
        return {"quote": quote, **best}

    def surroundings(self, quote: dict[str, Any], margin: int = 300) -> str:
        """A checked quote with the text around it."""
        document = self.named(quote["document"])
        assert document
        pages = self.pages(document)
        parts = [
            wrapped(document, n, pages[n - 1][max(0, start - margin) : end + margin])
            for n, start, end in quote["spans"]
        ]
        return "\n".join(parts) or wrapped(document, 1, quote["source"])

    def anchor(self, event: str) -> tuple[Moment, str] | None:
        """When an event was, and how that is known: from a column named after it, or from one such document's date."""
        wanted = _words(event)
        columns = [
            (cell, f'the column "{name}"') for name, cell in self.record.fields.items() if _words(name) == wanted
        ]
        named = [(each.date, f"the date of {each.name}") for each in self.documents if wanted <= _words(each.name)]
        for text, source in (*columns, *(named if len(named) == 1 else ())) if wanted else ():
            with suppress(ValueError):
                return windows.moment(text, self.zone), source
        return None

    def signatures(self) -> str:
        admitted, lines = self.anchor("admission"), []
        for document in self.readable:
            for signature in document.signatures:
                line = f"{document.name}: {_signed(signature)}"
                with suppress(ValueError):
                    if admitted:
                        gap = windows.elapsed(admitted[0], windows.moment(signature.time, self.zone))
                        line += f" [after admission: {gap}]"
                lines.append(line + (signature.source and f' [page {signature.page}: "{signature.source}"]'))
        return "\n".join(lines)


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", name.lower())) - {"date", "time", "datetime", "of", "at", "on", "the"}


def _signed(signature: Signature) -> str:
    return (
        f"Signed by {signature.signer}"
        + (signature.role and f", {signature.role}")
        + (signature.time and f" on {signature.time}")
    )


def document_tools(shelf: Shelf) -> dict[str, Tool]:
    def chosen(name: str) -> Document:
        if document := shelf.named(name) or (not name and len(shelf.readable) == 1 and shelf.readable[0]):
            return document
        raise ToolError("there is no such readable document. list_documents gives the names.")

    def when(text: str) -> Moment:
        try:
            return windows.moment(text, shelf.zone)
        except ValueError:
            raise ToolError(f'write "{text[:40]}" as 2024-03-09 or 2024-03-09T14:30.') from None

    def search_documents(query: Annotated[str, Field(min_length=1)], document: str | None = None) -> Result:
        """Find the passages that best match a query. Name a document to search that one only."""
        found = shelf.search(query, [chosen(document)] if document else shelf.readable)
        return Result("\n".join(wrapped(*passage) for passage in found) or "Nothing matches.", read=bool(found))

    def read_document(
        document: str = "", page: Annotated[int, Field(ge=1)] = 1, offset: Annotated[int, Field(ge=0)] = 0
    ) -> Result:
        """Read a document from a page on, as many pages as fit."""
        pages, room = shelf.pages(source := chosen(document)), _READ_AT_ONCE
        parts: list[str] = []
        if page > len(pages):
            raise ToolError(f"that document has {len(pages)} pages.")
        seen = False
        for number in range(page, len(pages) + 1):
            text = pages[number - 1][offset:]
            if parts and len(text) > room:
                parts.append(f"[It goes on: page={number}]")
                break
            parts.append(wrapped(source, number, text[:room]))
            seen = seen or bool(text.strip())
            if len(text) > room:
                parts.append(f"[It goes on: page={number}, offset={offset + room}]")
                break
            room, offset = room - len(parts[-1]), 0
        return Result("\n".join(parts), read=seen)

    def list_documents() -> str:
        """The documents, with their pages and dates."""
        return shelf.listing()

    def timeline(since: str = "") -> Result:
        """The dated documents, signatures and sentences, oldest first. `since` is a date to start from."""
        events = [(each.date, f"{each.name} is dated so") for each in shelf.readable if each.date]
        for each in shelf.readable[:100]:
            events += [(sign.time, f"{each.name}: {_signed(sign)}") for sign in each.signatures if sign.time]
            events += [(time, f"{each.name}, page {n}: {line}") for time, n, line in shelf.dated(shelf.pages(each))]
        text = "\n".join(f"{time} | {what}" for time, what in sorted(events) if time >= since)
        return Result(text[: LONGEST_RESULT + 1] or "Nothing is dated.", read=", page " in text)

    def signatures() -> Result:
        """Who signed each document, in what role and when."""
        text = shelf.signatures()
        return Result(
            text or "No signature was recognised. Search the text before you conclude that there is none.",
            read=bool(text),
        )

    def date_difference(start: str, end: str, within_hours: float | None = None) -> str:
        """The time from one ISO date or time to another and, if asked, whether it is within so many hours."""
        first, second = when(start), when(end)
        said = f"{windows.elapsed(first, second)}; {(second.first.date() - first.first.date()).days} calendar days."
        if within_hours is None:
            return said
        least, most = windows.hours_between(first.last, second.first), windows.hours_between(first.first, second.last)
        inside, outside = max(-least, most) <= within_hours, least > within_hours or most < -within_hours
        return f"{said} Within {within_hours:g} hours: {'yes' if inside else 'no' if outside else 'it cannot be told'}."

    def date_window(
        anchor: str, relation: windows.Relation, amount: Annotated[int, Field(ge=0)], unit: windows.Unit
    ) -> str:
        """The window so long after, before or around an ISO date or time."""
        return windows.words(windows.window(windows.Limit(relation, amount, unit), when(anchor)))

    search_documents.__annotations__["document"] = shelf.name_type() | None
    read_document.__annotations__["document"] = shelf.name_type()
    functions = (search_documents, read_document, list_documents, timeline, signatures, date_difference, date_window)
    return {function.__name__: Tool(function) for function in functions}
