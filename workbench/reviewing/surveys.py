"""Drawing a persona from a survey by its weights. It is a simulated viewpoint, not what that respondent would say."""

import csv
import io
import math
import random
import tomllib
from itertools import accumulate
from pathlib import Path
from typing import ClassVar

from pydantic import field_validator

from workbench.errors import ProtocolError
from workbench.protocol import Survey, filters, templates
from workbench.protocol.base import Frozen

Row = dict[str, str]


class _Wording(Frozen):
    noun: ClassVar[str] = 'A column of the survey\'s "mapping"'
    sentence: str = ""
    values: dict[str, str] = {}
    subtract_from: int | None = None  # turns a year of birth into an age

    @field_validator("sentence")
    @classmethod
    def _placeholders(cls, sentence: str) -> str:
        templates.check("it", sentence, templates.Step(takes=("value",)))
        return sentence

    def of(self, cell: str) -> str:
        if self.subtract_from and isinstance(year := filters.plain(cell), float):
            cell = f"{self.subtract_from - year:g}"
        return self.values.get(cell) or templates.fill(self.sentence, value=cell)


class _Mapping(Frozen):
    noun: ClassVar[str] = 'The survey\'s "mapping"'
    weight: str
    missing: tuple[str, ...] = ()
    ideology: dict[str, str | tuple[str, ...]] = {}
    columns: dict[str, _Wording]


class Pool:
    """The rows that a survey's settings allow."""

    def __init__(self, survey: Survey) -> None:
        self._mapping = mapping = _mapping(survey.mapping)
        rows = _rows(survey.file)
        chosen = filters.parse(survey.filter) if survey.filter else None
        needed = dict.fromkeys([mapping.weight, *mapping.columns], "mapping")
        needed |= dict.fromkeys(chosen.names if chosen else (), "filter")
        if survey.ideology:
            if not {survey.ideology, "column"} <= mapping.ideology.keys():
                raise ProtocolError(f'"ideology" of the survey: the mapping has no group "{survey.ideology}". Add it.')
            needed[str(mapping.ideology["column"])] = "ideology"
        for column, setting in needed.items():
            if column not in rows[0]:
                raise ProtocolError(
                    f'"{setting}" of the survey names the column "{column}", which {survey.file} lacks. '
                    f"It has: {', '.join(map(str, list(rows[0])[:30]))}."
                )
        self.rows = [row for row in rows if _weight(row[mapping.weight])]
        if not self.rows:
            raise ProtocolError(f'No row of the survey has a weight in "{mapping.weight}". Check the "mapping".')
        if survey.ideology:
            group = mapping.ideology[survey.ideology]
            answers = list(map(filters.plain, [group] if isinstance(group, str) else group))
            self.rows = [row for row in self.rows if filters.plain(row[str(mapping.ideology["column"])]) in answers]
        self.rows = [row for row in self.rows if not chosen or chosen.holds(row.get)]
        if not self.rows:
            setting = "filter" if chosen else "ideology"
            raise ProtocolError(
                f'"{setting}" of the survey matches no row that has a weight. Check its spelling, or widen it.'
            )
        self._cumulative = list(accumulate(_weight(row[mapping.weight]) for row in self.rows))

    def draw(self, seed: int | str) -> Row:
        return random.Random(str(seed)).choices(self.rows, cum_weights=self._cumulative)[0]

    def persona(self, row: Row) -> str:
        missing = {"", *map(str.casefold, self._mapping.missing)}
        cells = ((wording, row[column].strip()) for column, wording in self._mapping.columns.items())
        return " ".join(filter(None, (wording.of(cell) for wording, cell in cells if cell.casefold() not in missing)))


def _weight(cell: str) -> float:
    number = filters.plain(cell)
    return number if isinstance(number, float) and math.isfinite(number) and number > 0 else 0.0


def _text(setting: str, path: Path) -> str:
    try:
        return path.expanduser().read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise ProtocolError(f'"{setting}" of the survey: {path} cannot be read ({error.strerror}). Check it.') from None


def _mapping(name: str) -> _Mapping:
    path = Path(__file__).with_name(f"{name}.toml") if templates.is_name(name) else Path(name)
    if templates.is_name(name) and not path.exists():
        raise ProtocolError(f'"mapping" of the survey: there is no "{name}". Use anes_pilot_2024, or a file\'s path.')
    try:
        return _Mapping(**tomllib.loads(_text("mapping", path)))
    except tomllib.TOMLDecodeError as error:
        raise ProtocolError(f'"mapping" of the survey is not valid TOML: {error}. Correct that line.') from None


def _rows(file: str) -> list[Row]:
    text = _text("file", Path(file))
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    try:
        rows = list(csv.DictReader(io.StringIO(text), delimiter=delimiter, restval=""))
    except csv.Error:
        rows = []
    if not rows:
        raise ProtocolError(f'"file" of the survey: {file} holds no table. Give a CSV file with a header row.')
    return rows
