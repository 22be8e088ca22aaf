"""Project's methods for the protocol and for runs."""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from workbench.analysis import examples, queues
from workbench.errors import InputError
from workbench.project import queries
from workbench.project.base import ProjectFile
from workbench.protocol import Example, Protocol, Reviewer, Stage
from workbench.reviewing.events import Event
from workbench.running import consent, estimates, keyring, setup, supplies, transcripts, trial
from workbench.running.chat import Chat
from workbench.running.run import Run
from workbench.storage import protocols, runs
from workbench.storage.runs import Progress

Code = Iterable[Callable[..., Any]]


class Runs(ProjectFile):
    def set_protocol(self, protocol: Protocol, *, trust: bool = False) -> None:
        """Make this the current protocol. Earlier ones and their reviews are kept, so going back is free.

        `trust` agrees to its `permissions`.
        """
        if not isinstance(protocol, Protocol):
            raise InputError("set_protocol needs a Protocol. To read a file, use Protocol.from_toml(path).")
        if trust:
            consent.give(protocol)
        with self._database.write() as connection:
            setup.store_protocol(connection, protocol)
        supplies.remember(self.path, protocol.panel)

    def permissions(self, protocol: Protocol | None = None) -> list[str]:
        """The files that a protocol from a file would read, and the keys it would send, that need your consent."""
        return consent.pending(protocol or self.protocol)

    def examples(self, count: int = 4, *, record_ids: Iterable[int] | None = None) -> tuple[Example, ...]:
        """People's decisions as examples for a reviewer. `evaluate` leaves out the records that are so used."""
        board = queries.board(self)
        with self._database.read() as connection:
            return examples.pick(connection, board, count, record_ids)

    def preview(self, reviewer: Reviewer | str, record_id: int) -> list[dict[str, Any]]:
        """The messages that a reviewer would be sent about a record, without earlier answers. Nothing is called."""
        protocol = self.protocol
        chosen = protocol.reviewer(reviewer) if isinstance(reviewer, str) else reviewer
        return trial.preview(self._database, protocol, chosen, queries.dossier(self, record_id).record)

    def transcript(self, record_id: int, stage: Stage = "abstract") -> list[transcripts.Turn]:
        """Each reviewer's prompt, replies, answer and cost for a record, round by round."""
        found = queries.dossier(self, record_id, stage)
        with self._database.read() as connection:
            return transcripts.transcript(self._database, connection, found)

    def earlier_protocols(self) -> list[tuple[str, Protocol]]:
        """Each protocol that has been run, latest first, with its number and time."""
        with self._database.read() as connection:
            stored = [protocols.load(connection, key) for key in dict.fromkeys(protocols.were_run(connection)[::-1])]
        return [
            (f"Version {entry.id}, {entry.created_at[:16].replace('T', ' ')} UTC", entry.protocol) for entry in stored
        ]

    def remember_key(self, reviewer: Reviewer, key: str) -> None:
        """Keep an API key in this process's memory, for this project and this reviewer's endpoint only."""
        keyring.remember(self.path, self.protocol.resolved(reviewer), key)

    def try_reviewer(
        self,
        reviewer: Reviewer | str,
        record_id: int,
        *,
        viewer: str | None = None,
        on_event: Callable[[Event], None] | None = None,
    ) -> trial.Trial:
        """Ask one reviewer about one record now, under the current criteria. Blind mode applies to a `viewer`."""
        protocol, found = self.protocol, queries.dossier(self, record_id)
        if viewer is not None and queues.hidden(found.state, self.team, viewer):
            raise InputError("Blind mode is on. Choose a record that you have decided, or turn it off for the team.")
        chosen = protocol.reviewer(reviewer) if isinstance(reviewer, str) else reviewer
        return trial.try_reviewer(self._database, protocol, chosen, found.record, on_event)

    def chat(
        self, reviewer: Reviewer | str, record_id: int | None = None, *, budget: float | None = None, code: Code = ()
    ) -> Chat:
        """A conversation with an LLM reviewer about one record, or about them all. `budget` caps the whole of it."""
        protocol = self.protocol
        chosen = protocol.reviewer(reviewer) if isinstance(reviewer, str) else reviewer
        supplies.remember(self.path, (), code)
        record = None if record_id is None else queries.dossier(self, record_id).record
        return Chat(self._database, protocol, chosen, record, budget)

    def estimate(self, protocol: Protocol | None = None) -> list[estimates.Estimate]:
        """Calls, tokens and a cost range for each LLM reviewer's missing reviews. Nothing is called or changed."""
        board = None if protocol else queries.board(self)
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
        code: Code = (),
        trust: bool = False,
    ) -> Run:
        """Do the missing reviews in the background, and return at once.

        `protocol` becomes the current one. `budget` is a hard cap in US dollars. `limit` takes the first so many
        records with work left, and `pilot` as many at random. `keys` gives API keys by reviewer name, and `code` the
        Python functions and classes that a stored protocol names. `trust` agrees to the protocol's `permissions`.
        """
        chosen = protocol or self.protocol
        if trust:
            consent.give(chosen)
        supplies.remember(self.path, chosen.panel, code)
        known = keyring.for_protocol(self.path, chosen) | dict(keys or {})
        return Run(self._database, chosen, budget=budget, limit=limit, pilot=pilot, keys=known)

    def run(
        self,
        protocol: Protocol | None = None,
        *,
        budget: float | None = None,
        limit: int | None = None,
        pilot: int | None = None,
        keys: Mapping[str, str] | None = None,
        code: Code = (),
        trust: bool = False,
        show_progress: bool = True,
    ) -> Progress:
        """Like `start`, but waits for the end. An interrupt saves the calls in flight before it is raised."""
        from workbench.running.display import follow

        handle = self.start(protocol, budget=budget, limit=limit, pilot=pilot, keys=keys, code=code, trust=trust)
        return follow(handle, show_progress)

    async def arun(self, protocol: Protocol | None = None, **options: Any) -> Progress:
        """`run` for asyncio, with the options of `start`. Cancelling it stops the run cleanly."""
        return await (await asyncio.to_thread(self.start, protocol, **options))

    def stop(self) -> None:
        """Ask the live run to stop, whichever process holds it."""
        with self._database.write() as connection:
            runs.request_stop(connection)

    def progress(self) -> Progress | None:
        """The latest run, if there has been one."""
        with self._database.read() as connection:
            return runs.latest(connection)
