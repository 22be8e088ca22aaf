"""Project's methods for retrieving reports and grouping them into studies."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from workbench import deciding
from workbench.analysis import full_text
from workbench.analysis.verdicts import Board
from workbench.errors import InputError
from workbench.project.base import ProjectFile
from workbench.records import Record
from workbench.reporting import citations
from workbench.storage import decisions, records, retrievals, studies


class FullText(ProjectFile):
    def set_retrieval(self, record_id: int, state: str | None, *, by: str, note: str = "") -> None:
        """Mark a report as not_retrieved, awaiting_classification or ongoing. None takes the mark off."""
        with self._database.write() as connection:
            deciding.set_retrieval(connection, int(record_id), state, by, note)

    def retrieval_history(self, record_id: int) -> list[retrievals.Retrieval]:
        """Who marked a report, when and why. Oldest first."""
        with self._database.read() as connection:
            kept_id = deciding.kept_id(connection, int(record_id))
            return retrievals.history(connection, [kept_id])[kept_id]

    def to_retrieve(self) -> list[Record]:
        """The reports sought that have no readable document, no state and no full-text decision."""
        ids = full_text.to_retrieve(self.board(stage="full_text"))
        with self._database.read() as connection:
            return list(records.load(connection, ids))

    def export_to_retrieve(self, path: str | PathLike[str]) -> Path:
        """Write that list as .csv or .ris."""
        citations.write_wanted(target := self._target(path), self.to_retrieve())
        return target

    def full_text_people(self) -> int:
        """How many people each full text needs."""
        with self._database.read() as connection:
            return self.team.at("full_text").people_needed(decisions.people(connection))

    def withheld_from(self, reader: str) -> set[int]:
        """The reports that others have decided, and that still need a blind decision which `reader` could give."""
        if not self.team.at("full_text").blind:
            return set()
        board, needed = self.board(stage="full_text"), self.full_text_people()
        decided = ((key, board.states[key].people) for key in board.decided)
        return {key for key, people in decided if not (people.decided_by(reader) or people.enough(needed))}

    def full_text_board(self, viewer: str | None = None, reader: str | None = None) -> Board:
        """The stage as a person may see it: a `viewer` in blind mode, or a `reader` when only this stage is blind."""
        board = self.board(viewer, "full_text")
        return board if viewer or reader is None else full_text.veiled(board, self.withheld_from(reader))

    def export_excluded(
        self, path: str | PathLike[str], *, viewer: str | None = None, reader: str | None = None
    ) -> Path:
        """Write the reports excluded at full text, each with its citation and primary reason, as .csv or .ris."""
        target, board = self._target(path), self.full_text_board(viewer, reader)
        with self._database.read() as connection:
            citations.write_excluded(target, citations.excluded(connection, board))
        return target

    def group_reports(self, record_ids: Iterable[int], *, by: str) -> None:
        """Say that these report one study. Studies that they are already in are joined."""
        with self._database.write() as connection:
            deciding.group_reports(connection, [int(each) for each in record_ids], by)

    def ungroup_report(self, record_id: int, *, by: str) -> None:
        """Make a report a study of its own again."""
        with self._database.write() as connection:
            deciding.ungroup_report(connection, int(record_id), by)

    def studies(self) -> list[list[int]]:
        """The record ids of each study that has several reports."""
        with self._database.read() as connection:
            return studies.groups(connection)

    def _target(self, path: str | PathLike[str]) -> Path:
        if (target := Path(path).expanduser()).resolve() == self.path:
            raise InputError("That is the project file itself. Export to another name.")
        return target
