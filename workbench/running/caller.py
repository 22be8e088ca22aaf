"""Making a reviewer's calls: limits, budget, ledger and retries around each request."""

import asyncio
import json
import random
import time
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace

from workbench.models import Model
from workbench.models.exchange import CallFailed, OnText, Received, Reply, Request
from workbench.records import digest
from workbench.running.budget import Budget, most_input
from workbench.running.control import Control, Deferred
from workbench.running.endpoint import Endpoint
from workbench.running.journal import Journal
from workbench.storage import calls
from workbench.storage.calls import Subject
from workbench.storage.runs import Progress

PASSING = ("server_error", "timeout", "dropped", "unreachable")
FIRST_BACKOFF = 0.5  # seconds; it doubles with each attempt
RATE_LIMIT_PATIENCE = 900.0  # seconds without any answer before the reviewer is paused
OUTAGE_PATIENCE = 180.0
_ATTEMPTS = 5
_SCOUT_PATIENCE = 2.0
_FATAL = ("bad_key", "unknown_model", "quota")
_MAYBE_CHARGED = ("timeout", "dropped")


@dataclass
class Session:
    """What the callers of one run share."""

    journal: Journal
    control: Control
    budget: Budget
    progress: Progress

    def warn(self, message: str) -> None:
        if message not in self.progress.messages:
            self.progress.messages.append(message)


class Caller:
    """One reviewer's calls in one run."""

    def __init__(self, session: Session, model: Model, endpoint: Endpoint) -> None:
        self.session = session
        self.model = model
        self.endpoint = endpoint
        self.rate_limit_patience = RATE_LIMIT_PATIENCE
        self.paused = False
        self.pause_cause: CallFailed | None = None
        self.failing = 0  # records in a row that the provider gave no answer for
        self._price = model.price
        self._answered = False
        self._asked = False
        self._scout_sent: float | None = None
        self._token_factor = 1.0  # above 1 when the server counts more input than our bound
        self._usual_output = 300.0

    def pause(self, cause: CallFailed) -> Deferred:
        if not self.paused:
            self.paused, self.pause_cause = True, cause
            reviewer = self.model.reviewer
            where = f"{reviewer.model} at {reviewer.api_base}" if reviewer.api_base else reviewer.model
            self.session.warn(f'Reviewer "{reviewer.name}" ({where}) was paused, and its work is pending. {cause}')
        return Deferred()

    async def ask(self, subject: Subject, request: Request, on_text: OnText | None = None) -> Reply:
        text = request.text()
        key = digest(text)
        # Someone who asks again in a chat wants a new answer.
        if not on_text and (saved := calls.saved_reply(self.session.journal.connection, subject, key)):
            return Reply(**json.loads(saved[1]), call_id=saved[0])
        attempts, limited, answers = 0, 0, self.endpoint.answers
        while True:
            try:
                return await self._take_turn(subject, request, text, key, on_text)
            except CallFailed as failure:
                quiet = time.monotonic() - self.endpoint.answered_at
                if failure.parameter:
                    self.model.drop(failure.parameter, self.session.warn)
                elif failure.cause in _FATAL:
                    raise self.pause(failure) from None
                elif failure.cause == "rate_limit":
                    if quiet + (failure.retry_after or 0) > self.rate_limit_patience:
                        raise self.pause(failure) from None
                    # Only a record that is refused while others are answered has a problem of its own.
                    limited, answers = limited + (self.endpoint.answers > answers), self.endpoint.answers
                    if limited > 30:
                        raise
                else:
                    attempts += 1
                    if failure.cause == "unreachable" and not self._answered and attempts == 3:
                        raise self.pause(failure) from None
                    if failure.cause not in PASSING or attempts == _ATTEMPTS:
                        self._note_giving_up(failure, quiet)
                        raise
                    backoff = FIRST_BACKOFF * 2 ** (attempts - 1) * random.uniform(1, 1.5)
                    await self.session.control.sleep(max(backoff, min(failure.retry_after or 0, RATE_LIMIT_PATIENCE)))

    def _note_giving_up(self, failure: CallFailed, quiet: float) -> None:
        """Rather than fail every record in turn against a server that is down, wait a while and then pause."""
        if failure.cause in (*PASSING, "bad_request"):
            self.failing += 1
            if self.failing >= 10 and not self._answered or self.failing >= 3 and quiet > OUTAGE_PATIENCE:
                self.pause(failure)

    async def _take_turn(
        self, subject: Subject, request: Request, text: str, key: str, on_text: OnText | None
    ) -> Reply:
        # The first request goes alone: a wrong key or parameter then costs one call, and under a budget its
        # token count corrects our bound before many are in flight. Without one, a slow answer holds up nobody.
        capped = self.session.budget.cap is not None
        while not self._asked and self._scout_sent is not None:
            if not capped and time.monotonic() - self._scout_sent > _SCOUT_PATIENCE:
                break
            await self.session.control.sleep(0.02)
        scouting = not self._asked and self._scout_sent is None
        if scouting:
            self._scout_sent = time.monotonic()
        try:
            return await self._attempt(subject, request, text, key, on_text)
        finally:
            if scouting:
                self._asked, self._scout_sent = self._answered or not capped, None

    async def _attempt(self, subject: Subject, request: Request, text: str, key: str, on_text: OnText | None) -> Reply:
        session, endpoint = self.session, self.endpoint
        bound = most_input(request, text) * self.model.times_billed(request)
        expected = min(len(text) / 4, bound) + self._usual_output
        held = ExitStack()
        call_id, sent_at = 0, 0.0
        cost: float | None = 0.0

        async def admit() -> None:
            nonlocal call_id, sent_at, cost
            await endpoint.enter(expected, lambda: self.paused)
            held.callback(endpoint.leave)
            most = self._price.cost(bound * self._token_factor, self.model.max_tokens) if self._price else 0.0
            try:
                await session.budget.reserve(most)
            except Deferred:
                self.paused = True
                raise
            held.callback(lambda: session.budget.settle(most, cost))
            if session.control.stopping.is_set() or self.paused:
                raise Deferred
            run_id = session.progress.id or None
            call_id = await session.journal.write(calls.open_call, run_id, subject, key)
            cost, sent_at = None, time.monotonic()

        with held:
            try:
                received = await self.model.send(request, admit, on_text)
            except CallFailed as failure:
                cost = None if failure.cause in _MAYBE_CHARGED else 0.0
                if failure.cause == "rate_limit":
                    endpoint.rate_limited(sent_at, failure.retry_after)
                await session.journal.write(calls.reject, call_id, failure.cause, failure.message, cost == 0)
                raise
            cost = received.cost
            self._learn(received, bound, expected)
            # Saved before the next request may start, so a crash repeats no more than the limit.
            reply = await self._save(call_id, received)
        for _ in range(3):  # the request that takes over the slot leaves before this answer is checked
            await asyncio.sleep(0)
        return reply

    def _learn(self, received: Received, bound: int, expected: float) -> None:
        self._answered, self.failing = True, 0
        taken, given = received.input_tokens or 0, received.output_tokens or 0
        if taken > bound * self._token_factor:
            self._token_factor = 1.25 * taken / bound
        self._usual_output += (given - self._usual_output) / 5
        self.endpoint.answered(taken + given - expected)
        self.session.progress.cost_usd += received.cost or 0.0
        self.session.progress.unpriced_calls += received.cost is None

    async def _save(self, call_id: int, received: Received) -> Reply:
        reply, served_model, *usage = received
        await self.session.journal.write(calls.receive, call_id, reply.saved(), served_model, calls.Usage._make(usage))
        reply.call_id, reply.usage = call_id, (received.input_tokens, received.output_tokens, received.cost)
        return reply


@dataclass
class RecordLine:
    """The reviewer loop's line to its model, for one record."""

    callers: Mapping[str, Caller]  # by reviewer, or by "reviewer/step" where another model does a step
    reviewer: str
    subject: Subject
    replies: list[str] = field(default_factory=list)

    @property
    def _journal(self) -> Journal:
        return self.callers[self.reviewer].session.journal

    async def ask(self, request: Request, step: str = "", on_text: OnText | None = None) -> Reply:
        own = self.callers[self.reviewer]
        try:
            reply = await self.callers.get(f"{self.reviewer}/{step}", own).ask(self.subject, request, on_text)
        except Deferred:
            own.paused = True  # its other records could not be finished either
            raise
        self.replies.append(reply.text)
        return reply

    async def reject(self, reply: Reply, cause: str, message: str) -> None:
        await self._journal.write(calls.reject, reply.call_id, cause, message)

    def recall(self, reply: Reply, position: int) -> str | None:
        return calls.tool_result(self._journal.connection, reply.call_id, position)

    async def keep(self, reply: Reply, position: int, result: str) -> None:
        await self._journal.write(calls.keep_tool_result, reply.call_id, position, result)

    def shared(self) -> "RecordLine":
        return replace(self, subject=Subject(None, self.subject.version_id))
