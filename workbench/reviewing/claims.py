"""An evidence reviewer's questions, split into claims, each with a hint and its window of time."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Annotated, Any, NamedTuple, get_args

from pydantic import BaseModel, Field

from workbench.models.exchange import CallFailed, Request
from workbench.protocol.templates import fill
from workbench.reviewing import schemas, windows
from workbench.reviewing.brief import Brief
from workbench.reviewing.loop import Work, converse
from workbench.reviewing.shelf import Shelf
from workbench.reviewing.windows import Limit


class Claim(NamedTuple):
    text: str
    hint: str = ""
    limits: tuple[Limit, ...] = ()
    signature: bool = False  # it asks only who signed, or when


Plan = Mapping[str, Sequence[Claim]]  # by question


class _Planned(BaseModel):
    claim: Annotated[str, Field(min_length=1)]
    hint: str = ""
    relation: Annotated[str, schemas.OneOf(("none", *get_args(windows.Relation)))] = "none"
    amount: Annotated[int, Field(ge=0, le=100_000)] | None = None
    unit: Annotated[str, schemas.OneOf(get_args(windows.Unit))] | None = None
    anchor: str | None = None
    about: Annotated[str, schemas.OneOf(("content", "signature"))] = "content"


def questions(brief: Brief) -> dict[str, str]:
    reviewer = brief.reviewer
    if reviewer.questions:
        return {
            key: each.text + (f"\n  Notes: {each.notes}" if each.notes and reviewer.agent.use_notes else "")
            for key, each in reviewer.questions.items()
        }
    return {
        entry.key: f"This must NOT be true of it (fail if it is): {entry.text}" if entry.excludes else entry.text
        for entry in brief.criteria.numbered()
    }


def unsplit(brief: Brief) -> Plan:
    return {key: [Claim(text, limits=tuple(windows.limits(text)))] for key, text in questions(brief).items()}


async def plan(work: Work) -> Plan:
    """It does not depend on the record, so one request serves them all."""
    brief = work.brief
    async with brief.planning:
        if brief.plan is None:
            brief.plan = (
                await _split(replace(work, line=work.line.shared())) if brief.reviewer.agent.split else unsplit(brief)
            )
        planned: Plan = brief.plan
    return planned


async def _split(work: Work) -> Plan:
    asked, whole = questions(work.brief), unsplit(work.brief)
    model = schemas.model_of(dict.fromkeys(asked, list[_Planned]))
    prompt = fill(work.brief.prompts["plan"], questions="\n".join(f"{key}: {text}" for key, text in asked.items()))
    request = Request([{"role": "user", "content": prompt}], schemas.strict_schema(model))
    try:
        planned = await converse(work, request, partial(schemas.parse, model=model), "plan", tools={})
    except CallFailed as failure:
        if failure.cause not in ("invalid_answer", "cut_off", "refusal"):
            raise
        work.steps[-1]["note"] = "The questions could not be split, so each is taken whole."
        return whole
    return {key: _claims(whole[key][0], planned[key]) for key in asked}


def _claims(question: Claim, planned: list[dict[str, Any]]) -> list[Claim]:
    claims = []
    for each in planned:
        # Our own reading of the words comes first. The model's is for wordings that we do not know.
        found = windows.limits(each["claim"])
        if not found and each["relation"] != "none" and each["amount"] and each["unit"]:
            found = [Limit(each["relation"], each["amount"], each["unit"], each["anchor"] or "")]
        claims.append(Claim(each["claim"], each["hint"], tuple(found), each["about"] == "signature"))
    if len(claims) < 2:
        only = claims[0] if claims else question
        return [only._replace(text=question.text, limits=question.limits or only.limits)]
    kept = {limit[1:3] for claim in claims for limit in claim.limits}
    lost = tuple(limit for limit in question.limits if limit[1:3] not in kept)
    return [*claims, question._replace(limits=lost)] if lost else claims


def wording(brief: Brief, claim: Claim, shelf: Shelf) -> str:
    agent, lines = brief.reviewer.agent, [claim.text]
    if claim.hint and agent.hints:
        lines.append(f"Evidence that would suffice, if the documents have it: {claim.hint}")
    if agent.calendar:
        lines += [_window(limit, shelf, date.fromisoformat(brief.calendar["as_of"])) for limit in claim.limits]
    return "\n  ".join(lines)


def listed(brief: Brief, planned: Plan, shelf: Shelf) -> str:
    blocks = []
    for key, text in questions(brief).items():
        claims = [wording(brief, claim, shelf) for claim in planned[key]]
        blocks.append(f"{key}: " + (claims[0] if len(claims) == 1 else "\n- ".join([f"{text}\nIts parts:", *claims])))
    return "\n\n".join(blocks)


def _window(limit: Limit, shelf: Shelf, today: date) -> str:
    length = f"{limit.amount} {limit.unit}"
    if limit.relation == "last":
        name, known = f"the last {length}", (windows.whole_day(today, shelf.zone), f"today, {today}")
    else:
        name = f"{length} {limit.relation} {limit.anchor or 'the event'}"
        if not (anchored := shelf.anchor(limit.anchor)):
            return f"Window for {name}: find when that was, then call date_window."
        known = anchored
    try:
        return f"Window for {name}, counted from {known[1]}: {windows.words(windows.window(limit, known[0]))}."
    except (ValueError, OverflowError):
        return f"Window for {name}: it is longer than the calendar."
