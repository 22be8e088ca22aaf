"""The screening answer: a score, reasons and, if asked for, a status and a quote for each criterion."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, create_model

from workbench.protocol import Criteria
from workbench.records import Record
from workbench.reviewing import evidence, schemas
from workbench.storage.reviews import Answer

_Quote = Annotated[str, BeforeValidator(lambda quote: quote or "")]


# The quote comes before the status, so that a model looks before it judges. The favourable status is first.
class _Inclusion(BaseModel):
    quote: _Quote = ""
    status: Annotated[str, schemas.OneOf(("met", "not_met", "unclear"))]


class _Exclusion(BaseModel):
    quote: _Quote = ""
    status: Annotated[str, schemas.OneOf(("not_met", "met", "unclear"))]


def answer_model(criteria: Criteria | None) -> type[BaseModel]:
    fields: dict[str, Any] = {}
    if criteria:
        # A criterion left out is unclear: that can exclude nothing, and costs no second call.
        each: dict[str, Any] = {
            entry.key: (kind, kind(status="unclear"))
            for entry in criteria.numbered()
            for kind in [_Exclusion if entry.excludes else _Inclusion]
        }
        per_criterion = create_model("criteria", **each)
        fields["criteria"] = (per_criterion, Field(default_factory=per_criterion))
    return create_model("answer", **fields, reasoning=(str, ...), evaluation=(schemas.on_scale(range(1, 6)), ...))


def checked(body: dict[str, Any], record: Record) -> Answer:
    score, packed = body["evaluation"], None
    if criteria := body.get("criteria"):
        checks = {
            key: evidence.check(entry["quote"], record) for key, entry in criteria.items() if entry["quote"].strip()
        }
        body, packed = body | {"checks": checks}, evidence.pack(criteria, checks)
    return Answer(body, score, (score - 1) / 4, packed)
