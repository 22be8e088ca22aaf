"""Where a report stands at the full-text stage, and why it was excluded."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from workbench.analysis.panel import UNSEEN
from workbench.analysis.people import NOBODY
from workbench.analysis.verdicts import VERDICTS, Board, State
from workbench.protocol.criteria import Criterion

STATES = {"not_retrieved": "Not retrieved", "awaiting_classification": "Awaiting classification", "ongoing": "Ongoing"}
NO_REASON = "No reason recorded"


def sought(state: State) -> bool:
    return bool(state.report and state.report.sought)


def retrieval(state: State) -> str:
    """The state in force. A verdict of include or exclude sets it aside; it outranks unsure and a conflict."""
    return state.report.retrieval if state.report and state.verdict not in ("include", "exclude") else ""


def fate(state: State) -> str:
    """One of STATES, or else the verdict."""
    return retrieval(state) or state.verdict


def is_to_retrieve(state: State) -> bool:
    report = state.report
    if not report or not report.sought or report.retrieval or state.people.standing:
        return False
    return all(document.problem for document in report.documents)


def to_retrieve(board: Board) -> list[int]:
    return [key for key, state in board.states.items() if is_to_retrieve(state)]


def begun(board: Board) -> bool:
    """Whether anyone has worked on a report that is sought, or the protocol has no other stage."""
    return board.panel.takes_all or any(
        report.sought and (state.people.standing or report.retrieval or report.documents)
        for state in board.states.values()
        if (report := state.report)
    )


def short_of_people(state: State, needed: int) -> bool:
    return bool(state.people.verdict) and not retrieval(state) and not state.people.enough(needed)


def summary(states: Iterable[State], needed: int) -> dict[str, Any]:
    """Each report sought is under one verdict or one state."""
    counted = list(filter(sought, states))
    fates = Counter(map(fate, counted))
    return {
        "sought": len(counted),
        "to_retrieve": sum(map(is_to_retrieve, counted)),
        "verdicts": {verdict: fates[verdict] for verdict in VERDICTS},
        "states": {name: fates[name] for name in STATES},
        "conflicts": sum(state.people.conflict and not retrieval(state) for state in counted),
        "short_of_people": sum(short_of_people(state, needed) for state in counted),
    }


def veiled(board: Board, ids: Collection[int], *, advice: bool = False) -> Board:
    """The board without people's decisions on these records, and without the models' answers too if `advice`."""
    states = {
        key: state._replace(people=NOBODY, panel=UNSEEN if advice else state.panel) if key in ids else state
        for key, state in board.states.items()
        if key not in ids or not state.report or state.report.sought
    }
    return board._replace(states=states, decided=board.decided.difference(ids))


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


def criterion_named(reason: str, criteria: Sequence[Criterion]) -> Criterion | None:
    """The criterion that a reason gives by its wording, its label or its key."""
    plain = _plain(reason)
    return next(
        (each for each in criteria if plain in map(_plain, (each.reason, each.text, each.label, each.key))), None
    )


def primary_reason(state: State, criteria: Sequence[Criterion]) -> str:
    """A ruling's, else the earliest criterion that anyone gave, else the first free text. Empty if there is none."""
    if state.verdict != "exclude":
        return ""
    given = [entry for entry in state.people.standing if entry.verdict == "exclude" and entry.reason.strip()]
    rulings = [entry for entry in given if entry.origin == "adjudication"]
    reasons = [" ".join(entry.reason.split()) for entry in rulings[-1:] or given]
    named = {criterion_named(reason, criteria) for reason in reasons}
    return next((each.reason for each in criteria if each in named), reasons[0] if reasons else "")


def criteria_of(board: Board) -> list[Criterion]:
    return board.panel.protocol.criteria_for("full_text").numbered()
