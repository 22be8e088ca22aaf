"""Project: the one door to a review, for the app, the notebook and the command line."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench import deciding
from workbench.analysis import dossier, revisions, verdicts
from workbench.analysis.panel import Panel
from workbench.errors import InputError
from workbench.importing import earlier, grouping, importer, table
from workbench.importing.importer import Importable, OnProgress
from workbench.importing.table import Choices
from workbench.protocol import Protocol, Reviewer, Stage, Team
from workbench.records import Record
from workbench.reporting import exports
from workbench.reporting.results import Results
from workbench.running import estimates, setup, trial
from workbench.running.run import Run
from workbench.storage import annotations, calls, decisions, imports, links, protocols, records, runs, settings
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
        search: Search | None = None,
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
        batch = [staged for item in items for staged in importer.stage(item, choices, search or Search(), report)]
        return importer.store(self._database, batch, not keep_duplicates, report)

    def add_record(
        self, title: str, abstract: str = "", *, authors: str = "", year: str = "", journal: str = "", doi: str = ""
    ) -> Import:
        """Add one record that was found by another method, such as a reference list."""
        if not title.strip():
            raise InputError("Give the record a title.")
        cells = {"title": title, "abstract": abstract, "authors": authors, "year": str(year), "journal": journal}
        record = table.to_record(cells | {"doi": doi}, {name: name for name in (*cells, "doi")})
        return self.import_records(record, search=Search(kind="other"))[0]

    def describe_import(self, import_id: int, search: Search) -> None:
        with self._database.write() as connection:
            imports.describe(connection, import_id, search)

    def undo_import(self, import_id: int) -> None:
        """Set an import's records aside. Importing the file again brings back their reviews and decisions."""
        with self._database.write() as connection:
            importer.undo(connection, import_id)

    def import_decisions(
        self, file: "Importable | None" = None, *, column: str | None = None, by: str = "Imported"
    ) -> earlier.Brought:
        """Bring in decisions from a column of the records, or from a file: with no column, of known includes."""
        listed = None if file is None else list(importer.read(file))
        with self._database.write() as connection:
            return earlier.bring_in(connection, listed, column, by)

    def imports(self) -> list[Import]:
        with self._database.read() as connection:
            return imports.listing(connection)

    def doubtful_pairs(self) -> list[links.Link]:
        """Possible duplicates that wait for a person."""
        with self._database.read() as connection:
            return grouping.doubtful(connection)

    def duplicate_groups(self) -> list[list[int]]:
        """The record ids of each group, the kept record first."""
        with self._database.read() as connection:
            return grouping.groups(connection)

    def compare(self, ids: Sequence[int]) -> list[tuple[Record, str]]:
        """Records as they were imported, each with the name of its source."""
        with self._database.read() as connection:
            sources = records.sources(connection, ids)
            found = {record.id: record for record in records.originals(connection, ids)}
        return [(found[record_id], sources[record_id]) for record_id in ids if record_id in sources]

    def link(self, first: int, second: int) -> None:
        """Say that two records are the same."""
        with self._database.write() as connection:
            grouping.link(connection, int(first), int(second))

    def unlink(self, record_id: int, other: int | None = None) -> None:
        """Take a record out of its group, or say that it is not the same as `other`."""
        with self._database.write() as connection:
            grouping.unlink(connection, int(record_id), other and int(other))

    def columns(self) -> list[str]:
        """The columns that came with the data, besides title, abstract and DOI."""
        with self._database.read() as connection:
            return imports.columns(connection)

    def records(self, ids: Iterable[int]) -> list[Record]:
        wanted = list(ids)
        with self._database.read() as connection:
            found = {record.id: record for record in records.load(connection, wanted)}
        return [found[record_id] for record_id in wanted if record_id in found]

    def search(self, query: str, *, viewer: str | None = None) -> set[int]:
        """The screened records that hold every word of the query, or that match #12 or tag:name."""
        with self._database.read() as connection:
            if query.lower().startswith("tag:"):
                return annotations.tagged(connection, query[4:], viewer)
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

    def earlier_protocols(self) -> list[tuple[str, Protocol]]:
        """Each protocol that has been run, latest first, with its number and time."""
        with self._database.read() as connection:
            stored = [protocols.load(connection, key) for key in dict.fromkeys(protocols.were_run(connection)[::-1])]
        return [
            (f"Version {entry.id}, {entry.created_at[:16].replace('T', ' ')} UTC", entry.protocol) for entry in stored
        ]

    def try_reviewer(self, reviewer: Reviewer | str, record_id: int, *, key: str | None = None) -> trial.Trial:
        """Ask one reviewer about one record now, under the current criteria."""
        protocol = self.protocol
        chosen = protocol.reviewer(reviewer) if isinstance(reviewer, str) else reviewer
        return trial.try_reviewer(self._database, protocol, chosen, self.dossier(record_id).record, key)

    # Running

    def estimate(self, protocol: Protocol | None = None) -> list[estimates.Estimate]:
        """Calls, tokens and a cost range for each LLM reviewer's missing reviews. Nothing is called or changed."""
        board = None if protocol else self.board()
        with self._database.read() as connection:
            return estimates.estimate(connection, protocol or self.protocol, board)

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

    def board(self, viewer: str | None = None) -> verdicts.Board:
        """Where every screened record stands; with a `viewer`, only those that this person has decided."""
        board = self._boards.current()
        return board.decided_by(viewer) if viewer else board

    def dossier(self, record_id: int) -> dossier.Dossier:
        with self._database.read() as connection:
            panel = Panel(protocols.latest(connection))
            return dossier.gather(connection, panel, deciding.kept_id(connection, int(record_id)))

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
        saw_models: bool = True,
    ) -> None:
        """Record include, exclude or unsure; "clear" withdraws the person's decision."""
        with self._database.write() as connection:
            choice = [(int(record_id), verdict)]
            deciding.record(
                connection, choice, by=by, stage=stage, reason=reason, note=note, origin=origin, saw_models=saw_models
            )

    def decide_many(
        self,
        record_ids: Iterable[int],
        verdict: str,
        *,
        by: str,
        note: str = "",
        reason: str = "",
        saw_models: bool = True,
    ) -> None:
        """One bulk decision, which one undo takes back. It does not count as reading the records."""
        choices = [(int(record_id), verdict) for record_id in record_ids]
        with self._database.write() as connection:
            deciding.record(connection, choices, by=by, reason=reason, note=note, origin="bulk", saw_models=saw_models)

    def annotate(self, record_id: int, *, by: str, note: str = "", tags: Sequence[str] | None = None) -> None:
        """Add a note to a record, or set the person's tags on it, without deciding it."""
        with self._database.write() as connection:
            annotations.add(connection, deciding.kept_id(connection, int(record_id)), deciding.person(by), note, tags)

    @property
    def team(self) -> Team:
        with self._database.read() as connection:
            return settings.team(connection)

    def set_team(self, team: Team) -> None:
        with self._database.write() as connection:
            settings.put(connection, "team", team.settings())

    def people(self) -> list[str]:
        """Everyone who has made a decision."""
        with self._database.read() as connection:
            return decisions.people(connection)

    def undo(self, *, by: str, stage: Stage = "abstract") -> list[int]:
        """Take back the person's latest action. Gives its records' ids, or none if there was nothing to undo."""
        with self._database.write() as connection:
            return deciding.undo(connection, by, stage)
