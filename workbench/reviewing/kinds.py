"""All that a kind of reviewer decides: what its prompt is filled with, and the shape of its answer."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, create_model

from workbench.protocol import Criteria, DataField, Question, Reviewer, Score
from workbench.protocol.parts import key_of
from workbench.reviewing import schemas, screening

_TYPE_WORDS = {"text": "text", "int": "a whole number", "number": "a number", "yes_no": "true or false"}
_UNSTATED = ("", "null", "n/a", "not stated", "not reported", "not specified", "not mentioned", "unknown")


def wording(reviewer: Reviewer, criteria: Criteria) -> dict[str, str]:
    """The values of the placeholders in this kind's prompt."""
    levels = {key_of(level): reviewer.scale_descriptions.get(key_of(level), "") for level in reviewer.scale}
    several = '"labels": a list of every label that applies, which may be empty.'
    return {
        "inclusion": _numbered(criteria, excludes=False),
        "exclusion": _numbered(criteria, excludes=True),
        "rules": f"\nRules:\n{reviewer.rules}\n" if reviewer.rules else "",
        "scale": _listing(levels),
        "labels": _listing(reviewer.labels),
        "choice": several if reviewer.multiple else '"label": the one label that fits best.',
        "fields": _keyed((name, _field_words(part), part.description) for name, part in reviewer.fields.items()),
        "rubric": _keyed((name, _score_words(part), part.description) for name, part in reviewer.rubric.items()),
        "questions": _keyed((name, _question_words(part), part.text) for name, part in reviewer.questions.items()),
    }


def _numbered(criteria: Criteria, excludes: bool) -> str:
    lines = [f"{entry.key}: {entry.text}" for entry in criteria.numbered() if entry.excludes == excludes]
    return "\n".join(lines) or "None."


def _listing(options: Mapping[str, str]) -> str:
    return "\n".join(f"- {option}: {meaning}" if meaning else f"- {option}" for option, meaning in options.items())


def _inline(options: Mapping[str, str]) -> str:
    return "; ".join(f"{option} ({meaning})" if meaning else option for option, meaning in options.items())


def _keyed(lines: Iterable[tuple[str, str, str]]) -> str:
    return "\n".join(f'"{name}" [{form}]: {meaning}'.removesuffix(": ") for name, form, meaning in lines)


def _field_words(field: DataField) -> str:
    if field.type == "list":
        return f"a list, chosen from: {_inline(field.options)}" if field.options else "a list of texts"
    return _TYPE_WORDS.get(field.type) or f"one of: {_inline(field.options)}"


def _score_words(score: Score) -> str:
    if score.type == "ordinal":
        return f"one of, from lowest to highest: {', '.join(map(key_of, score.scale))}"
    return "true or false" if score.type == "binary" else "a number from {:g} to {:g}".format(*score.bounds)


def _question_words(question: Question) -> str:
    if question.type == "yes_no":
        return _inline({"true": "", "false": ""} | question.options)
    return f"one of: {_inline(question.options)}"


def answer_model(reviewer: Reviewer, criteria: Criteria) -> type[BaseModel] | None:
    """None for a kind whose answer is prose, or is the user's own class."""
    keys: dict[str, Any]
    match reviewer.kind:
        case "screening":
            keys = screening.keys(criteria if reviewer.evidence else None)
        case "scoring":
            keys = {"score": schemas.on_scale(reviewer.scale), "certainty": schemas.between(0, 100, whole=True)}
        case "classifier":
            label = schemas.one_of(reviewer.labels)
            keys = {"labels": schemas.several(label)} if reviewer.multiple else {"label": label}
        case "abstraction":
            keys = {
                name: _quoted(part) if reviewer.evidence else value_type(part) for name, part in reviewer.fields.items()
            }
        case "judge":
            keys = {name: _graded(score) for name, score in reviewer.rubric.items()}
        case "questions":
            keys = {
                name: bool if question.type == "yes_no" else schemas.one_of(question.options)
                for name, question in reviewer.questions.items()
            }
        case _:
            return None
    if reviewer.reasons != "none":
        # A model writes in the schema's order, so its reasons come before what they lead to.
        looks_first = {key: keys[key] for key in ("criteria",) if key in keys and reviewer.reasons == "brief"}
        keys = looks_first | {"reasoning": str} | keys
    return schemas.model_of(keys)


def _unstated(value: Any) -> Any:
    return None if value == [] or (isinstance(value, str) and value.strip().lower() in _UNSTATED) else value


def value_type(field: DataField) -> Any:
    item = schemas.one_of(field.options) if field.options else schemas.Text
    types = {"int": schemas.Whole, "number": schemas.Number, "yes_no": bool, "list": schemas.several(item)}

    def stated(value: Any) -> Any:
        return value if isinstance(value, str) and value in field.options else _unstated(value)

    return Annotated[types.get(field.type, item) | None, BeforeValidator(stated)]


def _quoted(field: DataField) -> Any:
    pair = create_model("field", quote=(schemas.Quote, ""), value=(value_type(field), Field()))
    return Annotated[pair, BeforeValidator(lambda said: said if isinstance(said, dict) else {"value": said})]


def _graded(score: Score) -> Any:
    if score.type == "continuous":
        grade = schemas.between(*score.bounds)
    else:
        grade = bool if score.type == "binary" else schemas.on_scale(score.scale)
    return schemas.model_of({"rationale": str, "score": grade})
