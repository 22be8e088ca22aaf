"""People's corrections of extracted values. Rows are only added; the latest for a field stands."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from workbench.storage.database import Connection, among, insert, now


class Correction(NamedTuple):
    record_id: int
    reviewer: str
    field: str
    value: Any  # None says that the record does not state it
    person: str
    note: str = ""
    withdraws: bool = False
    created_at: str = ""


def add(connection: Connection, correction: Correction) -> None:
    row = correction._asdict() | {"value": json.dumps(correction.value), "created_at": now()}
    if row.pop("withdraws"):
        row["value"] = None
    insert(connection, "corrections", **row)


def by_group(connection: Connection, kept_ids: Iterable[int] | None) -> dict[int, list[Correction]]:
    """Oldest first."""
    condition, parameters = among("kept_id", kept_ids)
    rows = connection.execute(
        "SELECT kept_id, record_id, reviewer, field, value, person, note, created_at FROM corrections "
        f"JOIN members USING (record_id) WHERE {condition} ORDER BY id",
        parameters,
    )
    groups: dict[int, list[Correction]] = defaultdict(list)
    for kept_id, record_id, reviewer, field, value, person, note, created_at in rows:
        groups[kept_id].append(
            Correction(record_id, reviewer, field, value and json.loads(value), person, note, value is None, created_at)
        )
    return groups


def latest_id(connection: Connection) -> int:
    return int(connection.execute("SELECT coalesce(max(id), 0) FROM corrections").fetchone()[0])
