"""Project's methods for retrieving reports and grouping them into studies."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from workbench import deciding
from workbench.analysis import full_text
from workbench.errors import InputError
from workbench.project import queries
from workbench.project.base import ProjectFile
from workbench.records import Record
from workbench.reporting import citations
from workbench.storage import records, retrievals, studies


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
        ids = full_text.to_retrieve(queries.board(self, stage="full_text"))
        with self._database.read() as connection:
            return list(records.load(connection, ids))

    def export_to_retrieve(self, path: str | PathLike[str]) -> Path:
        """Write that list as .csv or .ris."""
        citations.write_wanted(target := self._target(path), self.to_retrieve())
        return target

    def export_excluded(
        self, path: str | PathLike[str], *, viewer: str | None = None, reader: str | None = None
    ) -> Path:
        """Write the reports excluded at full text, each with its citation and primary reason, as .csv or .ris."""
        target, board = self._target(path), queries.full_text_board(self, viewer, reader)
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
