"""Embase's tables with one field a row, turned into one record a row."""

from collections.abc import Callable, Iterator, Sequence

from workbench.importing import headers
from workbench.importing.grids import Row

_COMPANIONS = {"AUTHOR NAMES", "SOURCE", "SOURCE TITLE", "ABSTRACT", "PUBLICATION YEAR", "DOI"}


def is_stacked(top: Sequence[Row]) -> bool:
    rows = [cells for _, cells in top if len(cells) > 1]
    titles = [cells[1] for cells in rows if cells[0] == "TITLE"]
    return bool(titles) and not headers.is_known(titles[0]) and any(cells[0] in _COMPANIONS for cells in rows)


def unstack(rows: Callable[[], Iterator[Row]]) -> Iterator[Row]:
    header = list({name: None for _, record in _records(rows()) for name in record})
    yield 0, header
    for line, record in _records(rows()):
        yield line, [record.get(name, "") for name in header]


def _records(rows: Iterator[Row]) -> Iterator[tuple[int, dict[str, str]]]:
    start = 0
    record: dict[str, str] = {}
    for line, cells in rows:
        name = cells[0].strip() if cells else ""
        if name == "TITLE":
            if record:
                yield start, record
            start, record = line, {name: ""}
        if start and name.isupper():
            record[name] = "; ".join(filter(str.strip, [record.get(name, ""), *cells[1:]]))
    if record:
        yield start, record
