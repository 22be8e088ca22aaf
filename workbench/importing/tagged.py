"""What the readers of tagged formats share: bounded lines, and turning tags into a record."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from workbench.errors import InputError
from workbench.importing import fields
from workbench.importing.source import MAX_FIELD_CHARACTERS, Reading, Source
from workbench.records import Record

COLUMNS = (
    "authors", "year", "journal", "volume", "issue", "pages", "pmid", "language", "publication_type", "keywords", "url"
)  # fmt: skip
_RIGHTS = re.compile(r"\(?(copyright\b|©|\(c\) )", re.I)
_PART_OF_A_TAG = re.compile(r"[A-Z][A-Z0-9]? {0,2}")

Reader = Callable[[Source, Reading], Iterator[Record]]


class Tags(dict[str, list[str]]):
    """A record's values by tag. What is not taken for a standard field stays, and is kept under its tag."""

    def add(self, tag: str, value: str) -> None:
        if value := value.strip():
            self.setdefault(tag, []).append(value)

    def peek(self, tag: str) -> str:
        return self[tag][0] if tag in self else ""

    def one(self, *tags: str) -> str:
        """The first value of the first of these tags, on one line."""
        for tag in tags:
            if tag in self:
                value = self[tag].pop(0)
                if not self[tag]:
                    del self[tag]
                return " ".join(value.split()) if "\n" in value else value
        return ""

    def every(self, *tags: str) -> list[str]:
        """All values of the first of these tags."""
        return next((self.pop(tag) for tag in tags if tag in self), [])

    def abstract(self, *tags: str) -> str:
        for tag in tags:
            values = [value for value in self.get(tag, ()) if fields.abstract(value)]
            # EBSCO gives its copyright notice as one more abstract, even where it is the only one.
            rights = [value for value in values if _is_notice(value)]
            self.pop(tag, None)
            if rights:
                self[tag] = rights
            if len(values) > len(rights):
                return "\n\n".join(dict.fromkeys(value for value in values if value not in rights))
        return ""

    def year(self, *tags: str) -> str:
        """A fuller date also stays under its tag."""
        for tag in tags:
            if found := fields.year(self.peek(tag)):
                return self.one(tag) if found == self.peek(tag) else found
        return ""

    def rest(self) -> dict[str, str]:
        return {tag: "\n".join(values) for tag, values in self.items()}


def _is_notice(text: str) -> bool:
    return len(text) < 900 and bool(_RIGHTS.match(text)) and "is the property of" in text[:400]


def reading(format_: str, reader: Reader, source: Source) -> Reading:
    result = Reading(format_, columns=list(COLUMNS))
    result.records = reader(source, result)
    return result


def lines(source: Source) -> Iterator[tuple[int, str]]:
    """Numbered lines with their endings. Files that were joined have byte-order marks inside."""
    longest = MAX_FIELD_CHARACTERS + 100
    with source.text() as text:
        for number, line in enumerate(iter(partial(text.readline, longest), ""), 1):
            if len(line) == longest:
                raise too_long(source, number)
            yield number, line.lstrip("\ufeff")


def too_long(source: Source, line: int) -> InputError:
    return InputError(
        f"{source.name} has a field of over {MAX_FIELD_CHARACTERS:,} characters at line {line}. Shorten it."
    )


def cut_short(source: Source, line: int) -> InputError:
    return InputError(
        f"{source.name} is cut short: it ends inside the record that starts on line {line}, so later records may be "
        "missing. Download or export it again."
    )


def stray(reading: Reading, number: int, line: str) -> None:
    reading.skipped.append((number, f"Text outside any record: {line.strip()[:80]}"))


class Endings:
    """How a file's whole records end, to tell a last record that only lacks its ER from one that was cut."""

    def __init__(self) -> None:
        self.count = 0
        self._last: set[str] = set()
        self._common: set[str] = set()

    def learn(self, tags: Tags, last_tag: str) -> None:
        self._common = self._common.intersection(tags) if self.count else set(tags)
        self._last.add(last_tag)
        self.count += 1

    def is_cut(self, tags: Tags, last_tag: str, last_line: str) -> bool:
        missing = self._common.difference(tags) if last_tag not in self._last else set()
        if len(tags) < 2 or missing & {"TI", "T1"}:
            return True
        if last_line.endswith("\n"):
            return self.count >= 3 and len(missing) >= 2
        mid_sentence = last_tag in ("AB", "N2") and not last_line.rstrip().endswith(tuple('.!?)]"”。'))
        return bool(missing or mid_sentence or _PART_OF_A_TAG.fullmatch(last_line))


def unended(line: int) -> str:
    return f"The last record (line {line}) has no end mark (ER). It was read: check that the file is complete."
