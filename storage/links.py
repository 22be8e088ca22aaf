"""Pairs of records that are, may be, or are not the same."""

from collections.abc import Iterable
from typing import NamedTuple

from workbench.storage.database import Connection, now

CERTAIN, DOUBTFUL = "certain", "doubtful"  # the matcher's
SAME, DIFFERENT = "same", "different"  # a person's, which the matcher never overrules


class Link(NamedTuple):
    first: int
    second: int
    state: str
    reason: str


def propose(connection: Connection, pairs: Iterable[tuple[int, int, bool, str]]) -> None:
    stamp = now()
    rows = [(first, second, CERTAIN if certain else DOUBTFUL, why, stamp) for first, second, certain, why in pairs]
    connection.executemany("INSERT OR IGNORE INTO links VALUES (?, ?, ?, ?, ?)", rows)


def put(connection: Connection, one: int, other: int, state: str, reason: str) -> None:
    connection.execute(
        "INSERT OR REPLACE INTO links VALUES (?, ?, ?, ?, ?)", (*sorted((one, other)), state, reason, now())
    )


def load(connection: Connection) -> list[Link]:
    return list(map(Link._make, connection.execute("SELECT first, second, state, reason FROM links")))
