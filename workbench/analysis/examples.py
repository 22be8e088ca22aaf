"""Examples for a reviewer, picked from what people have decided."""

import random
from collections.abc import Iterable
from itertools import chain, zip_longest

from workbench.analysis.verdicts import Board
from workbench.errors import InputError
from workbench.protocol import Example
from workbench.storage import records
from workbench.storage.database import Connection


def pick(connection: Connection, board: Board, count: int, ids: Iterable[int] | None) -> tuple[Example, ...]:
    """Those records, or else includes and excludes in turn. The same decisions give the same examples."""
    settled = {
        key: state
        for key in sorted(board.decided)
        if (state := board.states[key]).verdict != "unsure" and any(d.origin != "bulk" for d in state.people.standing)
    }
    if ids is None:
        order = [key for key, state in settled.items() if state.member.has_abstract]
        random.Random(0).shuffle(order)
        sides = ([key for key in order if settled[key].verdict == verdict] for verdict in ("include", "exclude"))
        ids = [key for key in chain(*zip_longest(*sides)) if key][: max(0, count)]
    chosen = list(ids)
    if not chosen or any(key not in settled for key in chosen):
        raise InputError("Examples come from records that people have included or excluded. Decide some first.")
    return tuple(
        Example(
            text=f"Title: {record.title}\nAbstract: {record.abstract}",
            answer=". ".join(dict.fromkeys([state.verdict, *filter(None, (d.reason for d in state.people.standing))])),
            source=state.member.content_hash,
        )
        for record in records.load(connection, chosen)
        for state in [settled[record.id]]
    )


def used(board: Board) -> set[int]:
    """The records whose right answer some reviewer has been shown."""
    sources = {example.source for seat in board.panel.seats for example in seat.reviewer.examples}
    return {key for key, state in board.states.items() if state.member.content_hash in sources} if sources else set()
