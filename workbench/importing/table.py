"""Records from a table: finding its header, and mapping its columns."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice

from workbench.errors import InputError
from workbench.importing import fields, grids, headers, stacked
from workbench.importing.grids import Row
from workbench.importing.source import Reading, Source
from workbench.records import TEXT_FIELDS, Record, unguard

_HEADER_SEARCH = 300  # rows: a search history can stand above the header
_DIVIDER = re.compile(r"[-=_*~`\s]*")
_EXCEL_TEXT = re.compile(r'="([^"]*)"')
_ZOTERO_TYPES = {
    "journalArticle": "Journal Article",
    "conferencePaper": "Conference Paper",
    "bookSection": "Book Chapter",
}
_OUR_EXPORT = {"record_id", "verdict", "decided_by"}


@dataclass(frozen=True)
class Choices:
    """What a person settles when a file leaves it open."""

    title_column: str | None = None
    abstract_column: str | None = None  # "" says that there is none
    sheet: str | None = None
    encoding: str | None = None


class Table:
    def __init__(self, name: str, format_: str, rows: Callable[[], Iterator[Row]], choices: Choices) -> None:
        self.name = name
        self.format = format_
        self._rows = rows
        self._choices = choices
        top: list[Row] = []
        with suppress(InputError):  # reported when the records are read
            top += islice(rows(), _HEADER_SEARCH)
        if stacked.is_stacked(top):
            self._rows = partial(stacked.unstack, rows)
            top = list(islice(self._rows(), 1))
        filled = [row for row in top if not _DIVIDER.fullmatch("".join(row[1]))]
        self._line, cells = max(filled, key=lambda row: self._merit(row[1]), default=(0, []))
        self.merit = self._merit(cells)
        self._room = len(cells)  # columns without a name are columns too
        self.ends_mid_line: Callable[[], bool] = lambda: False
        while cells and not cells[-1].strip():
            cells = cells[:-1]
        self.header = headers.unique(cells)
        self.mapping = headers.guess(self.header)

    def _merit(self, cells: list[str]) -> tuple[bool, int, int]:
        """How much a row looks like the header."""
        names = [cell.strip() for cell in cells if cell.strip() and len(cell) < 100]
        known = headers.guess(names)
        chosen = (self._choices.title_column or "").strip().lower()
        titled = chosen in map(str.lower, names) if chosen else "title" in known
        exact = sum(headers.is_known(name) for name in known.values())
        return titled and (exact > 0 or bool(chosen) or len(names) > 1), exact, min(len(names), 2)

    def reading(self) -> Reading:
        mapping = self._settle()
        core = [mapping[field] for field in ("title", "abstract", "doi") if field in mapping]
        reading = Reading(self.format, columns=[name for name in self.header if name not in core])
        reading.records = self._records(mapping, reading)
        return reading

    def _settle(self) -> dict[str, str]:
        if not self.header:
            list(islice(self._rows(), _HEADER_SEARCH))
            raise InputError(f"{self.name} is empty. Export the records again.")
        mapping = dict(self.mapping)
        listed = ", ".join(name[:40] for name in self.header[:25])
        for field, chosen in (("title", self._choices.title_column), ("abstract", self._choices.abstract_column)):
            if chosen == "":
                mapping.pop(field, None)
            elif chosen is not None:
                matches = [name for name in self.header if name.lower() == chosen.strip().lower()]
                if not matches:
                    raise InputError(f'{self.name} has no column "{chosen}". Its columns are: {listed}.')
                mapping[field] = chosen if chosen in matches else matches[0]
        if "title" not in mapping:
            raise InputError(
                f"{self.name} has no title column. Its columns are: {listed}. "
                'Say which holds the titles (--title-column), or rename it "title".'
            )
        return mapping

    def _records(self, mapping: dict[str, str], reading: Reading) -> Iterator[Record]:
        width = len(self.header)
        guarded = self.format == "CSV" and set(self.header) >= _OUR_EXPORT
        short: tuple[int, int] | None = None
        any_short = False
        for line, cells in self._rows():
            if line <= self._line or _DIVIDER.fullmatch("".join(cells)):
                continue
            any_short, short = any_short or bool(short), None
            if cells[0].strip().lstrip("\ufeff") == self.header[0] and headers.unique(cells[:width]) == self.header:
                reading.skipped.append((line, "The header again"))
                continue
            if any(cell.strip() for cell in cells[self._room :]):
                if self.format != "XLSX":
                    raise InputError(
                        f"Line {line} of {self.name} has {len(cells)} cells, but the header has {width}, so its text "
                        "may be in the wrong columns. Put quotation marks round the cell that holds the separator."
                    )
            elif len(cells) < width and self.format in ("CSV", "TSV"):
                if len(cells) == 1 and self.header[0] != mapping["title"]:
                    reading.skipped.append((line, f"A note, not a record: {cells[0][:80]}"))
                    continue
                short = (line, len(cells))
            values = [unguard(cell) if guarded else _unwrap(cell) for cell in cells]
            row = dict(zip(self.header, values + [""] * (width - len(cells)), strict=False))
            for position in range(width, len(cells)):
                if cells[position].strip():
                    row[f"column {position + 1}"] = cells[position]
            reading.columns += [name for name in islice(row, width, None) if name not in reading.columns]
            yield to_record(row, mapping)
        if short and not any_short and not self.ends_mid_line():
            reading.warnings.append(f"The last row (line {short[0]}) has only {short[1]} of {width} cells. Check it.")
        elif short and not any_short:
            raise InputError(
                f"{self.name} seems cut short: its last row (line {short[0]}) has {short[1]} of {width} cells. "
                "Export it again, or complete or delete that line."
            )


def _unwrap(cell: str) -> str:
    """EBSCO writes ="0123" to keep Excel from retyping a value."""
    wrapped = _EXCEL_TEXT.fullmatch(cell) if cell.startswith('="') else None
    return wrapped[1] if wrapped else cell


def to_record(row: dict[str, str], mapping: dict[str, str]) -> Record:
    found = {field: row.get(column, "").strip() for field, column in mapping.items()}
    record = Record(authors=fields.authors(found.get("authors", "")), keywords=fields.split(found.get("keywords", "")))
    for name in TEXT_FIELDS:
        value = found.get(name, "")
        # The cell itself is kept as written; only what a reviewer would be shown is blanked.
        blank = name in ("language", "publication_type") and value.lower() in ("na", "n/a", "nan", "null")
        setattr(record, name, "" if blank else value)
    record.abstract = fields.abstract(record.abstract)
    record.publication_type = _ZOTERO_TYPES.get(record.publication_type, record.publication_type)
    record.year = fields.year(record.year)
    record.pages = fields.pages(record.pages, found.get("last_page", ""))
    core = {mapping.get(field) for field in ("title", "abstract", "doi") if getattr(record, field)}
    record.doi, more = fields.run_on(record.doi)
    record.fields = more | {name: value for name, value in row.items() if value and name not in core}
    return record


def from_text(source: Source, choices: Choices) -> Table:
    def table(delimiter: str, quoted: bool = True) -> Table:
        rows = partial(grids.delimited, source, delimiter, quoted)
        made = Table(source.name, "TSV" if delimiter == "\t" else "CSV", rows, choices)
        made.ends_mid_line = partial(grids.ends_mid_line, source)
        return made

    source.text().close()  # a binary file is refused here, not taken for a table without columns
    tables = {delimiter: table(delimiter) for delimiter in grids.DELIMITERS}
    best = max(tables.values(), key=lambda entry: entry.merit)
    if best is tables["\t"] and _unquoted(source, len(best.header)):
        return table("\t", quoted=False)
    return best


def _unquoted(source: Source, width: int) -> bool:
    """Whether a tab file's quotation marks are only text, as in Web of Science's, and not CSV quoting."""
    for _, cells in grids.delimited(source, "\t", quoted=False):
        for cell in cells if len(cells) >= width else ():
            if cell.startswith('"') and not re.fullmatch(r'"(?:[^"]|"")*+"', cell):
                if cell is not cells[-1] or not re.fullmatch(r'"(?:[^"]|"")*+', cell):
                    return len(cells) == width or not cells[-1]
                return False
        if len(cells) < width and cells and cells[-1].startswith('"'):
            return False
    return False


def from_workbook(source: Source, choices: Choices) -> Table:
    names = grids.sheets(source)
    if choices.sheet is not None and choices.sheet not in names:
        raise InputError(f'{source.name} has no sheet "{choices.sheet}". Its sheets are: {", ".join(names)}.')
    tables = {
        name: Table(source.name, "XLSX", partial(grids.worksheet, source, name), choices)
        for name in names
        if choices.sheet in (None, name)
    }
    titled = [name for name, table in tables.items() if table.merit[0]]
    if len(titled) > 1:
        raise SheetNeeded(source.name, titled)
    if not tables:
        raise InputError(f"{source.name} has no sheet that is shown. Unhide the sheet with the records.")
    return max(tables.values(), key=lambda table: table.merit)


class SheetNeeded(InputError):
    def __init__(self, name: str, sheets: list[str]) -> None:
        super().__init__(f"{name} has records on several sheets: {', '.join(sheets)}. Say which to import (--sheet).")
        self.sheets = sheets
