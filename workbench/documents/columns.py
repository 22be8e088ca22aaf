"""Reading order for a page of two columns that was drawn row by row."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple


class Piece(NamedTuple):
    """A run of words on one line with no wide gap in it. `start` and `end` count the page's characters."""

    start: int
    end: int
    left: float
    right: float


Line = list[Piece]


def in_reading_order(lines: Sequence[Line], width: float) -> list[Line]:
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
