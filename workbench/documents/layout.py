"""A page as a person reads it: one column after the other, and without a manuscript's line numbers."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple


class Piece(NamedTuple):
    """A word, or a run of words with no wide gap in it. `start` and `end` count the page's characters."""

    start: int
    end: int
    left: float
    right: float
    height: float


Line = list[Piece]


def in_reading_order(words: Sequence[Line], text: str, width: float) -> list[Line]:
    return _by_column([_runs(line) for line in _unnumbered(words, text, width)], width)


def _runs(words: Line) -> Line:
    line: Line = []
    for word in words:
        if line and word.left - line[-1].right < 0.9 * word.height:
            line[-1] = line[-1]._replace(end=word.end, right=word.right)
        else:
            line.append(word)
    return line


def _unnumbered(lines: Sequence[Line], text: str, width: float) -> Sequence[Line]:
    """Preprints number their lines in the margin, which would put a number into every quote of two lines."""
    numbers = {}
    for line in lines:
        word = min(line, key=lambda word: word.left)
        if word in (line[0], line[-1]) and word.end - word.start < 6 and text[word.start : word.end].isdecimal():
            numbers[word] = int(text[word.start : word.end])
    rest = [kept for line in lines if (kept := [word for word in line if word not in numbers])]
    if len(numbers) < 5 or not rest:
        return lines
    margin = median(line[0].left for line in rest)
    beside = [word for word in numbers if word.right < margin]
    counted = sum(numbers[after] == numbers[before] + 1 for before, after in pairwise(beside))
    outside = sum(line[0].left < median(word.right for word in numbers) for line in rest)
    # A table counts its rows too, but they are not prose; and a numbered list starts where the text around it does.
    prose = sum(max(run.right - run.left for run in _runs(line)) > 0.45 * width for line in rest)
    if counted < max(4, 0.7 * len(beside)) or outside > 3 or prose < 3:
        return lines
    return [kept for line in lines if (kept := [word for word in line if word not in beside])]


def _by_column(lines: Sequence[Line], width: float) -> list[Line]:
    """Most files already hold one column after the other, and those are left as they are. So are tables."""
    edges = Counter(
        round(piece.left)
        for line in lines
        for piece in line
        if 0.4 * width < piece.left < 0.65 * width and piece.right - piece.left > 0.15 * width
    )
    if not edges:
        return list(lines)
    gutter = edges.most_common(1)[0][0] - 2
    ordered: list[Line] = []
    for crosses, group in groupby(lines, lambda line: any(piece.left < gutter < piece.right for piece in line)):
        block = list(group)
        left = [part for line in block if (part := [piece for piece in line if piece.left < gutter])]
        right = [part for line in block if (part := [piece for piece in line if piece.left >= gutter])]
        turns = sum(a != b for a, b in pairwise(piece.left < gutter for line in block for piece in line))
        mixed = not crosses and turns >= max(3, min(len(left), len(right)) / 2)
        ordered += left + right if mixed and _is_prose(left, width) and _is_prose(right, width) else block
    return ordered


def _is_prose(column: Sequence[Line], width: float) -> bool:
    return median(max(piece.right - piece.left for piece in line) for line in column) > 0.2 * width
