"""The screening answer: a score and, if asked for, a status and a quote for each criterion."""

from typing import Annotated, Any

from pydantic import BaseModel, Field, create_model

from workbench.protocol import Criteria
from workbench.reviewing import schemas


# The quote comes before the status, so that a model looks before it judges. The favourable status is first.
class _Inclusion(BaseModel):
    quote: schemas.Quote = ""
    status: Annotated[str, schemas.OneOf(("met", "not_met", "unclear"))]


class _Exclusion(BaseModel):
    quote: schemas.Quote = ""
    status: Annotated[str, schemas.OneOf(("not_met", "met", "unclear"))]


def keys(criteria: Criteria | None) -> dict[str, Any]:
    found: dict[str, Any] = {}
    if criteria:
        # A criterion left out is unclear: that can exclude nothing, and costs no second call.
        each: dict[str, Any] = {
            entry.key: (kind, kind(status="unclear"))
            for entry in criteria.numbered()
            for kind in [_Exclusion if entry.excludes else _Inclusion]
        }
        per_criterion = create_model("criteria", **each)
        found["criteria"] = Annotated[per_criterion, Field(default_factory=per_criterion)]
    return found | {"evaluation": schemas.on_scale(range(1, 6))}
