"""Project: the one door to a review, for the app, the notebook and the command line."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench import deciding
from workbench.analysis import dossier, verdicts
from workbench.analysis.panel import Panel
from workbench.errors import InputError
from workbench.importing import importer
from workbench.importing.importer import Importable, OnProgress
from workbench.importing.table import Choices
from workbench.protocol import Protocol, Reviewer, Stage
from workbench.records import Record
from workbench.reporting import exports
from workbench.reporting.results import Results
from workbench.running import setup, trial
from workbench.running.run import Run
from workbench.storage import calls, imports, protocols, records, runs
from workbench.storage.database import Database
from workbench.storage.imports import Import, Search
from workbench.storage.runs import Progress

if TYPE_CHECKING:
    import pandas as pd


class Project:
    """One review in one SQLite file, opened or created. Threads may share it, and processes the file."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path).expanduser().resolve()
        self._database = Database(self.path)
        self._boards = verdicts.BoardCache(self._database)

    def __repr__(self) -> str:
        return f"Project({str(self.path)!r})"

    # Records

    def import_records(
        self,
        records: "Importable | Sequence[Importable]",
        *,
        keep_duplicates: bool = False,
        title_column: str | None = None,
        abstract_column: str | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        progress: OnProgress | None = None,
    ) -> list[Import]:
        """Import files or DataFrames: all of them or, on an error, none."""
        report = progress or (lambda activity, share: None)
        choices = Choices(title_column, abstract_column, sheet, encoding)
        items: Any = records if isinstance(records, list | tuple) else [records]
        batch = [staged for item in items for staged in importer.stage(item, choices, Search(), report)]
        return importer.store(self._database, batch, report)

    def imports(self) -> list[Import]:
        with self._database.read() as connection:
            return imports.listing(connection)

    def columns(self) -> list[str]:
        """The columns that came with the data, besides title, abstract and DOI."""
        with self._database.read() as connection:
            return imports.columns(connection)

    def records(self, ids: Iterable[int]) -> list[Record]:
        wanted = list(ids)
        with self._database.read() as connection:
            found = {record.id: record for record in records.load(connection, wanted)}
        return [found[record_id] for record_id in wanted if record_id in found]

    def search(self, query: str) -> set[int]:
        """The screened records whose title, abstract, authors or DOI hold every word of the query."""
        with self._database.read() as connection:
            return records.search(connection, query)

    def counts(self) -> tuple[int, int, int]:
        """Records, duplicates among them, and screened records without an abstract."""
        with self._database.read() as connection:
            return records.counts(connection)

    # Protocol

    @property
    def protocol(self) -> Protocol:
        with self._database.read() as connection:
            stored = protocols.latest(connection)
        return stored.protocol if stored else Protocol()

    def set_protocol(self, protocol: Protocol) -> None:
        """Make this the current protocol. Earlier ones and their reviews are kept, so going back is free."""
        if not isinstance(protocol, Protocol):
            raise InputError("set_protocol needs a Protocol. To read a file, use Protocol.from_toml(path).")
        with self._database.write() as connection:
            setup.store_protocol(connection, protocol)

    def try_reviewer(self, reviewer: Reviewer | str, record_id: int, *, key: str | None = None) -> trial.Trial:
        """Ask one reviewer about one record now, under the current criteria."""
        protocol = self.protocol
        chosen = protocol.reviewer(reviewer) if isinstance(reviewer, str) else reviewer
        return trial.try_reviewer(self._database, protocol, chosen, self.dossier(record_id).record, key)

    # Running

    def start(
        self,
        protocol: Protocol | None = None,
        *,
        budget: float | None = None,
        limit: int | None = None,
        pilot: int | None = None,
        keys: Mapping[str, str] | None = None,
    ) -> Run:
        """Do the missing reviews in the background, and return at once.

        `protocol` becomes the current one. `budget` is a hard cap in US dollars. `limit` takes the first so many
        records with work left, and `pilot` as many at random. `keys` gives API keys by reviewer name.
        """
        chosen = protocol or self.protocol
        return Run(self._database, chosen, budget=budget, limit=limit, pilot=pilot, keys=keys or {})

    def run(
        self,
        protocol: Protocol | None = None,
        *,
        budget: float | None = None,
        limit: int | None = None,
        pilot: int | None = None,
        keys: Mapping[str, str] | None = None,
        show_progress: bool = True,
    ) -> Progress:
        """Like `start`, but waits for the end. An interrupt saves the calls in flight before it is raised."""
        from workbench.running.display import follow

        return follow(self.start(protocol, budget=budget, limit=limit, pilot=pilot, keys=keys), show_progress)

    def stop(self) -> None:
        """Ask the live run to stop, whichever process holds it."""
        with self._database.write() as connection:
            runs.request_stop(connection)

    def progress(self) -> Progress | None:
        """The latest run, if there has been one."""
        with self._database.read() as connection:
            return runs.latest(connection)

    # Results

    def board(self) -> verdicts.Board:
        """Where every screened record stands."""
        return self._boards.current()

    def dossier(self, record_id: int) -> dossier.Dossier:
        with self._database.read() as connection:
            panel = Panel(protocols.latest(connection))
            return dossier.gather(connection, panel, deciding.kept_id(connection, int(record_id)))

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
        """Counts and Cohen's kappas, with 95% intervals, for each pair of reviewers."""
        import pandas as pd

        from workbench.analysis.agreement import between_reviewers

        return pd.DataFrame([pair.summary() for pair in between_reviewers(self.board())])

    def results(self) -> "pd.DataFrame":
        """The default export."""
        with self._database.read() as connection:
            return Results(connection, self.board()).frame()

    def export(self, path: str | PathLike[str], *, only: str | Collection[str] | None = None) -> Path:
        """Write the results in the format that the file's ending names; `only` picks verdicts."""
        target = Path(path).expanduser()
        write = exports.writer_for(target)
        wanted = [only] if isinstance(only, str) else only
        if unknown := set(wanted or ()).difference(verdicts.VERDICTS):
            raise InputError(f'"{unknown.pop()}" is not a verdict. Use include, exclude, unsure or pending.')
        if target.resolve() == self.path:
            raise InputError("That is the project file itself. Export to another name.")
        with self._database.read() as connection, exports.replacing(target) as file:
            results = Results(connection, self.board())
            write(file, results.columns, results.rows(wanted))
        return target

    # Decisions

    def decide(
        self,
        record_id: int,
        verdict: str,
        *,
        by: str,
        note: str = "",
        reason: str = "",
        stage: Stage = "abstract",
        origin: str = "queue",
    ) -> None:
        """Record include, exclude or unsure; "clear" withdraws the person's decision."""
        with self._database.write() as connection:
            choice = [(int(record_id), verdict)]
            deciding.record(connection, choice, by=by, stage=stage, reason=reason, note=note, origin=origin)

    def undo(self, *, by: str, stage: Stage = "abstract") -> list[int]:
        """Take back the person's latest action. Gives its records' ids, or none if there was nothing to undo."""
        with self._database.write() as connection:
            return deciding.undo(connection, by, stage)
