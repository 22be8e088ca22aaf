"""Trying one reviewer on one record, or only building its prompt, outside any run."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from workbench.errors import InputError
from workbench.models.exchange import CallFailed, Message
from workbench.protocol import Protocol, Reviewer, Round
from workbench.records import Record
from workbench.reviewing import events
from workbench.reviewing.brief import Brief, Case
from workbench.reviewing.review import review
from workbench.running import errand, keyring, setup, supplies, transcripts
from workbench.running.budget import Budget
from workbench.running.shelves import Shelves
from workbench.storage import documents, protocols
from workbench.storage.calls import Subject
from workbench.storage.database import Database
from workbench.storage.runs import Progress


@dataclass
class Trial:
    """The prompt, the answer and the cost of one review. It is in the ledger, and a run reuses it."""

    record: Record
    messages: list[Message] = field(default_factory=list)
    replies: list[str] = field(default_factory=list)
    answer: dict[str, Any] | None = None
    error: str = ""
    cost_usd: float = 0.0
    unpriced_calls: int = 0


def _alone(protocol: Protocol, reviewer: Reviewer) -> Protocol:
    """A protocol of this reviewer only, with what its first round gives it."""
    if not reviewer.is_llm:
        raise InputError(f'"{reviewer.name}" has no prompt to try. It costs nothing, so simply run it.')
    seated = next((round_ for round_ in protocol.rounds if reviewer.name in round_.reviewers), None)
    inherited = {"task": seated.task, "instructions": seated.instructions, "stage": seated.stage} if seated else {}
    return protocol.replace(reviewers=[reviewer], rounds=[Round(name="A", reviewers=(reviewer.name,), **inherited)])


def _case(database: Database, alone: Protocol, seated: Reviewer, record: Record) -> Case:
    if not seated.reads_documents:
        return Case(record)
    with database.read() as connection:
        attached = documents.by_group(connection, [record.id])[record.id]
    return Case(record, shelf=Shelves(database, alone, seated).of(record, attached))


def preview(database: Database, protocol: Protocol, reviewer: Reviewer, record: Record) -> list[Message]:
    alone = _alone(protocol, reviewer)
    seated = alone.seated(alone.schedule[0], reviewer.name)
    with database.read() as connection:
        spec = setup.version_specs(connection, alone)["A"][reviewer.name]
        setup.check_columns(connection, alone)
    return transcripts.opening(Brief(seated, spec), _case(database, alone, seated, record), {})


def try_reviewer(
    database: Database,
    protocol: Protocol,
    reviewer: Reviewer,
    record: Record,
    on_event: Callable[[events.Event], None] | None = None,
) -> Trial:
    alone = _alone(protocol, reviewer)
    seated = alone.seated(alone.schedule[0], reviewer.name)
    with database.read() as connection:
        setup.check_inputs(connection, alone)
    supplies.check(database.path, reviewer)
    models = setup.connect_models(alone, keyring.for_protocol(database.path, alone), None)
    with database.write() as connection:
        version_id = setup.store_versions(connection, alone)["A"][reviewer.name]
        brief = Brief(seated, protocols.version(connection, version_id), supplies.recall(database.path, reviewer))
    trial, spent, case = Trial(record), Progress(0), _case(database, alone, seated, record)

    async def attempt() -> None:
        subject = Subject(record.id, version_id)
        async with errand.line_to(database, models, reviewer.name, subject, spent, Budget(None)) as line:
            line.replies = trial.replies
            trial.answer = (await review(brief, line, case, on_event)).body

    from workbench.models import runtime

    try:
        runtime.submit(attempt()).result()
    except CallFailed as failure:
        trial.error = str(failure)
        if on_event:
            on_event(events.Error(trial.error))
    trial.messages = transcripts.opening(brief, case, trial.answer or {})
    trial.cost_usd, trial.unpriced_calls = spent.cost_usd, spent.unpriced_calls
    return trial
