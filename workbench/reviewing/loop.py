"""The one reviewer loop: build messages, ask, validate, check quotes. It keeps no state and is bounded."""

from copy import deepcopy
from typing import Protocol

from workbench.models.exchange import CallFailed, Reply, Request
from workbench.records import Record
from workbench.reviewing import images, schemas, user_code
from workbench.reviewing.brief import Brief, Earlier
from workbench.storage.reviews import Answer


class Line(Protocol):
    """The loop's way to a model. Whatever is behind it keeps the ledger, the limits and the budget."""

    async def ask(self, request: Request) -> Reply: ...

    async def reject(self, reply: Reply, cause: str, message: str) -> None: ...


async def review(brief: Brief, line: Line, record: Record, earlier: Earlier = ()) -> Answer:
    """Raises CallFailed when there is no valid answer: a failure is never a verdict."""
    reviewer = brief.reviewer
    if brief.has_nothing_to_read(record):
        said = "No model was asked: the record has " + (
            "nothing to read." if reviewer.inputs else "no title or abstract."
        )
        body = {"reasoning": said, "_unasked": True} | ({"evaluation": 3} if reviewer.kind == "screening" else {})
        return brief.answer(body, record)._replace(priority=None)
    context = await _context(brief, record)
    pictures = await user_code.call(images.load, cell) if (cell := record.value(reviewer.image_column)) else ()
    request = first = brief.request(record, earlier, context, pictures)
    repairs = 0
    while True:
        reply = await line.ask(request)
        try:
            # Prose has no schema to show that it was cut off or refused.
            if reviewer.kind == "text" and (shortfall := reply.shortfall()):
                raise shortfall
            answer = brief.read(reply.text, record)
        except CallFailed as failed:
            failure = failed
        except schemas.InvalidAnswer as invalid:
            problem = str(invalid)
            failure = reply.shortfall() or CallFailed("invalid_answer", f"The answer could not be used: {problem}")
        else:
            return answer._replace(body=answer.body | {"_context": context}) if context else answer
        await line.reject(reply, failure.cause, failure.message)
        if failure.cause != "invalid_answer" or repairs == reviewer.max_retries:
            raise failure
        repairs += 1
        request = brief.repair(first, reply.text, problem)


async def _context(brief: Brief, record: Record) -> str:
    if not (name := brief.reviewer.context_function):
        return ""
    try:
        return str(await user_code.call(brief.code[name], deepcopy(record)) or "")
    except Exception as error:
        raise CallFailed("user_code", f"{name}: {error!r}"[:300]) from error
