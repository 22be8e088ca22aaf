"""The parts that reviewers are made of: fields, rubrics, questions, examples, votes and surveys."""

import json
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StrictFloat, StrictInt, field_validator, model_validator

from workbench.protocol import filters, templates
from workbench.protocol.base import Frozen

Level = StrictInt | StrictFloat | str
IDEOLOGIES = ("very liberal", "liberal", "moderate", "conservative", "very conservative")

_FIELD_TYPES = {
    **dict.fromkeys(("str", "string"), "text"),
    **dict.fromkeys(("integer", "whole number"), "int"),
    **dict.fromkeys(("float",), "number"),
    **dict.fromkeys(("bool", "boolean", "yes/no", "yes-no", "yesno", "noul"), "yes_no"),
    **dict.fromkeys(("list[str]", "array"), "list"),
    **dict.fromkeys(("score",), "scale"),
}


def _type_name(value: Any) -> Any:
    name = (value.__name__ if isinstance(value, type) else str(value)).strip().lower()
    return _FIELD_TYPES.get(name, name)


def _described(options: Any) -> Any:
    """A list of options is a table of options with no descriptions."""
    if isinstance(options, list | tuple):
        _distinct(options)
        options = dict.fromkeys(options)
    if not isinstance(options, dict):
        raise ValueError('give a list, such as ["first", "second"], or a table of options and their descriptions')
    named = {key_of(option).strip(): description or "" for option, description in options.items()}
    if "" in named:
        raise ValueError("an option is blank. Remove it")
    return named


def _distinct(levels: Any) -> Any:
    seen = [filters.plain(level) for level in levels]
    for number, level in enumerate(seen):
        if level in seen[:number]:
            raise ValueError(f"{levels[number]} is there twice. Remove one")
    return levels


def _levels(levels: Any) -> Any:
    return tuple(levels) if isinstance(levels, range) else levels


def _one_sort(levels: tuple[Level, ...]) -> tuple[Level, ...]:
    if len({isinstance(level, str) for level in levels}) > 1:
        raise ValueError("use numbers or words, not both")
    return tuple(int(level) if isinstance(level, float) and level.is_integer() else level for level in levels)


def key_of(value: Any) -> str:
    """A level or an option as the key of a table."""
    return value if isinstance(value, str) else json.dumps(value)


Options = Annotated[dict[str, str], BeforeValidator(_described)]
Scale = Annotated[tuple[Level, ...], BeforeValidator(_levels), AfterValidator(_distinct), AfterValidator(_one_sort)]


class DataField(Frozen):
    """One thing to extract from a record."""

    noun: ClassVar[str] = '"fields"'
    type: Annotated[Literal["text", "int", "number", "yes_no", "choice", "list"], BeforeValidator(_type_name)] = "text"
    description: str = ""
    options: Options = {}  # for a choice, and optionally for a list

    def __init__(self, /, **values: Any) -> None:
        if "choices" in values:
            values["options"] = values.pop("choices")
        super().__init__(**values)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.type == "choice" and len(self.options) < 2:
            raise ValueError('a choice needs two or more "options"')
        if self.options and self.type not in ("choice", "list"):
            raise ValueError('"options" needs the type "choice" or "list"')
        return self


class Score(Frozen):
    """One line of a judge's rubric."""

    noun: ClassVar[str] = '"rubric"'
    type: Literal["ordinal", "binary", "continuous"] = "ordinal"
    description: str = ""
    scale: Scale = (1, 2, 3, 4, 5)  # ordinal: its levels. Continuous: its lowest and highest value

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if len(self.scale) < 2:
            raise ValueError('"scale" needs two or more values')
        if self.type == "binary" and "scale" in self.settings():
            raise ValueError('a binary score has no "scale". Remove it')
        if self.type == "continuous" and "scale" in self.settings():
            low, high = self.scale[0], self.scale[-1]
            if len(self.scale) != 2 or isinstance(low, str) or isinstance(high, str) or low > high:
                raise ValueError('"scale" of a continuous score is its lowest and highest value, such as [0, 1]')
        return self

    @property
    def bounds(self) -> tuple[float, float]:
        return (float(self.scale[0]), float(self.scale[1])) if len(self.scale) == 2 else (0.0, 1.0)


class Question(Frozen):
    noun: ClassVar[str] = '"questions"'
    text: str = Field(min_length=1)
    type: Annotated[Literal["yes_no", "choice", "scale"], BeforeValidator(_type_name)] = "yes_no"
    options: Options = {}  # a choice's options, a scale's levels from the lowest, or what true and false mean
    notes: str = ""  # they reach an evidence reviewer's prompt only with agent.use_notes

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.type == "yes_no" and self.options.keys() - {"true", "false"}:
            raise ValueError('"options" of a yes/no question can describe only "true" and "false"')
        most = 10 if self.type == "scale" else 255
        if self.type != "yes_no" and not 2 <= len(self.options) <= most:
            raise ValueError(f'a {self.type} needs 2 to {most} "options"')
        return self


class Example(Frozen):
    noun: ClassVar[str] = '"examples"'
    text: str = Field(min_length=1)
    answer: str = ""
    source: str = ""  # the hash of the record that it came from, which evaluation then leaves out

    @field_validator("answer", mode="before")
    @classmethod
    def _as_text(cls, answer: Any) -> Any:
        return answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False, default=str)


class Voting(Frozen):
    """How one of a reviewer's outputs becomes a verdict. Whatever is neither include nor exclude is unsure."""

    noun: ClassVar[str] = '"vote"'
    output: str = ""  # by default, the reviewer's first
    include: tuple[bool | Level, ...] = ()
    exclude: tuple[bool | Level, ...] = ()
    include_from: float | None = None
    exclude_below: float | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        bounds = (self.include_from, self.exclude_below) != (None, None)
        if bounds == bool(self.include or self.exclude):
            raise ValueError('give either "include" and "exclude" lists, or "include_from" and "exclude_below"')
        _distinct((*self.include, *self.exclude))
        if self.include_from is not None and self.exclude_below is not None and self.include_from < self.exclude_below:
            raise ValueError('"exclude_below" must not be above "include_from"')
        return self

    def verdict(self, value: Any) -> str:
        if isinstance(value, list):
            verdicts = set(map(self.verdict, value))
            return "include" if "include" in verdicts else "exclude" if verdicts == {"exclude"} else "unsure"
        value = filters.plain(value)
        number = isinstance(value, int | float)
        if value in map(filters.plain, self.include) or (
            number and self.include_from is not None and value >= self.include_from
        ):
            return "include"
        if value in map(filters.plain, self.exclude) or (
            number and self.exclude_below is not None and value < self.exclude_below
        ):
            return "exclude"
        return "unsure"


class Survey(Frozen):
    """Where to draw a persona from. With neither `ideology` nor `filter`, any weighted row can be drawn."""

    noun: ClassVar[str] = '"survey"'
    file: str = Field(min_length=1)
    mapping: str = "anes_pilot_2024"  # ours by name, or the path of a TOML file like it
    ideology: str = ""
    filter: str = ""
    seed: int | None = None  # by default the reviewer's name, so that reviewers differ

    @field_validator("file", "mapping", mode="before")
    @classmethod
    def _path(cls, path: Any) -> str:
        return str(path)

    @field_validator("ideology")
    @classmethod
    def _known(cls, ideology: str) -> str:
        if ideology and ideology.lower() not in IDEOLOGIES:
            raise ValueError(f"use one of: {', '.join(IDEOLOGIES)}")
        return ideology.lower()

    @field_validator("filter")
    @classmethod
    def _readable(cls, source: str) -> str:
        if source.strip():
            filters.parse(source)
        return source.strip()

    @property
    def files(self) -> list[str]:
        return [self.file] if templates.is_name(self.mapping) else [self.file, self.mapping]
