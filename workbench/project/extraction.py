"""Project's methods for extracted data, and people's corrections of it."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench import deciding
from workbench.analysis import extraction, field_values
from workbench.analysis.dossier import Dossier
from workbench.analysis.extraction import Extracted
from workbench.analysis.panel import Panel, Seat
from workbench.analysis.verdicts import Board, State
from workbench.errors import InputError
from workbench.project.base import ProjectFile
from workbench.protocol import Stage
from workbench.reporting import exports
from workbench.reporting.extracted import ExtractedTable
from workbench.storage import corrections, protocols, settings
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
            found = extraction.extractor(Panel(protocols.latest(connection)), reviewer, field)
            value = field_values.read(field, found.fields[field], value)
            person = _member(connection, by)
            corrections.add(connection, Correction(int(record_id), found.name, field, value, person, note))

    def withdraw_correction(
        self, record_id: int, field: str, *, by: str, reviewer: str | None = None, note: str = ""
    ) -> None:
        """Go back to the model's value. The correction stays in the history."""
        with self._database.write() as connection:
            kept_id = deciding.kept_id(connection, int(record_id))
            name = extraction.extractor(Panel(protocols.latest(connection)), reviewer, field).name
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
        board = self.board()
        with self._database.read() as connection:
            return ExtractedTable(connection, board, extraction.extractor(board.panel, reviewer)).frame()

    def export_extraction(
        self, path: str | PathLike[str], reviewer: str | None = None, *, viewer: str | None = None
    ) -> Path:
        """Write that table as CSV."""
        target, board = Path(path).expanduser(), self.board(viewer)
        if target.suffix.lower() != ".csv" or target.resolve() == self.path:
            raise InputError(f"Extracted data cannot be written to {target.name}. Give a new name ending in .csv.")
        found = extraction.extractor(board.panel, reviewer)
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

    def dossier(self, record_id: int, stage: Stage = "abstract") -> Dossier:
        """With the corrections of each answer under its "_corrections"."""
        found = super().dossier(record_id, stage)
        if not extraction.extractors(found.panel):
            return found
        with self._database.read() as connection:
            made = extraction.standing(connection, [found.state.id]).get(found.state.id, {})
        answers = [
            (vote, body | {"_corrections": own} if (own := made.get(vote.seat.reviewer.name)) else body)
            for vote, body in found.answers
        ]
        return found._replace(answers=answers)


def _member(connection: Connection, by: str) -> str:
    if not str(by or "").strip():
        raise InputError("A correction needs the name of the person who made it. Give your name.")
    if (person := deciding.person(by)) in settings.team(connection).removed:
        raise InputError(f"{by} is listed as having left the team. An owner can change that on the Team page.")
    return person
