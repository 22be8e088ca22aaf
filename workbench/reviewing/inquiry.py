"""The evidence kind: plan, read, answer with quotes, and have a critic check. Each part is the same loop."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

from pydantic import BaseModel, Field, create_model

from workbench.models.exchange import Request
from workbench.protocol.templates import fill
from workbench.reviewing import advice, claims, schemas, user_code
from workbench.reviewing.brief import Case
from workbench.reviewing.limits import Stopped
from workbench.reviewing.loop import Work, converse
from workbench.reviewing.shelf import Shelf

Answers = dict[str, dict[str, Any]]
_MOST_QUOTES = 12  # for one answer
_ON_METADATA = ("list_documents", "signatures", "date_difference", "date_window")


def problems(shelf: Shelf) -> str:
    return " ".join(f"{document.name}: {document.problem}" for document in shelf.documents if document.problem)


def _quotes(shelf: Shelf) -> Any:
    quote = create_model("quote", document=(shelf.name_type(), ""), quote=(schemas.Quote, ...))
    return Annotated[list[quote], Field(default_factory=list)]


def cited_text(shelf: Shelf) -> type[BaseModel]:
    """A summary, a gatherer's finding, or an answer in a chat."""
    return schemas.model_of({"text": str, "quotes": _quotes(shelf)})


async def checked(shelf: Shelf, quotes: Sequence[dict[str, str]]) -> list[dict[str, Any]]:
    given = [each for each in quotes if each["quote"].strip()][:_MOST_QUOTES]
    return list(await user_code.call(lambda: [shelf.check(each["quote"], each["document"]) for each in given]))


async def inquire(work: Work, case: Case) -> dict[str, Any]:
    """A limit or a guardrail ends it as an answer that needs review, which keeps the steps for a person to see."""
    assert case.shelf
    body: dict[str, Any] = {"answers": {}, "stopped": "", "message": problems(case.shelf)}
    try:
        body["answers"] = await (_summarise if work.brief.reviewer.summary else _answer)(work, case, body)
        if work.brief.reviewer.agent.verify:
            await _verify(work, case.shelf, body["answers"])
    except Stopped as stopped:
        return body | {"answers": {}, "read": work.read, "stopped": stopped.reason, "message": stopped.message}
    return body | {"read": work.read, "stopped": "unreadable" if body["message"] else ""}


async def _ask(work: Work, case: Case, asked: str, model: type[BaseModel], **how: Any) -> dict[str, Any]:
    request = work.brief.request(case, asked, inline=how.pop("inline", None))
    request = request._replace(schema=schemas.strict_schema(model))
    return await converse(work, request, partial(schemas.parse, model=model), **how)


async def _summarise(work: Work, case: Case, body: dict[str, Any]) -> Answers:
    assert case.shelf
    body["_asked"] = work.brief.prompts["summary"]
    said = await _ask(work, case, body["_asked"], cited_text(case.shelf))
    quotes = await checked(case.shelf, said["quotes"])
    return {advice.SUMMARY: {"status": "pass", "confidence": None, "reasoning": said["text"], "quotes": quotes}}


async def _answer(work: Work, case: Case, body: dict[str, Any]) -> Answers:
    brief, agent, shelf = work.brief, work.brief.reviewer.agent, case.shelf
    assert shelf
    plan = await claims.plan(work)
    every = [claim for parts in plan.values() for claim in parts]
    asked = fill(brief.prompts["questions"], questions=claims.listed(brief, plan, shelf))
    how: dict[str, Any] = {}
    if agent.signatures_first and (signed := shelf.signatures()):
        asked = f"The signatures:\n{signed}\n\n{asked}"
        work.read = all(claim.signature for claim in every)  # they are all that such questions have to read
    if agent.metadata_only and (not agent.split or all(claim.signature for claim in every)):
        allowed = (*_ON_METADATA, *(["read_document"] if agent.may_read else []))
        how = {
            "tools": {k: v for k, v in work.tools.items() if k in allowed or k not in agent.document_tools},
            "inline": False,
        }
    elif agent.gatherers and 2 <= len(every) <= agent.max_claims:
        found = [await _gather(work, case, claim, number) for number, claim in enumerate(every, 1)]
        asked = fill(brief.prompts["judge"], evidence="\n\n".join(found)) + "\n\n" + asked
        how = {"part": "judge", "max_steps": agent.judge_steps}
    body["_asked"] = asked
    finding = {"quotes": _quotes(shelf), "reasoning": str, "status": schemas.one_of(advice.STATUSES)}
    model = schemas.model_of(dict.fromkeys(plan, schemas.model_of(finding | {"confidence": schemas.between(0, 1)})))
    said = await _ask(work, case, asked, model, **how)
    return {key: entry | {"quotes": await checked(shelf, entry["quotes"])} for key, entry in said.items()}


async def _gather(work: Work, case: Case, claim: claims.Claim, number: int) -> str:
    brief, shelf = work.brief, case.shelf
    assert shelf
    asked = fill(brief.prompts["gather"], claim=claims.wording(brief, claim, shelf))
    # Given the text, a gatherer would skip the reading that makes its finding count.
    how = {"max_steps": brief.reviewer.agent.gatherer_steps, "at_limit": "answer", "inline": False}
    try:
        said = await _ask(work, case, asked, cited_text(shelf), part=f"gatherer {number}", **how)
    except Stopped as stopped:
        if stopped.reason == "guardrail":
            raise
        return f"Claim: {claim.text}\nIts search was cut short, and found nothing."
    quotes = [shelf.surroundings(quote, 0) for quote in await checked(shelf, said["quotes"]) if quote["similarity"]]
    return "\n".join([f"Claim: {claim.text}", f"Finding: {said['text']}", *(quotes or ["No quote bears this out."])])


async def _verify(work: Work, shelf: Shelf, answers: Answers) -> None:
    definite = {key: entry for key, entry in answers.items() if entry["status"] != "needs_review"}
    if not definite:
        return
    brief, blocks = work.brief, []
    plan = brief.plan or {}
    for key, entry in definite.items():
        question = claims.questions(brief).get(key, "Is this summary true to the documents?")
        parts = [claims.wording(brief, claim._replace(hint=""), shelf) for claim in plan.get(key, ()) if claim.limits]
        passages = [
            f"Quote: {each['source']}\n{shelf.surroundings(each)}" for each in entry["quotes"] if each["similarity"]
        ]
        said = [f"{key}: {question}", *parts, f"Status: {entry['status']}", f"Reasoning: {entry['reasoning']}"]
        blocks.append("\n".join([*said, *(passages or ["No passage was found for it."])]))
    verdict = schemas.model_of({"reasoning": str, "supported": bool, "confidence": schemas.between(0, 1)})
    model = schemas.model_of(dict.fromkeys(definite, verdict))
    prompt = fill(brief.prompts["verify"], answers="\n\n".join(blocks))
    request = Request([{"role": "user", "content": prompt}], schemas.strict_schema(model))
    for key, check in (await converse(work, request, partial(schemas.parse, model=model), "verify", tools={})).items():
        answers[key]["check"] = check
