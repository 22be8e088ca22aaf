"""Project's methods for stopping and audits."""

from workbench import auditing
from workbench.analysis import bounds, recall
from workbench.analysis.audits import Audit
from workbench.analysis.recall import DEFAULT_DRAWS, RoundRecall
from workbench.project import queries
from workbench.project.base import ProjectFile
from workbench.storage import audits, settings


class Recall(ProjectFile):
    def recall(self, draws: int = DEFAULT_DRAWS) -> list[RoundRecall]:
        """For each search round: the stopping test, every audit, and what a new one would take."""
        board = queries.board(self)
        with self._database.read() as connection:
            return recall.status(connection, board, draws)

    def set_recall_goal(self, target: float = 0.95, confidence: float = 0.95) -> None:
        """The goal of the stopping test, and of each search round whose first audit is still to come."""
        bounds.check_share("recall", target)
        bounds.check_share("confidence", confidence)
        with self._database.write() as connection:
            settings.put(connection, "recall_goal", (target, confidence))

    def start_audit(
        self, size: int | None = None, *, draws: int = DEFAULT_DRAWS, search_round: int | None = None
    ) -> Audit:
        """Freeze the unread records and draw a sample, by default one large enough for the goal.

        A search round's first audit declares `draws`: how many draws and extensions share its error budget.
        """
        queries.board(self)  # most of the deriving is done before the file is locked
        with self._database.write() as connection:
            auditing.start(connection, queries.board(self), size, search_round, draws)
        return auditing.chosen(self.recall(), search_round).audits[-1]

    def extend_audit(self, size: int | None = None, *, search_round: int | None = None) -> Audit:
        """Enlarge the latest audit's sample to `size` in all. This uses one planned draw."""
        with self._database.write() as connection:
            auditing.extend(connection, queries.board(self), size, search_round)
        return auditing.chosen(self.recall(), search_round).audits[-1]

    def audit_sample(self) -> list[int]:
        """The sampled records that are still to be screened, in random order."""
        states = queries.board(self).states
        with self._database.read() as connection:
            return [key for key in audits.sampled(connection) if key in states and not states[key].people.readings]
