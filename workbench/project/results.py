"""Project's methods for reading and exporting results."""

from collections.abc import Collection
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.analysis import revisions, verdicts
from workbench.analysis.panel import Panel
from workbench.errors import InputError
from workbench.project.base import ProjectFile
from workbench.reporting import exports
from workbench.reporting.results import Results
from workbench.storage import calls, protocols, records, runs

if TYPE_CHECKING:
    import pandas as pd


class Outcomes(ProjectFile):
    def outdated_protocols(self) -> set[int]:
        with self._database.read() as connection:
            return revisions.outdated_protocols(connection)

    def changes(self, viewer: str | None = None) -> revisions.Changes:
        """What the latest edit of the criteria did: verdicts that changed, and decisions made before it."""
        board = self.board(viewer)
        with self._database.read() as connection:
            return revisions.changes(connection, board)

    def spending(self) -> list[calls.Spending]:
        with self._database.read() as connection:
            return calls.spending(connection)

    def status(self) -> dict[str, Any]:
        """Counts and cost. `cost_usd` leaves out the `unpriced_calls`, whose cost is unknown."""
        with self._database.read() as connection:
            total, duplicates, no_abstract = records.counts(connection)
            tally = verdicts.tally(verdicts.stream(connection, Panel(protocols.latest(connection))))
            spending = calls.spending(connection)
            progress = runs.latest(connection)
        sums = ("cost_usd", "unpriced_calls", "unanswered_calls", "calls", "input_tokens", "output_tokens")
        return {
            "records": total,
            "duplicates": duplicates,
            "without_abstract": no_abstract,
            "reviews": {state: tally.reviews[state] for state in ("done", "failed", "pending")},
            "verdicts": {verdict: tally.verdicts[verdict] for verdict in verdicts.VERDICTS},
            "disagreements": tally.disagreements,
            "decided_by_people": tally.by_people,
            "conflicts": tally.conflicts,
            "failures": [
                {"reviewer": name, "cause": cause, "count": count, "example": tally.examples[name, cause]}
                for (name, cause), count in tally.failures.most_common()
            ],
            **{name: sum(getattr(entry, name) for entry in spending) for name in sums},
            "cost_usd": round(sum((entry.cost_usd for entry in spending), 0.0), 10),
            "running": bool(progress and progress.running),
        }

    def agreement(self) -> "pd.DataFrame":
        """Counts and Cohen's kappas, with 95% intervals, for each pair of reviewers or people."""
        import pandas as pd

        from workbench.analysis.agreement import between_reviewers, with_people

        board = self.board()
        return pd.DataFrame([pair.summary() for pair in (*between_reviewers(board), *with_people(board))])

    def results(self) -> "pd.DataFrame":
        """The default export."""
        with self._database.read() as connection:
            return Results(connection, self.board()).frame()

    def export(
        self,
        path: str | PathLike[str],
        *,
        only: str | Collection[str] | None = None,
        duplicates: bool = True,
        viewer: str | None = None,
    ) -> Path:
        """Write the results in the format that the file's ending names; `only` picks verdicts."""
        target = Path(path).expanduser()
        write = exports.writer_for(target)
        wanted = [only] if isinstance(only, str) else only
        if unknown := set(wanted or ()).difference(verdicts.VERDICTS):
            raise InputError(f'"{unknown.pop()}" is not a verdict. Use include, exclude, unsure or pending.')
        if target.resolve() == self.path:
            raise InputError("That is the project file itself. Export to another name.")
        with self._database.read() as connection, exports.replacing(target) as file:
            results = Results(connection, self.board(viewer))
            write(file, results.columns, results.rows(wanted, duplicates))
        return target
