"""Finding the reviews that are due and doing them. There is no stored queue: work is whatever is missing."""

import asyncio
from collections import deque
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from workbench.analysis import verdicts
from workbench.analysis.panel import Panel, Seat, Vote
from workbench.analysis.verdicts import State
from workbench.errors import StorageError
from workbench.models.exchange import CallFailed
from workbench.reviewing.brief import Brief, Case, Supplied
from workbench.reviewing.review import review
from workbench.running import hooks
from workbench.running.caller import PASSING, Caller, RecordLine, Session
from workbench.running.control import Deferred
from workbench.running.shelves import Shelves
from workbench.storage import protocols, records, reviews
from workbench.storage.calls import Subject
from workbench.storage.database import Connection

_PAGE = 200


def earlier_answers(connection: Connection, panel: Panel, state: State, seat: Seat) -> list[tuple[str, Any]]:
    """What a reviewer is shown of the rounds that its own round sees."""
    seen = [(vote.seat, vote.review) for vote in state.panel.votes if vote.seat.round.name in seat.round.sees]
    if not seen:
        return []
    bodies = reviews.answers(connection, [given.id for _, given in seen if given])
    return [(panel.label(other), bodies[given.id]) for other, given in seen if given]


class _Lane:
    """One seat's pass over the records, at its own pace."""

    def __init__(self, seat: Seat, caller: Caller, brief: Brief, backlog: Iterator[int]) -> None:
        self.seat = seat
        self.caller = caller
        self.brief = brief
        self.backlog = backlog
        self.arrivals: deque[int] = deque()  # records that an earlier round has just sent on
        self.busy: set[int] = set()
        self.lost_to_outage: list[int] = []
        self.second_chance: set[int] = set()

    @property
    def has_room(self) -> bool:
        # Twice the limit, so that a record that is waiting to retry leaves no request unused.
        room = 1 if self.caller.failing >= 3 else 2 * self.caller.endpoint.ceiling
        return not self.caller.paused and len(self.busy) < room

    def next_record(self) -> int | None:
        return self.arrivals.popleft() if self.arrivals else next(self.backlog, None)


class Scheduler:
    def __init__(
        self,
        session: Session,
        panel: Panel,
        callers: Mapping[str, Caller],
        code: Mapping[str, Supplied],
        only: Collection[int] | None,
    ) -> None:
        self._session = session
        self._connection = session.journal.connection
        self._panel = panel
        self._callers = callers
        self._only = only
        self._shelves = {
            seat: Shelves(session.journal.database, panel.protocol, seat.reviewer, session.warn)
            for seat in panel.seats
            if panel.before
        }
        self._lanes = {
            seat: _Lane(
                seat,
                callers[seat.reviewer.name],
                Brief(seat.reviewer, protocols.version(self._connection, seat.version_id), code[seat.reviewer.name]),
                self._backlog(seat),
            )
            for seat in panel.seats
            if seat.is_llm
        }
        self._chained = any(round_.when != "always" or round_.sees for round_, _ in panel.rounds)
        self._in_hand: set[tuple[int, int, str]] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self._changed = asyncio.Event()
        self._error: BaseException | None = None

    async def run(self) -> None:
        control = self._session.control
        try:
            while not control.abandoning.is_set():
                self._changed.clear()
                if not control.stopping.is_set():
                    self._start_work()
                if not self._tasks:
                    break
                timer = asyncio.get_running_loop().call_later(0.2, self._changed.set)
                await self._changed.wait()
                timer.cancel()
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)
        if self._error:
            raise self._error

    def _backlog(self, seat: Seat) -> Iterator[int]:
        after = 0
        while members := records.members(self._connection, self._only, after, _PAGE):
            after = members[-1].id
            for state in verdicts.derive(self._connection, self._panel, members):
                if any(vote.seat is seat and not vote.review for vote in state.panel.votes):
                    yield state.id

    def _state(self, record_id: int) -> State | None:
        return next(iter(verdicts.states_of(self._connection, self._panel, [record_id])), None)

    def _start_work(self) -> None:
        for lane in self._lanes.values():
            while lane.has_room and (record_id := lane.next_record()):
                state = self._state(record_id)
                vote = next((vote for vote in state.panel.votes if vote.seat is lane.seat), None) if state else None
                if not state or not vote or vote.review:
                    continue
                key = (record_id, lane.seat.version_id, vote.shown)
                tried = vote.failure and vote.failure.run_id == self._session.progress.id
                if key in self._in_hand or (tried and record_id not in lane.second_chance):
                    continue
                self._session.progress.failed -= bool(tried)
                self._in_hand.add(key)
                lane.busy.add(record_id)
                self._tasks.add(asyncio.create_task(self._work(lane, state, vote)))

    async def _work(self, lane: _Lane, state: State, vote: Vote) -> None:
        try:
            await self._review(lane, state, vote)
        except Deferred:
            pass
        except Exception as error:  # noqa: BLE001 - raised again by run(), once the other calls have settled
            self._error = self._error or error
            self._session.control.stopping.set()
        finally:
            self._in_hand.discard((state.id, lane.seat.version_id, vote.shown))
            lane.busy.discard(state.id)
            self._tasks.discard(asyncio.current_task())
            self._changed.set()

    async def _review(self, lane: _Lane, state: State, vote: Vote) -> None:
        journal, progress = self._session.journal, self._session.progress
        subject = (progress.id, state.id, lane.seat.version_id, vote.shown)
        [record] = records.load(self._connection, [state.id])
        earlier = earlier_answers(self._connection, self._panel, state, lane.seat)
        warn = self._session.warn
        await hooks.fire(lane.brief, "on_start", warn, record)
        shelf = self._shelves[lane.seat].of(record, state.report.documents) if state.report else None
        line = RecordLine(self._callers, lane.seat.reviewer.name, Subject(*subject[1:]))
        try:
            answer = await review(lane.brief, line, Case(record, earlier, shelf))
        except (Deferred, StorageError):
            raise
        except Exception as error:  # noqa: BLE001 - one record's failure stays its own
            failure = error if isinstance(error, CallFailed) else CallFailed("internal", repr(error)[:300])
            await journal.write(reviews.add_failure, *subject, failure.cause, failure.message)
            progress.failed += 1
            if failure.cause in PASSING and state.id not in lane.second_chance:
                lane.lost_to_outage.append(state.id)
            await hooks.fire(lane.brief, "on_error", warn, record, failure)
            return
        await journal.write(reviews.add, *subject, answer)
        progress.done += 1
        if len(lane.lost_to_outage) >= 3:
            lane.second_chance.update(lane.lost_to_outage)
            lane.arrivals.extend(lane.lost_to_outage)
        lane.lost_to_outage.clear()
        if self._chained:
            self._send_on(state)
        await hooks.fire(lane.brief, "on_finish", warn, record, answer.body)

    def _send_on(self, before: State) -> None:
        """Offer the record to the rounds that its latest review has opened."""
        after = self._state(before.id)
        known = {vote.seat for vote in before.panel.votes}
        for vote in after.panel.votes if after else ():
            lane = self._lanes.get(vote.seat)
            if lane and not vote.review and vote.seat not in known and before.id not in lane.busy:
                lane.arrivals.append(before.id)
                self._session.progress.total += 1
