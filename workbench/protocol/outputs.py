"""What each kind of reviewer gives: its columns in an export, and those that a filter or a vote can compare."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from workbench.protocol.criteria import Criterion

if TYPE_CHECKING:
    from workbench.protocol.reviewer import Reviewer


def asked(reviewer: "Reviewer", criteria: Sequence[Criterion]) -> list[str]:
    """The keys of what an evidence reviewer answers."""
    return [] if reviewer.summary else list(reviewer.questions) or [entry.key for entry in criteria]


def comparable(reviewer: "Reviewer", criteria: Sequence[Criterion]) -> list[str]:
    """The main output first."""
    if reviewer.kind == "screening" and reviewer.api == "decision":
        return ["evaluation", "include_probability", "confidence", *(f"{each.key}_probability" for each in criteria)]
    match reviewer.kind:
        case "screening" | "column":
            return ["evaluation", *(f"{each.key}_status" for each in criteria if reviewer.quotes)]
        case "scoring":
            return ["score", "certainty"]
        case "evidence":
            return ["status", "confidence", *(f"{key}_status" for key in asked(reviewer, criteria))]
        case "classifier":
            return ["labels" if reviewer.multiple else "label"]
    return [*reviewer.fields, *reviewer.rubric, *reviewer.questions, *reviewer.answer_keys]


def keys(reviewer: "Reviewer", criteria: Sequence[Criterion]) -> list[str]:
    decision = reviewer.api == "decision"
    said = ["reasoning"] if reviewer.reasons != "none" and reviewer.kind not in ("text", "custom") else []
    voted = ["verdict"] if reviewer.vote else []
    match reviewer.kind:
        case "screening" if reviewer.quotes:
            each = (f"{entry.key}_{part}" for entry in criteria for part in ("status", "quote"))
            return ["evaluation", *said, "verdict", "gate", *each]
        case "screening" if decision:
            return [*comparable(reviewer, criteria), "reasoning", "refused", *voted]
        case "scoring" if decision:
            return ["score", "certainty", "probabilities", *voted]
        case "abstraction":
            parts: tuple[str, ...] = ("", "_quote", "_check") if reviewer.quotes else ("", "_check")
            parts += ("_document", "_page") if reviewer.quotes and reviewer.full_text else ()
            return [*(name + part for name in reviewer.fields for part in parts), *said, *voted]
        case "judge":
            return [*(name + part for name in reviewer.rubric for part in ("", "_rationale")), *said, *voted]
        case "questions" if decision:
            extra = {"yes_no": ("",)}
            return [
                name + part
                for name, question in reviewer.questions.items()
                for part in extra.get(question.type, ("", "_confidence", "_probabilities"))
            ] + ["refused", *voted]
        case "evidence" if reviewer.summary:
            return ["summary", "quotes", "status", "gate", "reasoning"]
        case "evidence":
            parts = ("status", "confidence", "gate", "reasoning", "quote", "document", "page")
            each = (f"{key}_{part}" for key in asked(reviewer, criteria) for part in parts)
            return ["status", "confidence", "gate", "reasoning", *each]
        case "text":
            return ["text"]
    return [*comparable(reviewer, criteria), *said, *voted]


def levels(reviewer: "Reviewer", output: str) -> list[Any]:
    """The values that an output can take, or none if they are not a known few."""
    if score := reviewer.rubric.get(output):
        return list(score.scale) if score.type == "ordinal" else [True, False] if score.type == "binary" else []
    if part := reviewer.fields.get(output) or reviewer.questions.get(output):
        if reviewer.api == "decision" and part.type != "choice":
            return []
        return [True, False] if part.type == "yes_no" else list(part.options)
    if reviewer.kind == "custom":
        return []
    known: dict[str, Any] = {"evaluation": range(1, 6), "score": reviewer.scale}
    return list(known.get(output, reviewer.labels if output in ("label", "labels") else ()))
