"""One run, in background threads, and the handle to watch, wait for or stop it."""

import asyncio
import math
import random
import threading
import time
from collections import deque
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import closing, suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from workbench.analysis import verdicts
from workbench.analysis.panel import Panel
from workbench.errors import InputError, StorageError
from workbench.protocol import Protocol
from workbench.running import setup, supplies
from workbench.running.budget import Budget
from workbench.running.caller import Session
from workbench.running.control import Control, Deferred
from workbench.running.journal import Journal
from workbench.running.local import LocalWork
from workbench.running.scheduler import Scheduler
from workbench.storage import protocols, runs
from workbench.storage.database import Database, transaction
from workbench.storage.runs import Progress

_BEAT = 0.4  # seconds between writes of progress
_RATE_WINDOW = 30.0


def _worth_choosing(state: verdicts.State) -> bool:
    """A pilot of full texts that are not there would show nothing."""
    return any(not vote.review for vote in state.panel.votes) and bool(not state.report or state.report.documents)


class Run:
    """A run in the background. Everything is saved as it arrives, so a later run takes up what is left."""

    def __init__(
        self,
        database: Database,
        protocol: Protocol,
        *,
        budget: float | None,
        limit: int | None,
        pilot: int | None,
        keys: Mapping[str, str],
    ) -> None:
        setup.check_budget(budget)
        if any(count is not None and count < 1 for count in (limit, pilot)):
            raise InputError("The number of records must be 1 or more.")
        with database.read() as connection:
            runs.refuse_if_running(connection)
            setup.check_inputs(connection, protocol)
        warnings = [warning for reviewer in protocol.panel for warning in supplies.check(database.path, reviewer)]
        self._code = {reviewer.name: supplies.recall(database.path, reviewer) for reviewer in protocol.panel}
        self._models = setup.connect_models(protocol, keys, budget)
        with database.write() as connection:
            setup.store_protocol(connection, protocol)
            stored = protocols.latest(connection)
            self._panel = Panel(stored)
            self._stages = [panel for panel in (self._panel, Panel(stored, "full_text")) if panel.seats]
            self._progress = runs.acquire(connection, self._panel.protocol_id or 0, budget)
        self._progress.messages += warnings
        self._database = database
        self._cap, self._limit, self._pilot = budget, limit, pilot
        self._control = Control()
        self._error: Exception | None = None
        self._worked = threading.Event()
        self._ended = threading.Event()
        self._ending: runs.State = "incomplete"
        threading.Thread(target=self._work, name="workbench-run", daemon=True).start()
        threading.Thread(target=self._beat, name="workbench-progress", daemon=True).start()

    @property
    def progress(self) -> Progress:
        return replace(self._progress, messages=list(self._progress.messages))

    @property
    def running(self) -> bool:
        return not self._ended.is_set()

    def wait(self, timeout: float | None = None) -> Progress:
        """Wait for the end, or for `timeout` seconds. Raises the error that stopped the run, if one did."""
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        # In short steps, because an endless wait cannot be interrupted on Windows.
        while self.running and (left := deadline - time.monotonic()) > 0:
            self._ended.wait(min(left, 0.2))
        if self._error and not self.running:
            raise self._error
        return self.progress

    def __await__(self) -> Generator[Any, None, Progress]:
        return self._finish().__await__()

    async def _finish(self) -> Progress:
        try:
            while self.running:
                await asyncio.sleep(0.05)
        except asyncio.CancelledError:
            self.stop()
            raise
        return self.wait()

    def _repr_html_(self) -> str:
        return self.progress._repr_html_()

    def stop(self, *, at_once: bool = False) -> None:
        """Start no more calls. Those in flight are saved first, unless `at_once` gives them up."""
        self._control.stopping.set()
        if at_once:
            self._control.abandoning.set()

    def _work(self) -> None:
        try:
            self._review()
        except Deferred:
            pass
        except CancelledError:  # the process is closing, and has ended the event loop's work
            self._ending = "interrupted"
        except Exception as error:  # noqa: BLE001 - shown with the run, and raised by wait()
            self._error = error
            self._progress.messages.append(str(error) if isinstance(error, StorageError) else f"It stopped: {error!r}")
        finally:
            if self._control.stopping.is_set() and not self._error and self._ending != "done":
                self._ending = "stopped"
            self._worked.set()

    def _review(self) -> None:
        only = self._choose()
        self._progress.total = self._missing(only)
        LocalWork(self._database, self._panel, self._progress, self._control).run(only)
        if self._models:
            from workbench.models import runtime

            self._progress.total = self._progress.done + self._missing(only)
            self._progress.activity = "Reviewing"
            runtime.submit(self._call_models(only)).result()
        if not self._missing(None):
            self._ending = "done"

    async def _call_models(self, only: set[int] | None) -> None:
        with self._database.explained(), closing(Journal(self._database)) as journal:
            session = Session(journal, self._control, Budget(self._cap), self._progress)
            callers = setup.make_callers(session, self._models)
            for panel in self._stages:
                if panel.before and panel.before.seats:  # the abstracts have just decided which full texts are due
                    progress, due = self._progress, await asyncio.to_thread(self._missing, only, [panel])
                    progress.total = progress.done + progress.failed + due
                await Scheduler(session, panel, callers, self._code, only).run()
        if session.budget.exhausted:
            session.warn(f"The budget of ${self._cap:g} has no room for another call. Run again to spend more.")

    def _choose(self) -> set[int] | None:
        if not (self._limit or self._pilot):
            return None
        with self._database.read() as connection:
            states = (state for panel in self._stages for state in verdicts.stream(connection, panel))
            due = (state.id for state in states if _worth_choosing(state))
            if not self._pilot:
                return set(islice(due, self._limit))
            # At random, because files are often sorted by year or relevance.
            ids = list(due)
            return set(random.Random(self._progress.id).sample(ids, min(self._pilot, len(ids))))

    def _missing(self, only: set[int] | None, stages: Sequence[Panel] = ()) -> int:
        missing = 0
        with self._database.read() as connection:
            for panel in stages or self._stages:
                states = (
                    verdicts.stream(connection, panel) if only is None else verdicts.states_of(connection, panel, only)
                )
                missing += sum(not vote.review for state in states for vote in state.panel.votes)
        return missing

    def _beat(self) -> None:
        progress = self._progress
        recent: deque[tuple[float, int]] = deque([(time.monotonic(), 0)], maxlen=int(_RATE_WINDOW / _BEAT))
        # A beat that finds the file locked or full is skipped: the run's own writes report that.
        with suppress(StorageError), self._database.explained(), closing(self._database.connect(1)) as connection:
            connection.execute("PRAGMA synchronous = NORMAL")
            while not self._worked.wait(_BEAT):
                recent.append((time.monotonic(), progress.done + progress.failed))
                progress.rate = max(0.0, (recent[-1][1] - recent[0][1]) / (recent[-1][0] - recent[0][0]))
                progress.total = max(progress.total, progress.done + progress.failed)
                if self._control.stopping.is_set():
                    progress.activity = "Stopping: saving the answers that are on their way"
                with suppress(StorageError), self._database.explained(), transaction(connection):
                    if not runs.update(connection, progress):
                        self.stop()
        self._worked.wait()
        progress.state, progress.activity = self._ending, ""
        # Until the end is written this process holds the lease, so keep trying after waiters are let go.
        while not self._write_end() and self._database.path.exists():
            self._ended.set()
            time.sleep(_BEAT)
        self._ended.set()

    def _write_end(self) -> bool:
        try:
            with self._database.explained(), closing(self._database.connect(2)) as connection:
                runs.update(connection, self._progress)
        except StorageError:
            return False
        return True
