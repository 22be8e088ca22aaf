"""The one reviewer loop: build messages, ask, validate. It keeps no state and is bounded."""

from collections.abc import Sequence
from typing import Any, Protocol

from workbench.models.exchange import CallFailed, Reply, Request
from workbench.protocol import Criteria, Reviewer
from workbench.records import Record
from workbench.reviewing import prompting, schemas, screening
from workbench.storage.reviews import Answer


class Line(Protocol):
    """The loop's way to a model. Whatever is behind it keeps the ledger, the limits and the budget."""

    async def ask(self, request: Request) -> Reply: ...

    async def reject(self, reply: Reply, cause: str, message: str) -> None: ...


class Brief:
    """A reviewer version, ready to review any number of records."""

    def __init__(self, reviewer: Reviewer, spec: dict[str, Any]) -> None:
        self.reviewer = reviewer
        self.prompts: dict[str, str] = spec["prompts"]
        self.model = screening.answer_model(Criteria(**spec["criteria"]) if reviewer.evidence else None)
        self.schema = schemas.strict_schema(self.model)

    def request(self, record: Record, earlier: Sequence[tuple[str, Any]] = ()) -> Request:
        return Request(prompting.messages(self.prompts, record, earlier), self.schema)

    def read(self, text: str, record: Record) -> Answer:
        return screening.checked(schemas.parse(text, self.model), record)


async def review(brief: Brief, line: Line, record: Record, earlier: Sequence[tuple[str, Any]] = ()) -> Answer:
    """Raises CallFailed when there is no valid answer: a failure is never a verdict."""
    if not record.title and not record.abstract:
        return Answer({"reasoning": "No model was asked: the record has no title or abstract.", "evaluation": 3}, 3)
    request = first = brief.request(record, earlier)
    repairs = 0
    while True:
        reply = await line.ask(request)
        try:
            return brief.read(reply.text, record)
        except schemas.InvalidAnswer as invalid:
            failure = reply.shortfall() or CallFailed("invalid_answer", f"The answer could not be used: {invalid}")
            await line.reject(reply, failure.cause, failure.message)
            if failure.cause != "invalid_answer" or repairs == brief.reviewer.max_retries:
                raise failure from None
            repairs += 1
            said = {"role": "assistant", "content": reply.text[:4000] or "(nothing)"}
            asked = {"role": "user", "content": prompting.fill(brief.prompts["repair"], problem=str(invalid))}
            request = first._replace(messages=[*first.messages, said, asked])
