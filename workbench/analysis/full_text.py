"""Where a report stands at the full-text stage, and why it was excluded."""

from collections.abc import Sequence

from workbench.analysis.verdicts import Board, State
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


def to_retrieve(board: Board) -> list[int]:
    return [
        key
        for key, state in board.states.items()
        if (report := state.report)
        and report.sought
        and not (report.retrieval or state.people.standing)
        and all(document.problem for document in report.documents)
    ]


def begun(state: State) -> bool:
    return bool(state.people.standing or (state.report and (state.report.retrieval or state.report.documents)))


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
