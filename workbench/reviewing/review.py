"""One reviewer's review of one record: what it is shown, the loop, and the checks on its quotes."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from typing import Any

from workbench.models.exchange import CallFailed
from workbench.records import Record
from workbench.reviewing import advice, events, images, inquiry, user_code
from workbench.reviewing.brief import Brief, Case
from workbench.reviewing.limits import Stopped
from workbench.reviewing.loop import Line, Work, converse
from workbench.storage.reviews import Answer


async def review(brief: Brief, line: Line, case: Case, emit: Callable[[events.Event], None] | None = None) -> Answer:
    """Raises CallFailed when there is no valid answer: a failure is never a verdict."""
    reviewer, record, shelf = brief.reviewer, case.record, case.shelf
    if shelf and not shelf.readable:
        reason = "unreadable" if shelf.documents else "no_documents"
        return _unasked(brief, case, reason, inquiry.problems(shelf) or f"{advice.GATES[reason]}.")
    if not shelf and brief.has_nothing_to_read(record):
        lack = "nothing to read" if reviewer.inputs else "no title or abstract"
        return _unasked(brief, case, "", f"No model was asked: the record has {lack}.")
    case = case._replace(context=await _context(brief, record))
    if cell := record.value(reviewer.image_column):
        case = case._replace(images=await user_code.call(images.load, cell))
    work = Work(brief, line, record, brief.tools(shelf))
    if emit:
        work.emit = emit
    if reviewer.kind == "evidence":
        body = await inquiry.inquire(work, case)
    else:
        try:
            body = await converse(work, brief.request(case), brief.read)
        except Stopped as stopped:
            raise CallFailed(stopped.reason, stopped.message or advice.GATES[stopped.reason]) from None
    if emit:
        emit(events.Text(work.steps[-1]["text"] if work.steps else ""))
    body |= {"_context": case.context} if case.context else {}
    body |= {"_steps": work.steps} if work.tools else {}
    # Finding quotes in whole documents is slow enough to hold up the calls in flight.
    check = partial(brief.answer, body, case)
    return await user_code.call(check) if shelf else check()


def _unasked(brief: Brief, case: Case, reason: str, said: str) -> Answer:
    bodies: dict[str, dict[str, Any]] = {
        "screening": {"evaluation": 3},
        "evidence": {"answers": {}, "read": False, "stopped": reason, "message": said},
    }
    return brief.answer({"reasoning": said, "_unasked": True, **bodies.get(brief.reviewer.kind, {})}, case)._replace(
        priority=None
    )


async def _context(brief: Brief, record: Record) -> str:
    if not (name := brief.reviewer.context_function):
        return ""
    try:
        return str(await user_code.call(brief.code[name], deepcopy(record)) or "")
    except Exception as error:
        raise CallFailed("user_code", f"{name}: {error!r}"[:300]) from error
