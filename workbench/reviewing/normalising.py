"""Text as tokens that ignore typography but remember where they stood."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from functools import lru_cache
from itertools import accumulate

# Scripts written without spaces: Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han. Each character is a token.
UNSPACED = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc\u3400-\u9fff\U00020000-\U0003ffff"
_LETTERS = rf"(?:[a-z]+|[^\W\d_a-z{UNSPACED}]|[\u0300-\u036f\u0610-\u061a\u064b-\u065f\u0900-\u0963\u0981-\u0dff])"
_TOKEN = re.compile(
    rf"""(
    [a-z]++(?![-'\x80-\U0010ffff])                                  # most words, quickly
    | (?:(?<![\w)\]%.+-])-|(?<=[=(\[<>])\ ?-\ )?                    # a minus, but not the dash of a range
      (?:(?<![\w)\]%.])\.)?\d+(?:[.,]\d+)*
    | {_LETTERS}++(?:-[ \t]*\r?\n[ \t]*{_LETTERS}++)*(?:'t\b)?
    | ไม่ | な[いくか] | ません | \+/?- | [<>]/?= | [<>]\ ?or\ ?= | \S\u3099?
    )""",
    re.VERBOSE,
)
_UNUSUAL = re.compile(r"\xad\s*\n\s*|[^\x00-\x21\x23-\x5f\x61-\x7f]")
_BREAK = re.compile(r"-\s+(?=\D)|\s")
_SAME = {
    **dict.fromkeys('"`´‘’‚‛“”„‟«»‹›′″ʼ「」', "'"),
    "−": "-",
    "·": ".",
    "±": "+/-",
    "≤": "<=",
    "⩽": "<=",
    "≦": "<=",
    "≥": ">=",
    "⩾": ">=",
    "≧": ">=",
    "≠": "≠",
}


@lru_cache(maxsize=8192)
def _fold(piece: str) -> str:
    char = piece[0]
    if char in _SAME:
        return _SAME[char]
    kind = unicodedata.category(char)
    if kind in ("Cf", "Pd"):
        return "-" if kind == "Pd" else ""
    plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", char).casefold()).replace("−", "-")
    return " " + plain if kind == "No" else plain  # or 10² would read as 102


class Tokens:
    """The words, numbers and marks of a text. `joined` holds them with no spacing, for exact search."""

    def __init__(self, text: str) -> None:
        self.text = text
        # For each replacement of another length: where it starts and ends once folded, and in the original.
        self._moves: list[tuple[int, int, int, int]] = []
        shift = 0

        def fold(found: re.Match[str]) -> str:
            nonlocal shift
            new = _fold(found[0])
            start, end = found.span()
            if len(new) != end - start:
                self._moves.append((start + shift, start + shift + len(new), start, end))
                shift += len(new) - (end - start)
            return new

        parts = _TOKEN.split(_UNUSUAL.sub(fold, text).lower())
        self._edges = list(accumulate(map(len, parts)))
        self.items: list[str] = [t if t.isalpha() else _BREAK.sub("", t) for t in parts[1::2]]
        pieces = [t if t.isalpha() else self._piece(i) for i, t in enumerate(self.items)]
        self.joined = "".join(pieces)
        self.starts = [0, *accumulate(map(len, pieces))]

    def _piece(self, index: int) -> str:
        items = self.items
        if items[index] == "-" and 0 < index < len(items) - 1 and (items[index - 1] + items[index + 1]).isalpha():
            return ""  # a hyphen at a line's end may or may not belong to the word, so none between words counts
        return f" {items[index]} "  # keeps "1 2" from "12"

    def _original(self, offset: int, closing: bool) -> int:
        at = (bisect_left if closing else bisect_right)(self._moves, offset, key=lambda move: move[0])
        if not at:
            return offset
        _, folded_end, start, end = self._moves[at - 1]
        if offset < folded_end:
            return end if closing else start
        return end + offset - folded_end

    def span(self, first: int, end: int) -> tuple[int, int]:
        """Where tokens first to end (exclusive) stand in the original text."""
        return self._original(self._edges[2 * first], False), self._original(self._edges[2 * end - 1], True)

    def opens_block(self, index: int) -> bool:
        """Whether the token starts a paragraph or a capitalised line, as an abstract does after its title."""
        if not 0 < index < len(self.items):
            return True
        start = self.span(index, index + 1)[0]
        breaks = self.text.count("\n", self.span(index - 1, index)[1], start)
        return breaks > 1 or (breaks == 1 and self.text[start : start + 2].istitle())
