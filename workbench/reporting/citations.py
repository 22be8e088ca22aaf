"""Lists of reports with their citations: those to retrieve, and those excluded."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from workbench.analysis import full_text
from workbench.analysis.verdicts import Board
from workbench.errors import InputError
from workbench.records import Record
from workbench.reporting import exports, ris
from workbench.storage import records, studies
from workbench.storage.database import Connection

_FIELDS = ("authors", "year", "title", "journal", "volume", "issue", "pages", "doi", "pmid", "url")
_MOST_AUTHORS = 6
_EXCLUDED = ("reason", "study_id", "decided_by", "note")


class Listed(NamedTuple):
    record: Record
    cells: Mapping[str, object]


def citation(record: Record) -> str:
    """In the Vancouver style, as far as the record allows."""
    authors = [*record.authors[:_MOST_AUTHORS], *["et al"] * (len(record.authors) > _MOST_AUTHORS)]
    place = record.volume + f"({record.issue})" * bool(record.issue)
    where = ";".join(filter(None, (record.year, ":".join(filter(None, (place, record.pages))))))
    parts = ["; ".join(authors), record.title or "[No title]", record.journal, where]
    sentences = [text if text[-1] in ".?!" else f"{text}." for part in parts if (text := " ".join(part.split()))]
    link = f"doi:{record.doi}" if record.doi else f"PMID {record.pmid}" if record.pmid else ""
    return " ".join([*sentences, link]).strip()


def excluded(connection: Connection, board: Board) -> Iterator[Listed]:
    """The exclusions that the flow diagram counts."""
    criteria, study = full_text.criteria_of(board), studies.ids(connection)
    ids = [key for key, state in board.states.items() if state.verdict == "exclude" and full_text.sought(state)]
    for record in records.load(connection, ids):
        state = board.states[record.id]
        made = [entry for entry in state.people.standing if entry.verdict == "exclude"]
        cells = (
            full_text.primary_reason(state, criteria) or full_text.NO_REASON,
            study.get(record.id, record.id),
            "; ".join(dict.fromkeys(entry.person for entry in made)),
            "; ".join(entry.note for entry in made if entry.note),
        )
        yield Listed(record, dict(zip(_EXCLUDED, cells, strict=True)))


def write_excluded(path: Path, listed: Iterable[Listed]) -> None:
    _write(path, _EXCLUDED, listed)


def write_wanted(path: Path, wanted: Iterable[Record]) -> None:
    _write(path, (), (Listed(record, {}) for record in wanted))


def _write(path: Path, columns: Sequence[str], listed: Iterable[Listed]) -> None:
    if path.suffix.lower() not in (".csv", ".ris"):
        raise InputError(f"A list of reports cannot be written to {path.name}. Give a name ending in .csv or .ris.")
    with exports.replacing(path) as file:
        if path.suffix.lower() == ".csv":
            rows = ([each.id, citation(each), *cells.values(), *map(each.value, _FIELDS)] for each, cells in listed)
            exports.write_table(file, ("record_id", "citation", *columns, *_FIELDS), rows)
            return
        for record, cells in listed:
            reason = [f"Excluded at full text: {cells['reason']}"] if cells else []
            note = [f"Note: {cells['note']}"] if cells.get("note") else []
            file.write(ris.entry(record, [f"Review Workbench record {record.id}", *reason, *note], reason).encode())
