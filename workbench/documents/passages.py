"""Cutting pages into passages, and putting those in the keyword index."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from workbench.reviewing.normalising import UNSPACED
from workbench.storage import passages
from workbench.storage.database import Connection

_SENTENCE_END = re.compile(r"[.!?]\s+|[。！？]|\n\s*\n")
_BROKEN = re.compile(r"\b([^\W\d_]+)[-\xad]\s*\n\s*([^\W\d_]+)")
_UNSPACED = re.compile(f"[{UNSPACED}]")


def cut(page: str, size: int) -> Iterator[tuple[int, int]]:
    """Spans that end with a sentence where they can, and overlap by one so that it keeps its context."""
    start = 0
    while len(page) - start > size:
        stops = [found.end() for found in _SENTENCE_END.finditer(page, start + size // 2, start + size)]
        end = stops[-1] if stops else page.rfind(" ", start + size // 2, start + size) + 1 or start + size
        if page[start:end].strip():
            yield start, end
        start = stops[-2] if len(stops) > 1 and end - stops[-2] < size // 4 else end
    if page[start:].strip():
        yield start, len(page)


def searchable(text: str) -> str:
    """A word broken at a line's end counts both whole and in halves, since its hyphen may be a real one."""
    mended = _BROKEN.sub(r"\1\2 \1 \2", unicodedata.normalize("NFKC", text)).replace("\xad", "")
    return _UNSPACED.sub(r" \g<0> ", mended)


def index(connection: Connection, document_id: int, pages: Sequence[str], size: int) -> None:
    rows = (
        (number, start, end, searchable(page[start:end]))
        for number, page in enumerate(pages, 1)
        for start, end in cut(page, size)
    )
    passages.add(connection, document_id, size, rows)
