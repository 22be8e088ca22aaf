"""Project's methods for judging the reviewers."""

from typing import Any

from workbench.analysis import accuracy
from workbench.errors import InputError
from workbench.project import queries
from workbench.project.base import ProjectFile
from workbench.running import setup
from workbench.storage import protocols


class Judging(ProjectFile):
    def evaluate(
        self,
        label: str | None = None,
        *,
        target_recall: float = 0.95,
        confidence: float = 0.95,
        viewer: str | None = None,
    ) -> dict[str, Any]:
        """The panel and each reviewer against a label column or, with none, against people's decisions."""
        whole = queries.board(self)
        board = whole.decided_by(viewer) if viewer else whole
        with self._database.read() as connection:
            return accuracy.evaluate(connection, board, whole, label, target_recall, confidence)

    def set_cutoff(self, cutoff: float | None) -> None:
        """Make a cut-off on priority the panel's rule, or with None go back to its vote. No review is redone."""
        with self._database.write() as connection:
            stored = protocols.latest(connection)
            if stored is None:
                raise InputError("There is no panel yet. Choose reviewers and run them before setting a cut-off.")
            setup.store_protocol(connection, stored.protocol.replace(priority_cutoff=cutoff))
