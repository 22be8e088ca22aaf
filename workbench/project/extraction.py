"""Project's methods for extracted data, and people's corrections of it."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench import deciding
from workbench.analysis import extraction, field_values
from workbench.analysis.panel import Panel
from workbench.analysis.verdicts import Board
from workbench.errors import InputError
from workbench.project import queries
from workbench.project.base import ProjectFile
from workbench.protocol import Reviewer
from workbench.reporting import exports
from workbench.reporting.extracted import ExtractedTable
from workbench.storage import corrections, protocols
from workbench.storage.corrections import Correction
from workbench.storage.database import Connection

if TYPE_CHECKING:
    import pandas as pd


class Extractions(ProjectFile):
    def correct(
        self, record_id: int, field: str, value: Any, *, by: str, reviewer: str | None = None, note: str = ""
    ) -> None:
        """Set an extracted value, which beats the model's. None says that the record does not state it."""
        with self._database.write() as connection:
            deciding.kept_id(connection, int(record_id))
            found = extraction.extractor(_last_panel(connection), reviewer, field)
            value = field_values.read(field, found.fields[field], value)
            person = _member(connection, by)
            corrections.add(connection, Correction(int(record_id), found.name, field, value, person, note))

    def withdraw_correction(
        self, record_id: int, field: str, *, by: str, reviewer: str | None = None, note: str = ""
    ) -> None:
        """Go back to the model's value. The correction stays in the history."""
        with self._database.write() as connection:
            kept_id = deciding.kept_id(connection, int(record_id))
            name = extraction.extractor(_last_panel(connection), reviewer, field).name
            made = extraction.standing(connection, [kept_id]).get(kept_id, {}).get(name, {}).get(field)
            if not made:
                raise InputError(f"Record {record_id} has no correction of {field}, so there is none to withdraw.")
            person = _member(connection, by)
            corrections.add(connection, made._replace(person=person, note=note, withdraws=True))

    def corrections(self, record_id: int | None = None) -> list[Correction]:
        """Every correction and withdrawal on a record and its duplicates, or on all records. Oldest first."""
        with self._database.read() as connection:
            ids = None if record_id is None else [deciding.kept_id(connection, int(record_id))]
            history = [entry for group in corrections.by_group(connection, ids).values() for entry in group]
        return sorted(history, key=lambda entry: entry.created_at)

    def extraction(self, reviewer: str | None = None) -> "pd.DataFrame":
        """One row for each record sent to an abstraction reviewer: values, quotes and checks, as corrected."""
        board, found = self._extractor(reviewer)
        with self._database.read() as connection:
            return ExtractedTable(connection, board, found).frame()

    def export_extraction(
        self, path: str | PathLike[str], reviewer: str | None = None, *, viewer: str | None = None
    ) -> Path:
        """Write that table as CSV."""
        target = Path(path).expanduser()
        if target.suffix.lower() != ".csv" or target.resolve() == self.path:
            raise InputError(f"Extracted data cannot be written to {target.name}. Give a new name ending in .csv.")
        board, found = self._extractor(reviewer, viewer)
        with self._database.read() as connection, exports.replacing(target) as file:
            table = ExtractedTable(connection, board, found)
            exports.write_table(file, table.columns, table.rows())
        return target

    def _extractor(self, name: str | None, viewer: str | None = None) -> tuple[Board, Reviewer]:
        """A reviewer that sits at both stages stands by what it read in the full text."""
        with self._database.read() as connection:
            found = extraction.extractor(_last_panel(connection), name)
        return queries.board(self, viewer, "full_text" if found.full_text else "abstract"), found


def _last_panel(connection: Connection) -> Panel:
    return Panel(protocols.latest(connection), "full_text")


def _member(connection: Connection, by: str) -> str:
    if not str(by or "").strip():
        raise InputError("A correction needs the name of the person who made it. Give your name.")
    return deciding.member(connection, by)
