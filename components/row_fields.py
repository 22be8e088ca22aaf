"""The settings that are edited as rows: fields to extract, a rubric, questions, examples and prompts."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from workbench.components import line_lists
from workbench.components.forms import Field, Row, Rows, Values, given, holds
from workbench.errors import InputError, ProtocolError
from workbench.project import Project
from workbench.protocol import DataField, Example, Question, Score, templates
from workbench.reviewing.prompting import our_prompts

ONE_A_LINE = "One a line. To explain one, add a colon and what it means."
_NAME = Field("name", "Short name", help="It names the column in results and exports.")
_FIELD_TYPES = {
    "text": "Text",
    "int": "Whole number",
    "number": "Number",
    "yes_no": "Yes or no",
    "choice": "One of several options",
    "list": "A list",
}
_SCORE_TYPES = {"ordinal": "A level on a scale", "binary": "Yes or no", "continuous": "Any number in a range"}
_QUESTION_TYPES = {"yes_no": "Yes or no", "choice": "One of several options", "scale": "A level on a scale"}


class Table(NamedTuple):
    rows: Rows
    write: Callable[[Any], list[Row]]
    read: Callable[[list[Row]], Any]


def _filled(rows: Rows, typed: list[Row]) -> list[Row]:
    words = [part.key for part in rows.parts if part.control != "choice"]
    return [row for row in typed if any(row[key].strip() for key in words)]


def _by_name(rows: Rows, typed: list[Row]) -> dict[str, Row]:
    named: dict[str, Row] = {}
    for row in _filled(rows, typed):
        name = row["name"].strip()
        if not name or name in named:
            raise ProtocolError(f"Give each {rows.noun} a name of its own.")
        named[name] = {key: value for key, value in given(rows.parts, row).items() if key != "name"}
    return named


def _parts(model: type[DataField | Score | Question], noun: str, *parts: Field) -> Table:
    """Named parts, each with a type and perhaps a list of options or levels."""
    listed = parts[-1].key
    rows = Rows(noun, (_NAME, *parts), {"name": ""} | {p.key: next(iter(p.choices({p.key: ""})), "") for p in parts})

    def row_of(name: str, part: Any) -> Row:
        entries = getattr(part, listed) if listed in part.settings() else ()
        text = line_lists.write(entries, entries if isinstance(entries, dict) else None, typed=listed == "scale")
        return {"name": name} | {each.key: getattr(part, each.key) for each in parts} | {listed: text}

    def part_of(name: str, row: Row) -> Any:
        if text := row.pop(listed, "").strip():
            row[listed] = line_lists.read_options(text) if listed == "options" else _levels(text, row["type"])
        try:
            return model(**row)
        except ProtocolError as error:
            raise ProtocolError(f'The {noun} "{name}" in {error}') from None

    return Table(
        rows,
        lambda setting: [row_of(name, part) for name, part in setting.items()],
        lambda typed: {name: part_of(name, row) for name, row in _by_name(rows, typed).items()},
    )


def _levels(typed: str, sort: str) -> list[Any]:
    levels, meanings = line_lists.read_scale(typed.replace(" to ", ", ") if sort == "continuous" else typed)
    if meanings:
        raise ProtocolError('A rubric\'s scale lists only its levels. Say what they mean under "What to judge".')
    return [levels[0], levels[-1]] if sort == "continuous" and len(levels) > 2 else levels


def _example_rows(examples: Sequence[Example]) -> list[Row]:
    return [example.model_dump() for example in examples]


def _examples_of(typed: list[Row]) -> tuple[Example, ...]:
    return tuple(Example(**{key: row[key] for key in Example.model_fields}) for row in _filled(_EXAMPLES, typed))


def _from_decisions(project: Project, rows: Sequence[Row]) -> list[Row]:
    taken = {row["source"] for row in rows if row["source"]}
    fresh = [example for example in project.examples(count=len(taken) + 4) if example.source not in taken]
    if not fresh:
        raise InputError("There are no more decisions to pick from. Decide some records at the desk first.")
    return _example_rows(fresh[:4])


def _our_steps(values: Values) -> dict[str, Row]:
    """Without the steps of other kinds."""
    others = {step.partition(".")[0] for step in templates.STEPS if step.endswith(".system")} - {values["kind"]}
    ours = our_prompts()
    steps = [
        step for step in dict.fromkeys([*templates.STEPS, *sorted(ours)]) if step in ours and templates.step_of(step)
    ]
    return {step: {"name": step, "text": ours[step]} for step in steps if step.partition(".")[0] not in others}


_EXAMPLES = Rows(
    "example",
    (Field("text", "The record", "lines"), Field("answer", "The right answer", "lines")),
    {"text": "", "answer": "", "source": ""},
    fetch_label="Pick from people's decisions",
    fetch=_from_decisions,
)
_ASKED = Rows(
    "question",
    (
        _NAME,
        Field("text", "Question", "lines", example="Were the assessors blinded?"),
        Field("notes", "Notes, if any", "lines", example="Blinding of the participants does not count"),
    ),
    {"name": "", "text": "", "notes": ""},
)
# An evidence reviewer's questions, which are all answered pass or fail.
ASKED = Table(
    _ASKED,
    lambda questions: [{"name": name, "text": each.text, "notes": each.notes} for name, each in questions.items()],
    lambda typed: {name: Question(**row) for name, row in _by_name(_ASKED, typed).items()},
)
_PROMPTS = Rows("prompt", (Field("name", "Step"), Field("text", "Its prompt", "lines")), {}, _our_steps)
TABLES = {
    "fields": _parts(
        DataField,
        "field",
        Field("type", "Type", "choice", options=_FIELD_TYPES),
        Field("description", "What to extract", "lines", example="How many people were randomised"),
        Field("options", "Options", "lines", ONE_A_LINE, applies=holds("type", "choice", "list")),
    ),
    "rubric": _parts(
        Score,
        "score",
        Field("type", "Type", "choice", options=_SCORE_TYPES),
        Field("description", "What to judge", "lines", example="The reasons given follow from the record"),
        Field(
            "scale",
            "Scale",
            "lines",
            "Levels one a line, or a range.",
            applies=holds("type", "ordinal", "continuous"),
            example=lambda row: "1 to 5" if row["type"] == "ordinal" else "0 to 1",
        ),
    ),
    "questions": _parts(
        Question,
        "question",
        Field("type", "Type", "choice", options=_QUESTION_TYPES),
        Field("text", "Question", "lines", example="Were the assessors blinded?"),
        Field(
            "options",
            "Options",
            "lines",
            f"{ONE_A_LINE} A scale starts from its lowest level.",
            example=lambda row: (
                "Optional:\ntrue: what yes means\nfalse: what no means" if row["type"] == "yes_no" else ""
            ),
        ),
    ),
    "examples": Table(_EXAMPLES, _example_rows, _examples_of),
    "prompts": Table(
        _PROMPTS,
        lambda prompts: [{"name": step, "text": text} for step, text in prompts.items()],
        lambda typed: {step: row.get("text", "") for step, row in _by_name(_PROMPTS, typed).items()},
    ),
}
