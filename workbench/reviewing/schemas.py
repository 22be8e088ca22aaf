"""Reading a model's text as a checked answer, and stating that answer's JSON schema."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ValidationError, WithJsonSchema
from pydantic_core import CoreSchema, core_schema


class InvalidAnswer(ValueError):
    """The text is not an answer to the schema. The message is sent back to the model."""


def _no_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


def on_scale(scale: Sequence[int]) -> Any:
    """The type of a whole number that must be one of `scale`."""

    def check(value: int) -> int:
        if value not in scale:
            raise ValueError(f"must be one of {', '.join(map(str, scale))}, not {value}")
        return value

    schema = {"type": "integer", "enum": list(scale), "minimum": min(scale), "maximum": max(scale)}
    return Annotated[int, BeforeValidator(_no_boolean), AfterValidator(check), WithJsonSchema(schema)]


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
            tidied |= {"required": list(node["properties"]), "additionalProperties": False}
        return tidied

    return dict(tidy(schema))


def parse(text: str, model: type[BaseModel]) -> dict[str, Any]:
    """The one valid answer in the text, which may be fenced or wrapped in prose."""
    valid, problem = [], "it holds no JSON object."
    for candidate in _objects(text.rpartition("</think>")[2]):
        try:
            valid.append(model.model_validate(candidate).model_dump(mode="json", by_alias=True))
        except ValidationError as error:
            problem = " ".join(
                f"{'.'.join(map(str, detail['loc']))}: {detail['msg'].removeprefix('Value error, ')}."
                for detail in error.errors()[:5]
            )
    if not valid:
        raise InvalidAnswer(problem)
    if any(answer != valid[0] for answer in valid):
        raise InvalidAnswer("it holds several answers that differ.")
    return valid[0]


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
