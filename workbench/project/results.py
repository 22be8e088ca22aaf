"""Project's methods for reading and exporting results."""

from collections.abc import Collection, Iterator
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.analysis import full_text, revisions, verdicts
from workbench.analysis.panel import Panel
from workbench.analysis.verdicts import Board, State
from workbench.errors import InputError
from workbench.project import queries
from workbench.project.full_text import FullText
from workbench.protocol import Stage
from workbench.reporting import exports
from workbench.reporting.results import Results
from workbench.storage import calls, protocols, records, runs

if TYPE_CHECKING:
    import pandas as pd

_REVIEWS = ("done", "failed", "pending")


class Outcomes(FullText):
    def changes(self, viewer: str | None = None) -> revisions.Changes:
        """What the latest edit of the criteria did: verdicts that changed, and decisions made before it."""
        board = queries.board(self, viewer)
        with self._database.read() as connection:
            return revisions.changes(connection, board)

    def spending(self) -> list[calls.Spending]:
        with self._database.read() as connection:
            return calls.spending(connection)

    def status(self) -> dict[str, Any]:
        """Counts and cost. `cost_usd` leaves out the `unpriced_calls`, whose cost is unknown."""
        with self._database.read() as connection, verdicts.collector_paused():
            total, duplicates, no_abstract = records.counts(connection)
            stored, passing = protocols.latest(connection), []
            last = Panel(stored, "full_text")

            def screened() -> Iterator[State]:
                for state in verdicts.stream(connection, Panel(stored)):
                    if last.takes_all or state.verdict == "include":
                        passing.append(state)
                    yield state

            tally = verdicts.tally(screened())
            reports = verdicts.at_full_text(connection, last, passing)
            spending = calls.spending(connection)
            progress = runs.latest(connection)
        later = verdicts.tally(reports)
        examples = tally.examples | later.examples
        sums = ("cost_usd", "unpriced_calls", "unanswered_calls", "calls", "input_tokens", "output_tokens")
        return {
            "records": total,
            "duplicates": duplicates,
            "without_abstract": no_abstract,
            "reviews": {state: tally.reviews[state] + later.reviews[state] for state in _REVIEWS},
            "verdicts": {verdict: tally.verdicts[verdict] for verdict in verdicts.VERDICTS},
            "disagreements": tally.disagreements,
            "decided_by_people": tally.by_people,
            "conflicts": tally.conflicts,
            "full_text": full_text.summary(reports, queries.full_text_people(self))
            | {"reviews": {state: later.reviews[state] for state in _REVIEWS}},
            "failures": [
                {"reviewer": name, "cause": cause, "count": count, "example": examples[name, cause]}
                for (name, cause), count in (tally.failures + later.failures).most_common()
            ],
            **{name: sum(getattr(entry, name) for entry in spending) for name in sums},
            "cost_usd": round(sum((entry.cost_usd for entry in spending), 0.0), 10),
            "running": bool(progress and progress.running),
        }

    def agreement(self, stage: Stage = "abstract") -> "pd.DataFrame":
        """Counts and Cohen's kappas, with 95% intervals, for each pair of reviewers or people."""
        import pandas as pd

        from workbench.analysis.agreement import between_reviewers, with_people

        board = queries.board(self, stage=stage)
        return pd.DataFrame([pair.summary() for pair in (*between_reviewers(board), *with_people(board))])

    def results(self) -> "pd.DataFrame":
        """The default export."""
        with self._database.read() as connection:
            return Results(connection, *self._both_stages()).frame()

    def export(
        self,
        path: str | PathLike[str],
        *,
        only: str | Collection[str] | None = None,
        full_text: str | Collection[str] | None = None,
        duplicates: bool = True,
        viewer: str | None = None,
        reader: str | None = None,
    ) -> Path:
        """Write the results in the format that the file's ending names; `only` and `full_text` pick verdicts."""
        target = Path(path).expanduser()
        write = exports.writer_for(target)
        wanted, at_full_text = _verdicts(only), _verdicts(full_text)
        if target.resolve() == self.path:
            raise InputError("That is the project file itself. Export to another name.")
        with self._database.read() as connection, exports.replacing(target) as file:
            results = Results(connection, *self._both_stages(viewer, reader))
            write(file, results.columns, results.rows(wanted, duplicates, at_full_text))
        return target

    def _both_stages(self, viewer: str | None = None, reader: str | None = None) -> tuple[Board, Board]:
        """A blind `viewer` gets the records that they decided at either stage, and only that stage's verdicts."""
        boards = queries.board(self), queries.full_text_board(self, reader=None if viewer else reader)
        if not viewer:
            return boards
        own = [board.decided_by(viewer).decided for board in boards]
        first, second = (
            full_text.veiled(board, board.states.keys() - mine, advice=True)
            for board, mine in zip(boards, own, strict=True)
        )
        return first._replace(states={key: first.states[key] for key in sorted(own[0] | own[1])}), second


def _verdicts(chosen: str | Collection[str] | None) -> Collection[str]:
    wanted = [chosen] if isinstance(chosen, str) else chosen or ()
    if unknown := set(wanted).difference(verdicts.VERDICTS):
        raise InputError(f'"{unknown.pop()}" is not a verdict. Use include, exclude, unsure or pending.')
    return wanted
