"""Reviewers' outputs as cells of a table."""

import json
from typing import Any

from workbench.protocol import Reviewer, outputs

_OF_FIELD = {"int": "Int64", "number": "float64", "yes_no": "boolean"}


def cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value


def is_probability(reviewer: Reviewer, key: str) -> bool:
    if reviewer.api != "decision":
        return False
    if question := reviewer.questions.get(key):
        return question.type == "yes_no"
    return key.endswith(("probability", "confidence"))


def dtype(reviewer: Reviewer, key: str) -> str | None:
    """The pandas type of an output whatever its values, or None where only they can tell."""
    if field := reviewer.fields.get(key):
        return _OF_FIELD.get(field.type, "str")
    if reviewer.kind == "evidence":
        return "float64" if key.endswith("confidence") else "str"
    if is_probability(reviewer, key) or (key in reviewer.rubric and reviewer.rubric[key].type == "continuous"):
        return "float64"
    if reviewer.api == "decision" and key in reviewer.questions and reviewer.questions[key].type == "scale":
        return "float64"
    if sorts := set(map(type, outputs.levels(reviewer, key))):
        return "str" if str in sorts else "boolean" if bool in sorts else "float64" if float in sorts else "Int64"
    return "Int64" if (reviewer.kind, key) == ("scoring", "certainty") else None
