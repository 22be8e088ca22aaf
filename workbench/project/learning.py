"""Project's methods for the queue that learns."""

from os import PathLike
from typing import TYPE_CHECKING, Any

from workbench.project import queries
from workbench.project.base import ProjectFile
from workbench.running import learning
from workbench.running.learning import Order

if TYPE_CHECKING:
    from workbench.importing.importer import OnProgress


class Learning(ProjectFile):
    def __init__(self, path: str | PathLike[str]) -> None:
        super().__init__(path)
        self._learner = learning.Learner(self._database)

    def likely_order(self) -> Order:
        """Every screened record, likeliest first. It never waits: after a change, a later call has the new order."""
        return self._learner.order(lambda: queries.board(self))

    def simulate(self, label: str, *, seed: int = 0, progress: "OnProgress | None" = None) -> dict[str, Any]:
        """Replay the queue on a column of labels, each revealed when its record is read. It changes nothing."""
        return learning.simulate(self._database, queries.board(self), label, seed, progress)
