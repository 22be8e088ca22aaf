"""Trying one reviewer on one record, outside any run."""

from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from workbench.errors import InputError
from workbench.models.exchange import CallFailed, Message, Reply, Request
from workbench.protocol import Protocol, Reviewer, Round
from workbench.records import Record
from workbench.reviewing import images, loop
from workbench.reviewing.brief import Brief
from workbench.running import keyring, setup, supplies
from workbench.running.budget import Budget
from workbench.running.caller import RecordLine, Session
from workbench.running.control import Control, Deferred
from workbench.running.journal import Journal
from workbench.storage import protocols
from workbench.storage.calls import Subject
from workbench.storage.database import Database
from workbench.storage.runs import Progress


@dataclass
class Trial:
    """The prompt, the answer and the cost of one review. It is in the ledger, and a run reuses it."""

    record: Record
    messages: list[dict[str, Any]]
    replies: list[str] = field(default_factory=list)
    answer: dict[str, Any] | None = None
    error: str = ""
    cost_usd: float = 0.0
    unpriced_calls: int = 0


@dataclass
class _WatchedLine(RecordLine):
    trial: Trial

    async def ask(self, request: Request) -> Reply:
        if not self.trial.replies:
            self.trial.messages = request.readable()
        reply = await super().ask(request)
        self.trial.replies.append(reply.text)
        return reply


def _alone(protocol: Protocol, reviewer: Reviewer) -> Protocol:
    """A protocol of this reviewer only, with what its first round gives it."""
    if not reviewer.is_llm:
        raise InputError(f'"{reviewer.name}" has no prompt to try. It costs nothing, so simply run it.')
    seated = next((round_ for round_ in protocol.rounds if reviewer.name in round_.reviewers), None)
    inherited = {"task": seated.task, "instructions": seated.instructions} if seated else {}
    return protocol.replace(reviewers=[reviewer], rounds=[Round(name="A", reviewers=(reviewer.name,), **inherited)])


def preview(database: Database, protocol: Protocol, reviewer: Reviewer, record: Record) -> list[Message]:
    alone = _alone(protocol, reviewer)
    with database.read() as connection:
        spec = setup.version_specs(connection, alone)["A"][reviewer.name]
        setup.check_columns(connection, alone)
    context = f"[what {reviewer.context_function} returns]" if reviewer.context_function else ""
    pictures = images.names(record.value(reviewer.image_column))
    return Brief(alone.seated(alone.rounds[0], reviewer.name), spec).request(record, (), context, pictures).readable()


def try_reviewer(database: Database, protocol: Protocol, reviewer: Reviewer, record: Record) -> Trial:
    alone = _alone(protocol, reviewer)
    with database.read() as connection:
        setup.check_inputs(connection, alone)
    supplies.check(database.path, reviewer)
    models = setup.connect_models(alone, {reviewer.name: keyring.recall(database.path, alone.panel[0])}, None)
    with database.write() as connection:
        version_id = setup.store_versions(connection, alone)["A"][reviewer.name]
        spec = protocols.version(connection, version_id)
    brief = Brief(alone.seated(alone.rounds[0], reviewer.name), spec, supplies.recall(database.path, reviewer))
    trial = Trial(record, brief.request(record).readable())

    async def attempt() -> None:
        with closing(Journal(database)) as journal:
            session = Session(journal, Control(), Budget(None), Progress(0))
            caller = setup.make_callers(session, models)[reviewer.name]
            caller.rate_limit_patience = 10  # someone is waiting
            try:
                trial.answer = (
                    await loop.review(brief, _WatchedLine(caller, Subject(record.id, version_id), trial), record)
                ).body
            except CallFailed as failure:
                trial.error = str(failure)
            except Deferred:
                trial.error = str(caller.pause_cause)
            trial.cost_usd, trial.unpriced_calls = session.progress.cost_usd, session.progress.unpriced_calls

    from workbench.models import runtime

    runtime.submit(attempt()).result()
    return trial
