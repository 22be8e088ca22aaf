"""How often the gates fire, and which criteria do the excluding."""

from collections import Counter
from typing import NamedTuple

from workbench.analysis.panel import Seat
from workbench.analysis.verdicts import Board, once_a_board


class EvidenceUse(NamedTuple):
    answers: Counter[Seat]  # those that were asked for quotes
    gated: Counter[tuple[Seat, str]]
    excludes: Counter[str]  # records that the panel excluded on each criterion
    splits: Counter[str]  # records that one reviewer failed on it and another did not


@once_a_board
def measure(board: Board) -> EvidenceUse:
    read = board.panel.gatekeeper.read
    gated: Counter[tuple[Seat, str]] = Counter()
    quoted: list[Seat] = []
    splits: list[str] = []
    excludes: list[str] = []
    for state in board.states.values():
        failing, proven = [], []
        for vote in state.panel.votes:
            if vote.review and vote.review.evidence:
                quoted.append(vote.seat)
                if vote.gate:
                    gated[vote.seat, vote.gate] += 1
                reading = read(vote.review.evidence)
                failing.append(reading.failed)
                proven.append(reading.proven)
        if any(failing):
            splits += frozenset.union(*failing) - frozenset.intersection(*failing)
            excludes += frozenset.union(*proven) if state.panel.verdict == "exclude" else ()
    return EvidenceUse(Counter(quoted), gated, Counter(excludes), Counter(splits))
