"""JSON Lines and JSON arrays: tables whose rows name their own columns."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from workbench.errors import InputError
from workbench.importing import grids, headers, tagged
from workbench.importing.source import MAX_FIELD_CHARACTERS, Reading, Source
from workbench.importing.table import Choices, Table, to_record
from workbench.records import LIST_FIELDS, Record

_BETWEEN = re.compile(r"[\s,\ufeff]*")
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")  # JSON can spell these, and no database can store them
_DECODER = json.JSONDecoder(strict=False)
_UNREADABLE = object()


class JsonTable(Table):
    def __init__(self, source: Source, choices: Choices, one_a_line: bool) -> None:
        super().__init__(source.name, "JSON Lines" if one_a_line else "JSON", lambda: iter(()), choices)
        self._values = partial(_lines if one_a_line else _stream, source)
        top: list[Any] = []
        with suppress(InputError):  # reported when the records are read
            top += (value for _, value in islice(self._values(), 1000))
        self.header = list({key: None for value in top if isinstance(value, dict) for key in value})
        self.mapping = headers.guess(self.header)

    def _settle(self) -> dict[str, str]:
        if not self.header:
            list(islice(self._values(), 1000))
            raise InputError(f"{self.name} holds no records. It needs one JSON object for each, with a title.")
        return super()._settle()

    def _records(self, mapping: dict[str, str], reading: Reading) -> Iterator[Record]:
        known = dict.fromkeys(self.header)
        for line, value in self._values():
            if not isinstance(value, dict) or not value:
                reading.skipped.append((line, "Not valid JSON" if value is _UNREADABLE else "Not a record's object"))
                continue
            if new := [key for key in value if key not in known]:
                known |= dict.fromkeys(new)
                late = {field: key for field, key in headers.guess(new).items() if headers.is_known(key)}
                if self._choices.abstract_column == "":
                    late.pop("abstract", None)
                mapping = late | mapping
                reading.columns += [key for key in new if key not in (mapping.get("abstract"), mapping.get("doi"))]
            record = to_record({key: _text(cell) for key, cell in value.items()}, mapping)
            for field in LIST_FIELDS:
                if isinstance(items := value.get(mapping.get(field)), list):
                    setattr(record, field, [text for item in items if (text := _text(item).strip())])
            yield record


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value if value.isascii() else _HALF_A_PAIR.sub("\ufffd", value)
    if isinstance(value, list):
        return "; ".join(map(_text, value))
    if not isinstance(value, dict):
        return grids.cell_text(value)
    if "family" in value:  # a name in CSL JSON
        return ", ".join(_text(value[part]) for part in ("family", "given") if value.get(part))
    name = next((value[key] for key in ("name", "literal", "display_name") if value.get(key)), None)
    return _text(name or json.dumps(value, ensure_ascii=False))


def _lines(source: Source) -> Iterator[tuple[int, Any]]:
    broken = 0
    for number, line in tagged.lines(source):
        if line.strip():
            if broken:
                yield broken, _UNREADABLE
            try:
                value, broken = _DECODER.decode(line.strip().removesuffix(",")), 0
            except (ValueError, RecursionError):
                broken = number
            else:
                yield from _unwrap(number, value)
    if broken:
        raise tagged.cut_short(source, broken)


def _unwrap(line: int, value: Any) -> Iterator[tuple[int, Any]]:
    """Services wrap their records, as in {"count": 2, "results": [...]}."""
    if isinstance(value, dict) and "title" not in value:
        for key in ("records", "results", "items", "data"):
            if isinstance(value.get(key), list) and all(isinstance(item, dict) for item in value[key]):
                yield from ((line, item) for item in value[key])
                return
    yield line, value


def _stream(source: Source) -> Iterator[tuple[int, Any]]:
    """The members of an array, or objects that follow one another, without holding the whole file."""
    buffer, position, line, in_array = "", 0, 1, False
    with source.text() as text:
        while True:
            gap = _BETWEEN.match(buffer, position)
            assert gap
            line, position = line + gap[0].count("\n"), gap.end()
            if buffer.startswith("]" if in_array else "[", position):
                in_array, position = not in_array, position + 1
                continue
            try:
                value, end = _DECODER.raw_decode(buffer, position)
            except (ValueError, RecursionError):
                rest = buffer[position:]
                more = text.read(max(1 << 20, len(rest))) if len(rest) < 2 * MAX_FIELD_CHARACTERS else ""
                if more:
                    buffer, position = rest + more, 0
                    continue
                if not rest and not in_array:
                    return
                raise InputError(
                    f"{source.name} is cut short, or is not valid JSON, from line {line}. Export it again, "
                    "as JSON Lines if it is large."
                ) from None
            yield from [(line, value)] if in_array else _unwrap(line, value)
            line, position = line + buffer.count("\n", position, end), end
