"""Why a report that was sought has no verdict. Rows are only added, and the latest counts."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from workbench.storage.database import Connection, among, insert, now

STATES = ("not_retrieved", "awaiting_classification", "ongoing")


class Retrieval(NamedTuple):
    state: str  # empty withdraws the one before
    person: str
    note: str
    created_at: str


def by_group(connection: Connection, kept_ids: Iterable[int] | None) -> dict[int, str]:
    """Each duplicate group's state. An empty one has been withdrawn."""
    condition, parameters = among("kept_id", kept_ids)
    query = f"SELECT kept_id, state FROM retrievals JOIN members USING (record_id) WHERE {condition} ORDER BY id"
    return dict(connection.execute(query, parameters))


def add(connection: Connection, record_id: int, state: str, person: str, note: str) -> None:
    insert(connection, "retrievals", record_id=record_id, state=state, person=person, note=note, created_at=now())


def history(connection: Connection, kept_ids: Iterable[int] | None) -> dict[int, list[Retrieval]]:
    """Oldest first."""
    condition, parameters = among("kept_id", kept_ids)
    found: dict[int, list[Retrieval]] = defaultdict(list)
    for kept_id, *row in connection.execute(
        "SELECT kept_id, state, person, note, created_at FROM retrievals JOIN members USING (record_id) "
        f"WHERE {condition} ORDER BY id",
        parameters,
    ):
        found[kept_id].append(Retrieval._make(row))
    return found
