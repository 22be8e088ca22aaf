"""Streaming the elements of an XML file, without entities and without fetching anything."""

import re
from collections.abc import Collection, Iterator
from typing import Any, TextIO
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from workbench.errors import InputError
from workbench.importing.source import Source
from workbench.importing.tagged import Tags

# EndNote writes control characters that XML forbids, bare or by number.
_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#x0*(?:[0-8BCEFbcef]|1[0-9A-Fa-f]);")
_ENDS_EARLY = {3, 5, 6, 20}  # expat's codes
_DEEPEST = 100


class _Tidied:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._begun = False

    def read(self, size: int) -> str:
        chunk = self._stream.read(size)
        if "&" in chunk[-8:]:
            chunk += self._stream.read(8)
        if not self._begun:
            chunk, self._begun = chunk.lstrip("\ufeff \t\n") or chunk, True
        return _FORBIDDEN.sub(" ", chunk)


def declares_entities(source: Source) -> InputError:
    return InputError(
        f"{source.name} declares XML entities, which no database export does and which are unsafe to expand. "
        "Export the records again from PubMed or EndNote."
    )


def elements(source: Source, names: Collection[str]) -> Iterator[Element]:
    """Each outermost element with one of the names, which is then dropped from memory."""
    path: list[Element] = []
    inside = 0
    try:
        with source.text() as stream:
            tidied: Any = _Tidied(stream)
            for event, element in iterparse(tidied, ("start", "end")):
                if event == "start":
                    path.append(element)
                    inside += element.tag in names
                    if len(path) > _DEEPEST:
                        raise InputError(f"{source.name} nests elements over {_DEEPEST} deep. Export it again.")
                    continue
                path.pop()
                if element.tag in names:
                    inside -= 1
                    if not inside:
                        yield element
                if path and not inside:
                    path[-1].remove(element)
    except DefusedXmlException:
        raise declares_entities(source) from None
    except ParseError as error:
        fault = "is cut short" if error.code in _ENDS_EARLY else "is damaged XML"
        raise InputError(f"{source.name} {fault} ({error}). Download or export it again.") from None


def text(element: Element | None) -> str:
    """An element's words, with those inside its italics, subscripts and formulas."""
    return "" if element is None else "".join(element.itertext()).replace("\r\n", "\n").replace("\r", "\n").strip()


def flatten(element: Element, tags: Tags, inline: Collection[str], prefix: str = "") -> None:
    """Every value below an element, under its path."""
    for child in element:
        if (child.text or "").strip() or all(inner.tag in inline for inner in child):
            tags.add(prefix + child.tag, text(child))
        else:
            flatten(child, tags, inline, f"{prefix}{child.tag}/")
