"""Lists typed one entry a line, as "entry" or "entry: what it means". Quotes protect anything awkward."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from workbench.errors import ProtocolError
from workbench.protocol.parts import key_of

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_ENTRY = re.compile(rf"(?:[-*•]\s+)?({_QUOTED}|.*?)\s*(?::(?:\s+(.*))?)?")
_RANGE = re.compile(r"(-?\d{1,3})\s*(?:-|\u2013|to)\s*(-?\d{1,3})")
_NUMBER = re.compile(r"-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def _unquoted(text: str) -> str:
    try:
        return str(json.loads(text)) if re.fullmatch(_QUOTED, text) else text
    except ValueError:
        return text[1:-1]


def _value(text: str) -> Any:
    if _NUMBER.fullmatch(text):
        return int(text) if text.lstrip("-").isdigit() else float(text)
    return {"true": True, "false": False}.get(text.lower(), _unquoted(text))


def _entries(typed: str) -> list[tuple[str, str]]:
    lines = [line.strip() for line in typed.split("\n") if line.strip()]
    if len(lines) == 1 and not re.search(r':(\s|$)|"', lines[0]):
        lines = [part.strip() for part in lines[0].split(",") if part.strip()]
    found = filter(None, map(_ENTRY.fullmatch, lines))
    return [(entry[1], _unquoted(entry[2] or "")) for entry in found]


def read_options(typed: str) -> dict[str, str]:
    options: dict[str, str] = {}
    for entry, meaning in _entries(typed):
        if _unquoted(entry) in options:
            raise ProtocolError(f"{entry} is in a list twice. Remove one.")
        options[_unquoted(entry)] = meaning
    return options


def read_values(typed: str) -> list[Any]:
    return [_value(entry) for entry, _ in _entries(typed)]


def read_scale(typed: str) -> tuple[list[Any], dict[str, str]]:
    """The levels and their descriptions. "1 to 5" stands for each whole number between."""
    if ends := _RANGE.fullmatch(typed.strip()):
        low, high = sorted(map(int, ends.groups()))
        return list(range(low, high + 1)), {}
    entries = [(_value(entry), meaning) for entry, meaning in _entries(typed)]
    if not all(type(level) in (int, float) for level, _ in entries):
        entries = [(_unquoted(entry), meaning) for entry, meaning in _entries(typed)]
    entries = [(int(level) if type(level) is float and level.is_integer() else level, said) for level, said in entries]
    return [level for level, _ in entries], {key_of(level): meaning for level, meaning in entries if meaning}


def _written(text: str, awkward: object = False) -> str:
    plain = not awkward and text == text.strip() and text.isprintable() and not text.startswith('"')
    return text if plain else json.dumps(text, ensure_ascii=False)


def write(entries: Iterable[Any], meanings: Mapping[str, str] | None = None, typed: bool = False) -> str:
    """With `typed`, a word that would be read back as a number or as true or false is quoted."""
    listed, lines = list(entries), []
    for entry in listed:
        line = key_of(entry)
        if isinstance(entry, str):
            mistaken = (typed and _value(entry) != entry) or (len(listed) == 1 and "," in entry)
            line = _written(entry, mistaken or re.search(r":(\s|$)|^[-*•]\s", entry))
        meaning = (meanings or {}).get(key_of(entry))
        lines.append(f"{line}: {_written(meaning)}" if meaning else line)
    return "\n".join(lines)
