"""Trying one reviewer on one record, outside any run."""

from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from workbench.errors import InputError
from workbench.models.exchange import CallFailed, Reply, Request
from workbench.protocol import Protocol, Reviewer
from workbench.records import Record
from workbench.reviewing import loop
from workbench.running import setup
from workbench.running.budget import Budget
from workbench.running.caller import RecordLine, Session
from workbench.running.control import Control, Deferred
from workbench.running.journal import Journal
from workbench.storage import protocols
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
        reply = await super().ask(request)
        self.trial.replies.append(reply.text)
        return reply


def try_reviewer(database: Database, protocol: Protocol, reviewer: Reviewer, record: Record, key: str | None) -> Trial:
    if not reviewer.is_llm:
        raise InputError(f'"{reviewer.name}" has no prompt to try. It costs nothing, so simply run it.')
    alone = protocol.replace(reviewers=(reviewer,), rounds=())
    with database.read() as connection:
        setup.check_inputs(connection, alone)
    models = setup.connect_models(alone, {reviewer.name: key or ""}, None)
    with database.write() as connection:
        version_id = setup.store_versions(connection, alone)["A"][reviewer.name]
        brief = loop.Brief(reviewer, protocols.version(connection, version_id))
    trial = Trial(record, brief.request(record).messages)

    async def attempt() -> None:
        with closing(Journal(database)) as journal:
            session = Session(journal, Control(), Budget(None), Progress(0))
            caller = setup.make_callers(session, models)[reviewer.name]
            caller.rate_limit_patience = 10  # someone is waiting
            try:
                trial.answer = (
                    await loop.review(brief, _WatchedLine(caller, record.id, version_id, trial), record)
                ).body
            except CallFailed as failure:
                trial.error = str(failure)
            except Deferred:
                trial.error = str(caller.pause_cause)
            trial.cost_usd, trial.unpriced_calls = session.progress.cost_usd, session.progress.unpriced_calls

    from workbench.models import runtime

    runtime.submit(attempt()).result()
    return trial
