"""The lists that people work through, why each record is in one, and what blind mode hides."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from workbench.analysis.stopping import LIKELY as LIKELY
from workbench.analysis.verdicts import Board, State
from workbench.protocol import Team
from workbench.reviewing.evidence import GATES


class Queue(NamedTuple):
    label: str
    why: str
    holds: Callable[[State], bool]
    tells_verdicts: bool = False  # being in it says what the models think, so blind mode has no such queue


# A record leaves these once enough people have decided it.
QUEUES = {
    "disagreements": Queue(
        "Disagreements", "The reviewers gave different verdicts.", lambda s: s.panel.disagreement, True
    ),
    "unsure": Queue("Unsure", "The panel could not settle it.", lambda s: s.panel.verdict == "unsure", True),
    "included": Queue(
        "Included by the panel", "The panel would include it.", lambda s: s.panel.verdict == "include", True
    ),
    "excluded": Queue(
        "Excluded by the panel", "The panel would exclude it.", lambda s: s.panel.verdict == "exclude", True
    ),
    "failed": Queue("Failed", "A reviewer gave no usable answer.", lambda s: s.panel.failed),
    "no_abstract": Queue(
        "No abstract", "It has no abstract, so no model may exclude it.", lambda s: not s.member.has_abstract
    ),
    "flagged": Queue("Flagged", "Its text seems to give orders to the reviewer.", lambda s: s.member.flagged),
    "everything": Queue("Everything", "All records, in import order.", lambda s: True),
}


def can_be_read(state: State) -> bool:
    return bool(state.report and any(not document.problem for document in state.report.documents))


def _open(test: Callable[[State], bool]) -> Callable[[State], bool]:
    """A report that has been set aside, as not retrieved for one, waits for nobody."""
    return lambda state: not (state.report and state.report.retrieval) and test(state)


def _advised(verdict: str) -> Callable[[State], bool]:
    return _open(lambda state: state.panel.verdict == verdict)


FULL_TEXT = {
    "assess": Queue("To assess", "Its text is here to read.", _open(can_be_read)),
    "needs_review": Queue("Agent: needs review", "The agent could not settle it.", _advised("unsure"), True),
    "fail": Queue("Agent: fail", "The agent advises excluding it.", _advised("exclude"), True),
    "pass": Queue("Agent: pass", "The agent advises including it.", _advised("include"), True),
    "no_document": Queue("No readable document", "Its text is not here.", _open(lambda s: not can_be_read(s))),
    "everything": Queue("Everything", "Every full text that is sought.", lambda s: True),
}
# These hold records that people have decided, and that need another look.
SECOND_LOOKS = {
    "conflicts": Queue(
        "Conflicts between people", "People differ. Your decision settles it.", lambda s: s.people.conflict
    ),
    "people_unsure": Queue(
        "Marked unsure by people",
        "A person was unsure.",
        lambda s: s.people.verdict == "unsure" and not s.people.conflict,
    ),
    "older": Queue("Decided under older criteria", "You decided it before the criteria changed.", lambda s: True),
}

AUDIT, SEARCH = "audit", "search"
# These get their records from elsewhere.
SPECIAL = {
    LIKELY: Queue("Most likely first", "The order learns from every decision.", lambda s: True),
    AUDIT: Queue("Audit sample", "Drawn at random from the unread records. Unsure counts as a find.", lambda s: True),
    SEARCH: Queue("Search", "It matches your search.", lambda s: True),
}


def ordered(board: Board, queue: str, among: Collection[int] | None = None) -> list[State]:
    chosen = (FULL_TEXT if board.panel.before else QUEUES)[queue]
    holds = chosen.holds
    states = [state for state in board.states.values() if holds(state) and (among is None or state.id in among)]
    if queue == "disagreements":
        states.sort(key=lambda state: -state.panel.gap)
    elif chosen.tells_verdicts:
        states.sort(key=lambda state: -(state.panel.priority or 0))
    return states


def hidden(state: State, team: Team, person: str) -> bool:
    """Whether blind mode keeps the verdicts on this record from this person."""
    if not team.blind or state.people.decided_by(person):
        return False
    return not (state.people.conflict and person in team.present_adjudicators)


def why_unsure(state: State) -> str:
    if any(vote.failure and vote.seat.votes for vote in state.panel.votes):
        return QUEUES["failed"].why
    if state.member.flagged:
        return QUEUES["flagged"].why
    if gated := [vote for vote in state.panel.votes if vote.gate]:
        return " ".join(f"{vote.seat.reviewer.name} was set to unsure. {GATES[vote.gate or '']}." for vote in gated)
    if state.panel.disagreement:
        return QUEUES["disagreements"].why
    if state.panel.failed:
        return QUEUES["failed"].why
    return QUEUES["unsure" if state.member.has_abstract else "no_abstract"].why
