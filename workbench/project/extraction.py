"""Project's methods for extracted data, and people's corrections of it."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench import deciding
from workbench.analysis import extraction, field_values
from workbench.analysis.extraction import Extracted
from workbench.analysis.panel import Panel, Seat
from workbench.analysis.verdicts import Board, State
from workbench.errors import InputError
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

    def corrections_stamp(self) -> int:
        """Changes with every correction."""
        with self._database.read() as connection:
            return corrections.latest_id(connection)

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

    def extracted_ids(self, board: Board, reviewer: str, unverified: bool = False) -> list[int]:
        found = extraction.extractor(board.panel, reviewer)
        with self._database.read() as connection:
            return (extraction.unverified if unverified else extraction.covered)(connection, board, found)

    def extracted(self, board: Board, reviewer: str, ids: Iterable[int]) -> list[Extracted]:
        with self._database.read() as connection:
            return list(extraction.rows(connection, board, extraction.extractor(board.panel, reviewer), ids))

    def outputs(
        self, board: Board, states: Sequence[State], seats: Sequence[Seat]
    ) -> dict[tuple[int, Seat], dict[str, Any]]:
        with self._database.read() as connection:
            return extraction.outputs_of(connection, board.panel, states, seats)

    def distribution(self, board: Board, seat: Seat, output: str) -> list[Any]:
        with self._database.read() as connection:
            return extraction.distribution(connection, board, seat, output)

    def _extractor(self, name: str | None, viewer: str | None = None) -> tuple[Board, Reviewer]:
        """A reviewer that sits at both stages stands by what it read in the full text."""
        with self._database.read() as connection:
            found = extraction.extractor(_last_panel(connection), name)
        return self.board(viewer, "full_text" if found.full_text else "abstract"), found


def _last_panel(connection: Connection) -> Panel:
    return Panel(protocols.latest(connection), "full_text")


def _member(connection: Connection, by: str) -> str:
    if not str(by or "").strip():
        raise InputError("A correction needs the name of the person who made it. Give your name.")
    return deciding.member(connection, by)
