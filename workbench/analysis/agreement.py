"""How far two raters agree."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any, Literal, NamedTuple

import numpy as np

from workbench.analysis.panel import Seat, verdict_of
from workbench.analysis.verdicts import Board, State, once_a_board

SCALE = (1, 2, 3, 4, 5)
ORDERED_VERDICTS = ("exclude", "unsure", "include")


class Kappa(NamedTuple):
    value: float
    low: float  # of the 95% interval
    high: float


def kappa(
    pairs: Counter[tuple[Any, Any]], labels: Sequence[Any], weights: Literal["linear", "quadratic"] | None = None
) -> Kappa | None:
    """Cohen's kappa with the large-sample interval of Fleiss, Cohen and Everitt. None where it is undefined."""
    counts = np.array([[pairs[first, second] for second in labels] for first in labels], dtype=float)
    total = counts.sum()
    if not total:
        return None
    shares = counts / total
    steps = np.abs(np.subtract.outer(np.arange(len(labels)), np.arange(len(labels)))) / max(1, len(labels) - 1)
    credit = 1 - {None: np.sign(steps), "linear": steps, "quadratic": steps**2}[weights]
    rows, columns = shares.sum(axis=1), shares.sum(axis=0)
    chance = float(rows @ credit @ columns)
    if chance > 1 - 1e-12:
        return None
    value = (float((shares * credit).sum()) - chance) / (1 - chance)
    margins = np.add.outer(credit @ columns, rows @ credit)
    spread = float((shares * (credit - margins * (1 - value)) ** 2).sum()) - (value - chance * (1 - value)) ** 2
    margin = 1.96 * (max(spread, 0.0) / total) ** 0.5 / (1 - chance)
    return Kappa(value, max(-1.0, value - margin), min(1.0, value + margin))


@dataclass
class Agreement:
    """Two raters, over the records that both answered."""

    first: str
    second: str
    scores: Counter[tuple[float, float]]
    verdicts: Counter[tuple[str, str]]

    def summary(self) -> dict[str, Any]:
        """Verdicts here are the raters' own, before any gate, so the figures can be checked from the raw scores."""
        records = self.verdicts.total()
        same = sum(count for (first, second), count in self.verdicts.items() if first == second)
        found = {
            "verdict_kappa": kappa(self.verdicts, ORDERED_VERDICTS),
            "score_kappa": kappa(self.scores, SCALE),
            "score_kappa_linear": kappa(self.scores, SCALE, "linear"),
            "score_kappa_quadratic": kappa(self.scores, SCALE, "quadratic"),
        }
        row: dict[str, Any] = {"first": self.first, "second": self.second, "records": records}
        row |= {"same_verdict": same, "different_verdict": records - same}
        for name, entry in found.items():
            row |= dict(zip((name, f"{name}_low", f"{name}_high"), entry or (None,) * 3, strict=True))
        return row


@once_a_board
def scores_by_seat(board: Board) -> dict[Seat, dict[int, float]]:
    scores: dict[Seat, dict[int, float]] = {seat: {} for seat in board.panel.seats if seat.votes}
    for record_id, state in board.states.items():
        for vote in state.panel.votes:
            if vote.score is not None:
                scores[vote.seat][record_id] = vote.score
    return scores


@once_a_board
def between_reviewers(board: Board) -> list[Agreement]:
    scores = scores_by_seat(board)
    pairs = (_compare(board, first, second, scores) for first, second in combinations(scores, 2))
    return [pair for pair in pairs if pair.scores]


def in_cell(board: Board, pair: Agreement, cell: tuple[float, float]) -> list[State]:
    """The records that two reviewers gave these two scores."""
    scores = {board.panel.label(seat): own for seat, own in scores_by_seat(board).items()}
    first, second = scores[pair.first], scores[pair.second]
    return [board.states[key] for key, score in first.items() if (score, second.get(key)) == cell]


def with_people(board: Board) -> list[Agreement]:
    """Each person against each other person and each reviewer. Only records that were read count."""
    said: dict[str, dict[int, str]] = {}
    for record_id in sorted(board.decided):
        for decision in board.states[record_id].people.standing:
            if decision.origin not in ("bulk", "adjudication"):
                said.setdefault(decision.person, {})[record_id] = decision.verdict or ""
    models = {
        f"{board.panel.label(seat)} (model)": {key: verdict_of(scores[key]) for key in board.decided if key in scores}
        for seat, scores in scores_by_seat(board).items()
    }
    pairs = [
        Agreement(
            first, second, Counter(), Counter((verdict, theirs[key]) for key, verdict in own.items() if key in theirs)
        )
        for (first, own), (second, theirs) in (*combinations(said.items(), 2), *product(said.items(), models.items()))
    ]
    return [pair for pair in pairs if pair.verdicts]


def _compare(board: Board, first: Seat, second: Seat, scores: dict[Seat, dict[int, float]]) -> Agreement:
    other = scores[second]
    cells = Counter((score, other[record_id]) for record_id, score in scores[first].items() if record_id in other)
    return Agreement(board.panel.label(first), board.panel.label(second), cells, _as_verdicts(cells.items()))


def _as_verdicts(cells: Iterable[tuple[tuple[float, float], int]]) -> Counter[tuple[str, str]]:
    verdicts: Counter[tuple[str, str]] = Counter()
    for (first, second), count in cells:
        verdicts[verdict_of(first), verdict_of(second)] += count
    return verdicts
