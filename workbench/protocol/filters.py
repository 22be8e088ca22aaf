"""The filter language: comparisons joined by and, or and not. A filter is parsed into data, so it can run no code."""

import math
import operator
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

Lookup = Callable[[str], Any]
_Node = Callable[[Lookup], Any]

_TOKEN = re.compile(
    r"""\s*(?:(?P<text>"[^"]*"|'[^']*'|“[^”]*”)|(?P<quoted>`[^`]+`)
    |(?P<number>-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?![\w.-]))
    |(?P<sign>==|!=|<=|>=|[<>=&|()\[\],])|(?P<word>\w[\w.-]*))""",
    re.X,
)
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_CONSTANTS = {"true": True, "false": False, "null": None}
_SPELLINGS = {"&": "and", "|": "or", "=": "=="}
_WORDS = ("and", "or", "not", "in")
_DEEPEST = 30


class Filter(NamedTuple):
    names: tuple[str, ...]  # all that it looks up
    root: _Node

    def holds(self, lookup: Lookup) -> bool:
        return _true(self.root(lookup))


@lru_cache(maxsize=256)
def parse(source: str) -> Filter:
    """Raises ValueError with the place and the cure."""
    parser = _Parser(source)
    root = parser.either(0)
    if parser.tokens:
        raise parser.stuck("and, or, or the end")
    return Filter(tuple(dict.fromkeys(parser.names)), root)


def plain(value: Any) -> Any:
    """A value as it is compared. Cells are text, so "2019" is a number, case is ignored, and a blank is null."""
    if not isinstance(value, str):
        return value
    text = value.strip().casefold()
    try:
        number = float(text)
    except ValueError:
        return _CONSTANTS.get(text, text or None)
    return number if math.isfinite(number) else text


def _true(value: Any) -> bool:
    return plain(value) not in (None, False, "no", [])


def _compare(sign: str, left: Any, right: Any) -> bool:
    if sign == "in":
        if isinstance(right, list):
            return plain(left) in map(plain, right)
        wanted = f"{left:g}" if isinstance(left, float) else left
        return plain(left) is not None and right is not None and str(wanted).casefold() in str(right).casefold()
    left, right = plain(left), plain(right)
    if sign in _ORDERS:
        alike = any(isinstance(left, kind) and isinstance(right, kind) for kind in (str, (int, float)))
        return alike and bool(_ORDERS[sign](left, right))
    return bool(left == right) == (sign == "==")


class _Parser:
    def __init__(self, source: str) -> None:
        self.tokens: list[tuple[str, str]] = []
        self.names: list[str] = []
        at, source = 0, source.rstrip()
        while at < len(source):
            found = _TOKEN.match(source, at)
            if not found or not found.lastgroup:
                raise ValueError(
                    f'the filter cannot be read from "{source[at:].strip()[:30]}". Use comparisons such as '
                    'year >= 2015, joined by and, or and not. Put text in "quotes"'
                )
            kind, text, at = found.lastgroup, found[found.lastgroup], found.end()
            if kind == "sign" or (kind == "word" and text.lower() in _WORDS):
                kind, text = "sign", _SPELLINGS.get(text, text.lower())
            self.tokens.append((kind, text))
        self.tokens.reverse()

    def stuck(self, wanted: str) -> ValueError:
        where = f'"{self.tokens[-1][1][:30]}"' if self.tokens else "its end"
        return ValueError(f"the filter needs {wanted} at {where}")

    def take(self, *signs: str) -> str:
        if self.tokens and self.tokens[-1][0] == "sign" and self.tokens[-1][1] in signs:
            return self.tokens.pop()[1]
        return ""

    def either(self, depth: int) -> _Node:
        return self._joined("or", any, lambda: self._joined("and", all, lambda: self._test(depth)))

    def _joined(self, word: str, join: Callable[[Any], bool], part: Callable[[], _Node]) -> _Node:
        parts = [part()]
        while self.take(word):
            parts.append(part())
        return parts[0] if len(parts) == 1 else lambda lookup: join(_true(each(lookup)) for each in parts)

    def _test(self, depth: int) -> _Node:
        if depth > _DEEPEST:
            raise ValueError("the filter is nested too deeply. Use fewer brackets")
        if self.take("not"):
            inner = self._test(depth + 1)
            return lambda lookup: not _true(inner(lookup))
        if self.take("("):
            inner = self.either(depth + 1)
            if not self.take(")"):
                raise self.stuck('")"')
            return inner
        operands, links = [self._value()], []
        while sign := self.take("==", "!=", "in", "not", *_ORDERS):
            if sign == "not" and not self.take("in"):
                raise self.stuck('"in"')
            links.append(("in", False) if sign == "not" else (sign, True))
            operands.append(self._members() if sign in ("in", "not") else self._value())
        if not links:
            return operands[0]
        return lambda lookup: all(
            _compare(sign, operands[n](lookup), operands[n + 1](lookup)) == wanted
            for n, (sign, wanted) in enumerate(links)
        )

    def _members(self) -> _Node:
        closing = {"[": "]", "(": ")"}.get(self.take("[", "("))
        if not closing:
            return self._value()
        members: list[_Node] = []
        while not self.take(closing):
            members.append(self._value())
            if not self.take(",") and self.tokens[-1:] != [("sign", closing)]:
                raise self.stuck(f'"," or "{closing}"')
        return lambda lookup: [member(lookup) for member in members]

    def _value(self) -> _Node:
        if not self.tokens or self.tokens[-1][0] == "sign":
            raise self.stuck("a name, a number or a text")
        kind, text = self.tokens.pop()
        if kind in ("text", "number") or text.lower() in _CONSTANTS:
            value = text[1:-1] if kind == "text" else plain(text)
            return lambda lookup: value
        name = text.strip("`")
        self.names.append(name)
        return lambda lookup: lookup(name)
