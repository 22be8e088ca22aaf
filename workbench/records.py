"""A bibliographic record, as every layer sees it."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

TEXT_FIELDS = (
    "title",
    "abstract",
    "doi",
    "year",
    "journal",
    "volume",
    "issue",
    "pages",
    "pmid",
    "language",
    "publication_type",
    "url",
)
LIST_FIELDS = ("authors", "keywords")
# All that a reviewer is shown unless it asks for more, so a label column cannot leak into a prompt.
SHOWN_FIELDS = ("title", "abstract", "year", "language", "publication_type")

_DOI = re.compile(r"10\.\d{4,9}/\S+")
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")


@dataclass(slots=True)
class Record:
    title: str = ""
    abstract: str = ""
    doi: str = ""
    year: str = ""
    journal: str = ""
    volume: str = ""
    issue: str = ""
    pages: str = ""
    pmid: str = ""
    language: str = ""
    publication_type: str = ""
    url: str = ""
    authors: list[str] = field(default_factory=list)
    keywords: list[str] = field(default_factory=list)
    # The file's other columns or tags, under their own names and as written.
    fields: dict[str, str] = field(default_factory=dict)
    id: int = 0

    @property
    def text(self) -> str:
        return f"{self.title}. {self.abstract}"

    def shown(self) -> dict[str, str]:
        return {name: value for name in SHOWN_FIELDS if (value := getattr(self, name))}

    def value(self, column: str) -> str:
        """A column of the file, or else one of the standard fields."""
        if column in self.fields:
            return self.fields[column]
        if column in LIST_FIELDS:
            return "; ".join(getattr(self, column))
        return str(getattr(self, column)) if column in TEXT_FIELDS else ""


def bare_doi(text: str) -> str:
    """A DOI without its URL or case, for matching and links. Empty if the text holds none."""
    found = _DOI.search(unquote(text))
    return found.group().rstrip(".,;").lower() if found else ""


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def guard(cell: str) -> str:
    """Text that a spreadsheet will not run as a formula. `unguard` gives it back."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
