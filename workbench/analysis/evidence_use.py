"""How often the gates fire, and which criteria do the excluding."""

from collections import Counter
from dataclasses import dataclass, field

from workbench.analysis.panel import Seat
from workbench.analysis.verdicts import Board
from workbench.reviewing.evidence import findings


@dataclass
class EvidenceUse:
    answers: Counter[Seat] = field(default_factory=Counter)  # those that were asked for quotes
    gated: Counter[tuple[Seat, str]] = field(default_factory=Counter)
    excludes: Counter[str] = field(default_factory=Counter)  # records that the panel excluded on each criterion
    splits: Counter[str] = field(default_factory=Counter)  # records that one reviewer failed on it and another did not


def measure(board: Board) -> EvidenceUse:
    use, gates = EvidenceUse(), board.panel.protocol.gates
    for state in board.states.values():
        failing: list[set[str]] = []
        proven: set[str] = set()
        for vote in state.panel.votes:
            if vote.review and vote.review.evidence:
                use.answers[vote.seat] += 1
                if vote.gate:
                    use.gated[vote.seat, vote.gate] += 1
                failed = [finding for finding in findings(vote.review.evidence) if finding.fails]
                failing.append({finding.key for finding in failed})
                proven.update(finding.key for finding in failed if finding.verified(gates))
        if any(failing):
            use.splits.update(set.union(*failing) - set.intersection(*failing))
            use.excludes.update(proven if state.panel.verdict == "exclude" else ())
    return use
