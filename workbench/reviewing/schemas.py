"""Reading a model's text as a checked answer, and stating that answer's JSON schema."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    PlainSerializer,
    ValidationError,
    WithJsonSchema,
    create_model,
)
from pydantic_core import CoreSchema, core_schema


class InvalidAnswer(ValueError):
    """The text is not an answer to the schema. The message is sent back to the model."""


def _no_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


Whole = Annotated[int, BeforeValidator(_no_boolean)]
Number = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_no_boolean)]
Text = Annotated[str, Field(coerce_numbers_to_str=True)]
Quote = Annotated[str, BeforeValidator(lambda quote: quote or "")]


def on_scale(scale: Sequence[Any]) -> Any:
    """The type of a value that must be one of `scale`."""
    if isinstance(scale[0], str):
        return one_of(scale)

    def check(value: float) -> Any:
        if value not in scale:
            raise ValueError(f"must be one of {', '.join(map(str, scale))}, not {value:g}")
        return scale[scale.index(value)]

    kind = "integer" if all(isinstance(level, int) for level in scale) else "number"
    schema = {"type": kind, "enum": list(scale), "minimum": min(scale), "maximum": max(scale)}
    return Annotated[Number, AfterValidator(check), WithJsonSchema(schema), PlainSerializer(lambda value: value)]


def between(low: float, high: float, whole: bool = False) -> Any:
    return Annotated[int if whole else float, Field(ge=low, le=high), BeforeValidator(_no_boolean)]


def one_of(options: Iterable[str]) -> Any:
    return Annotated[str, OneOf(tuple(options))]


def several(item: Any) -> Any:
    return Annotated[list[item], AfterValidator(lambda items: list(dict.fromkeys(items)))]


def model_of(keys: Mapping[str, Any]) -> type[BaseModel]:
    """By alias, because a user's names, such as "schema" or "sample size", need not suit a Python attribute."""
    fields: dict[str, Any] = {
        f"key_{number}": Annotated[kind, Field(alias=name)] for number, (name, kind) in enumerate(keys.items())
    }
    return create_model("answer", **fields)


@dataclass(frozen=True)
class OneOf:
    """A choice of texts, read in any case or spacing. Literal would not do: typing's cache forgets its order."""

    options: tuple[str, ...]

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> CoreSchema:
        def plain(text: str) -> str:
            return re.sub(r"[\s_-]+", " ", text).strip().casefold()

        def respell(value: Any) -> Any:
            if not isinstance(value, str) or value in self.options:
                return value
            return next((option for option in self.options if plain(option) == plain(value)), value)

        return core_schema.no_info_before_validator_function(respell, core_schema.literal_schema(list(self.options)))


def strict_schema(model: type[BaseModel]) -> dict[str, Any]:
    """The model's schema as providers' strict modes want it: no references, no defaults, every key required."""
    return plain_schema(model, strict=True)


def plain_schema(model: type[BaseModel], strict: bool = False) -> dict[str, Any]:
    schema = model.model_json_schema()
    definitions = schema.pop("$defs", {})

    def tidy(node: Any) -> Any:
        if isinstance(node, list):
            return [tidy(entry) for entry in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            node = definitions[node["$ref"].rsplit("/", 1)[1]] | {k: v for k, v in node.items() if k != "$ref"}
        tidied = {key: tidy(value) for key, value in node.items() if key not in ("title", "default", "properties")}
        if "properties" in node:
            tidied["properties"] = {name: tidy(value) for name, value in node["properties"].items()}
            tidied |= {"required": list(node["properties"]), "additionalProperties": False} if strict else {}
        return tidied

    try:
        return dict(tidy(schema))
    except RecursionError:  # a class that holds itself needs its references
        return model.model_json_schema()


def parse(text: str, model: type[BaseModel]) -> dict[str, Any]:
    """The one valid answer in the text, which may be fenced or wrapped in prose."""
    valid, problem = [], "it holds no JSON object."
    for candidate in _objects(text.rpartition("</think>")[2]):
        try:
            valid.append(model.model_validate(candidate).model_dump(mode="json", by_alias=True))
        except ValidationError as error:
            problem = problems(error)
    if not valid:
        raise InvalidAnswer(problem)
    if any(answer != valid[0] for answer in valid):
        raise InvalidAnswer("it holds several answers that differ.")
    return valid[0]


def problems(error: ValidationError) -> str:
    return " ".join(
        f"{'.'.join(map(str, detail['loc']))}: {detail['msg'].removeprefix('Value error, ')}.".removeprefix(": ")
        for detail in error.errors()[:5]
    )


def prose(text: str) -> str:
    if not (said := text.rpartition("</think>")[2].strip()):
        raise InvalidAnswer("it is empty.")
    return said


def is_object(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):
        return False


def _objects(text: str) -> list[Any]:
    decoder = json.JSONDecoder(strict=False)
    found, end = [], 0
    for start in re.finditer(r"\{\s*[\"}]", text):
        if start.start() < end:
            continue
        try:
            value, end = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            continue
        # Half of a surrogate pair is legal JSON, but cannot be stored or shown.
        found.append(json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace")))
    return found
