"""Forms as data, so that the app and the notebook draw the same ones."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from workbench.errors import ProtocolError
from workbench.project import Project
from workbench.protocol import Protocol, Reviewer

Values = Mapping[str, Any]
Row = dict[str, Any]
Test = Callable[[Values], bool]
Choices = Mapping[str, str] | Sequence[str]  # values, or values with their labels
Control = Literal["text", "lines", "secret", "number", "whole", "choice", "several", "switch", "rows"]
OWN = "my own text"


def always(values: Values) -> bool:
    return True


def holds(key: str, *among: object) -> Test:
    return lambda values: values[key] in among


def both(first: Test, second: Test) -> Test:
    return lambda values: first(values) and second(values)


@dataclass(frozen=True)
class Rows:
    """A list that grows: the fields of each row, and the ways to add one."""

    noun: str
    parts: tuple["Field", ...]
    blank: Values
    starters: Callable[[Values], Mapping[str, Row]] | None = None  # rows to choose from, in place of a blank one
    fetch_label: str = ""
    fetch: Callable[[Project, Sequence[Row]], list[Row]] | None = None

    @property
    def one(self) -> str:
        return f"{'an' if self.noun[0] in 'aeiou' else 'a'} {self.noun}"


@dataclass(frozen=True)
class Field:
    key: str
    label: str
    control: Control = "text"
    help: str = ""
    options: Choices | Callable[[Values], Choices] = ()
    applies: Test = always
    group: str | Callable[[Values], str] = ""  # its place under "More options", if it is not an essential
    example: str | Callable[[Values], str] = ""
    rows: Rows | None = None
    strict: bool = False  # whether a value that is no longer among the options gives way to the first

    def group_for(self, values: Values) -> str:
        return self.group(values) if callable(self.group) else self.group

    def placeholder(self, values: Values) -> str:
        return self.example(values) if callable(self.example) else self.example

    def choices(self, values: Values) -> dict[str, str]:
        offered = self.options(values) if callable(self.options) else self.options
        labelled = dict(offered) if isinstance(offered, Mapping) else {each: each for each in offered}
        held = values[self.key] if self.control == "several" else [values[self.key]]
        return labelled | {each: each for each in held if each and each not in labelled and not self.strict}


@dataclass(frozen=True)
class Form:
    """One edit of a protocol. `values` also carries what the options depend on, such as the project's columns."""

    title: str
    noun: str  # as in "Save reviewer"
    fields: tuple[Field, ...]
    values: dict[str, Any]
    applied: Callable[[Protocol, Values], Protocol]
    groups: tuple[str, ...] = ()
    notes: Callable[[Values], Mapping[str, str]] = lambda values: {}  # plain text to show under fields, by key
    # The reviewer that a typed key is for, as it would work. If `triable`, it can be previewed and tried.
    caller: Callable[[Protocol, Values], Reviewer] | None = None
    triable: Test = lambda values: False

    def save(self, project: Project, values: Values) -> str:
        changed = self.applied(project.protocol, values)
        if values.get("key"):
            self.reviewer(project, values)
        project.set_protocol(changed)
        return f"The {self.noun} {'are' if self.noun.endswith('s') else 'is'} saved."

    def reviewer(self, project: Project, values: Values) -> Reviewer:
        assert self.caller
        reviewer = self.caller(project.protocol, values)
        project.remember_key(reviewer, values["key"])
        return reviewer


def shown(fields: Iterable[Field], values: Values, group: str = "") -> Iterator[Field]:
    """Lazy, so that each field is judged by what those before it now hold."""
    return (field for field in fields if field.applies(values) and field.group_for(values) == group)


def given(fields: Iterable[Field], values: Values) -> dict[str, Any]:
    """What the fields that apply hold, with numbers read and blanks left out."""
    read = {}
    for field in fields:
        if field.applies(values):
            value = values[field.key]
            read[field.key] = number(field.label, value) if field.control in ("number", "whole") else value
    return {key: value for key, value in read.items() if value not in (None, "")}


def number(label: str, value: str | float | None) -> float | None:
    if not isinstance(value, str):
        return value
    try:
        return None if not value.strip() else int(value) if value.strip().lstrip("-").isdigit() else float(value)
    except ValueError:
        raise ProtocolError(f"{label} must be a number such as 2.5, or blank.") from None


def template_fields(
    key: str, label: str, names: Sequence[str], needs: str, applies: Test = always
) -> tuple[Field, Field]:
    """A choice among our templates, and a box for one's own."""
    options = {"": "The usual", **{name: name.capitalize() for name in names}, OWN: "My own text"}
    hint = f"Put ${{{needs}}} where that text belongs, or give the name of a template in your prompt folder."
    return (
        Field(f"{key}_name", label, "choice", options=options, applies=applies),
        Field(key, f"{label}, in your words", "lines", hint, applies=both(applies, holds(f"{key}_name", OWN))),
    )


def template_values(key: str, setting: str, names: Sequence[str]) -> dict[str, str]:
    ours = not setting or setting in names
    return {f"{key}_name": setting if ours else OWN, key: "" if ours else setting}


def template_of(key: str, typed: Values) -> str:
    name = typed.get(f"{key}_name", "")
    return str(typed.get(key, "") if name == OWN else name)
