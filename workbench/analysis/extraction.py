"""Extracted values as they stand: a person's correction, else the model's value with its checked quote."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from workbench.analysis.panel import Panel, Seat, Vote
from workbench.analysis.verdicts import Board, State, once_a_board
from workbench.errors import InputError
from workbench.protocol import Gates, Reviewer
from workbench.reviewing import answers
from workbench.storage import corrections, reviews
from workbench.storage.corrections import Correction
from workbench.storage.database import Connection

Outputs = dict[str, Any]
Standing = dict[str, dict[str, Correction]]  # by reviewer and field
_BATCH = 500


class Value(NamedTuple):
    value: Any
    quote: str | None
    check: str | None
    document: str | None = None  # where a quote from a full text is
    page: int | None = None

    @property
    def unverified(self) -> bool:
        return (self.check or "").startswith("unverified")


class Extracted(NamedTuple):
    """One record's row."""

    record_id: int
    state: str  # of the model's review: done, failed, pending or not asked
    values: dict[str, Value]


def extractors(panel: Panel) -> dict[str, Reviewer]:
    return {seat.reviewer.name: seat.reviewer for seat in panel.seats if seat.reviewer.kind == "abstraction"}


def extractor(panel: Panel, name: str | None, field: str | None = None) -> Reviewer:
    """The reviewer of that name, or else the only one that fits, at the panel's stage or the one before it."""
    found = (extractors(panel.before) if panel.before else {}) | extractors(panel)
    if not found:
        raise InputError('No reviewer extracts data. Add one of the kind "abstraction" to the protocol.')
    if name is not None and name not in found:
        raise InputError(f'"{name}" is not a reviewer that extracts data. Use one of: {", ".join(found)}.')
    named = [each for each in found.values() if name in (None, each.name)]
    fitting = [each for each in named if field is None or field in each.fields]
    if not fitting:
        known = dict.fromkeys(key for each in named for key in each.fields)
        raise InputError(f'There is no field "{field}". Use one of: {", ".join(known)}.')
    if len(fitting) > 1:
        names = ", ".join(each.name for each in fitting)
        raise InputError(f"Several reviewers extract {field or 'data'}. Name the reviewer: {names}.")
    return fitting[0]


def standing(connection: Connection, kept_ids: Iterable[int] | None) -> dict[int, Standing]:
    """The corrections in force, for each duplicate group that has any."""
    found: dict[int, Standing] = {}
    for kept_id, history in corrections.by_group(connection, kept_ids).items():
        for entry in {(entry.reviewer, entry.field): entry for entry in history}.values():
            if not entry.withdraws:
                found.setdefault(kept_id, {}).setdefault(entry.reviewer, {})[entry.field] = entry
    return found


def outputs(reviewer: Reviewer, body: Outputs | None, gates: Gates, made: Mapping[str, Correction] | None) -> Outputs:
    """An answer's export columns, with the corrections made to it."""
    said = answers.flatten(reviewer, body, gates) if body else {}
    for name, correction in (made or {}).items():
        if name in reviewer.fields:
            # The model's quote speaks only for the model's value.
            stale = ("quote", "document", "page") if reviewer.full_text else ("quote",)
            if said.get(name) != correction.value:
                said = said | dict.fromkeys(f"{name}_{part}" for part in stale)
            said = said | {name: correction.value, f"{name}_check": f"corrected by {correction.person}"}
    return said


def outputs_of(
    connection: Connection, panel: Panel, states: Iterable[State], seats: Iterable[Seat]
) -> dict[tuple[int, Seat], Outputs]:
    """What each of these seats gave for each of these records, where it gave anything."""
    by_id, wanted = {state.id: state for state in states}, list(seats)
    given = {
        (key, vote.seat): vote.review.id
        for key, state in by_id.items()
        for vote in state.panel.votes
        if vote.review and vote.seat in wanted
    }
    bodies, made = reviews.answers(connection, given.values()), standing(connection, by_id)
    found = {}
    for key in by_id:
        for seat in wanted:
            body = bodies[given[key, seat]] if (key, seat) in given else None
            own = made[key].get(seat.reviewer.name) if key in made else None
            if said := outputs(seat.reviewer, body, panel.protocol.gates, own):
                found[key, seat] = said
    return found


def values(reviewer: Reviewer, said: Outputs) -> dict[str, Value]:
    parts = ("", "_quote", "_check", "_document", "_page")[: 5 if reviewer.full_text else 3]
    return {key: Value(*(said.get(key + part) for part in parts)) for key in reviewer.fields}


def _last_word(state: State, name: str) -> Vote | None:
    """A reviewer that sits in several rounds stands by its last answer."""
    own = [vote for vote in state.panel.votes if vote.seat.reviewer.name == name]
    return next((vote for vote in reversed(own) if vote.review), own[0] if own else None)


def covered(connection: Connection, board: Board, reviewer: Reviewer) -> list[int]:
    """The records that were sent to the reviewer, or that a person filled in."""
    made = standing(connection, None)
    name = reviewer.name
    return [key for key, state in board.states.items() if _last_word(state, name) or name in made.get(key, ())]


def unverified(connection: Connection, board: Board, reviewer: Reviewer) -> list[int]:
    """The records with a value that the gate would withhold, and that nobody has corrected. It loads no answer."""
    made, found = standing(connection, None), []
    gated, ungated = (board.panel.protocol.gates.replace(unverified_quote=on) for on in (True, False))
    for key, state in board.states.items():
        if (vote := _last_word(state, reviewer.name)) and vote.review:
            kept, said = (answers.values(reviewer, vote.review, gates) for gates in (gated, ungated))
            corrected = made.get(key, {}).get(reviewer.name, ())
            if kept != said and any(kept[name] != said[name] and name not in corrected for name in said):
                found.append(key)
    return found


def rows(connection: Connection, board: Board, reviewer: Reviewer, ids: Iterable[int]) -> Iterator[Extracted]:
    left, gates = iter(ids), board.panel.protocol.gates
    while votes := {key: _last_word(board.states[key], reviewer.name) for key in islice(left, _BATCH)}:
        bodies = reviews.answers(connection, [vote.review.id for vote in votes.values() if vote and vote.review])
        made = standing(connection, votes)
        for key, vote in votes.items():
            body = bodies[vote.review.id] if vote and vote.review else None
            said = outputs(reviewer, body, gates, made.get(key, {}).get(reviewer.name))
            yield Extracted(key, vote.state if vote else "not asked", values(reviewer, said))


@once_a_board
def _as_answered(board: Board, seat: Seat, output: str) -> dict[int, Any]:
    found, alike, read = {}, {}, board.panel.gatekeeper.read
    for key, state in board.states.items():
        for vote in state.panel.votes:
            if vote.seat is seat and (review := vote.review):
                if (
                    said := (review.score, review.evidence and read(review.evidence).alike, review.outputs)
                ) not in alike:
                    alike[said] = vote.values.get(output)
                found[key] = alike[said]
    return found


def distribution(connection: Connection, board: Board, seat: Seat, output: str) -> list[Any]:
    """One output's value for every record that has one, or None where a record does not state it."""
    found = dict(_as_answered(board, seat, output))
    if output in seat.reviewer.fields:
        for key, made in standing(connection, None).items():
            if key in board.states and (correction := made.get(seat.reviewer.name, {}).get(output)):
                found[key] = correction.value
    return list(found.values())
