"""One record as RIS, in the tags that reference managers and screening tools agree on."""

import re
from collections.abc import Sequence

from workbench.importing.ris import INDENT, TYPES
from workbench.records import Record

_CODES = {words.lower(): code for code, words in reversed(TYPES.items())} | {
    "book section": "CHAP",
    "dissertation": "THES",
}
_RARE_BREAK = r"[\x0b\x0c\x1c-\x1e\x85\u2028\u2029]"  # which only some programs take for a line's end
_ANY_BREAK = re.compile(rf"\s*(?:[\r\n]|{_RARE_BREAK})\s*")
_LINE_END = re.compile(rf"\r\n|[\r\n]|{_RARE_BREAK}(?=\w{{2}}\s+-)")
_NEEDS_INDENT = re.compile(r"[\s\ufeff]|\w{2,5}\s*[-–—](?!\w)|.{2,5}\s\s[-–—]|ER\W*$")


def entry(record: Record, notes: Sequence[str], keywords: Sequence[str]) -> str:
    """The record with CRLF line endings and an empty line after it, so that entries can follow one another."""
    pages = re.fullmatch(r"(\w+)-(\w+)", record.pages)
    default = "JOUR" if record.journal or record.publication_type else "GEN"
    tags = [
        ("TY", _CODES.get(record.publication_type.lower(), default)),
        ("TI", record.title),
        *(("AU", author) for author in record.authors),
        ("PY", record.year),
        ("T2", record.journal),
        ("VL", record.volume),
        ("IS", record.issue),
        ("SP", pages[1] if pages else record.pages),
        ("EP", pages[2] if pages else ""),
        ("AB", record.abstract),
        ("DO", record.doi),
        ("AN", record.pmid),
        ("DB", "PubMed" if record.pmid else ""),  # says whose number AN is
        ("LA", record.language),
        ("M3", record.publication_type),
        ("UR", record.url),
        *(("KW", keyword) for keyword in dict.fromkeys([*record.keywords, *keywords])),
        *(("N1", note) for note in notes),
    ]
    lines = [
        f"{tag}  - {_paragraphs(text) if tag == 'AB' else _ANY_BREAK.sub(' ', text)}"
        for tag, value in tags
        if (text := value.strip())
    ]
    return "\r\n".join([*lines, "ER  - ", "", ""])


def _paragraphs(text: str) -> str:
    """A line that could be taken for a tag is indented, and our reader takes the indent off again."""
    first, *others = _LINE_END.split(text)
    return "\r\n".join([first, *(INDENT + line if _NEEDS_INDENT.match(line) else line for line in others)])
