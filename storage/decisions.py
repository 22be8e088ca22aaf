"""People's decisions. Rows are only ever added: an undo is a row too."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from workbench.storage.database import Connection, among, insert, now


class Decision(NamedTuple):
    id: int
    record_id: int
    stage: str
    person: str
    verdict: str | None  # None withdraws the person's decision
    reason: str
    note: str
    origin: str
    action_id: int
    undoes: int | None  # the action that this row takes back
    covers: tuple[int, ...]  # the record's duplicate group at the time
    protocol_id: int | None
    saw_models: bool
    panel_verdict: str  # what the panel said at the time
    queue: str  # the desk's queue that brought the record up, if one did
    created_at: str


_SELECTED = ", ".join(f"decisions.{name}" for name in Decision._fields)
_COVERS = Decision._fields.index("covers")


def _decision(row: tuple[Any, ...]) -> Decision:
    return Decision._make((*row[:_COVERS], tuple(json.loads(row[_COVERS])), *row[_COVERS + 1 :]))


def next_action(connection: Connection) -> int:
    return int(connection.execute("SELECT coalesce(max(action_id), 0) + 1 FROM decisions").fetchone()[0])


def add(connection: Connection, *, covers: Iterable[int], **values: Any) -> None:
    insert(connection, "decisions", covers=json.dumps(list(covers)), created_at=now(), **values)


def by_group(connection: Connection, kept_ids: Iterable[int] | None) -> dict[int, list[Decision]]:
    """Each duplicate group's decisions, oldest first."""
    condition, parameters = among("kept_id", kept_ids)
    groups: dict[int, list[Decision]] = defaultdict(list)
    query = f"SELECT {_SELECTED}, kept_id FROM decisions JOIN members USING (record_id) WHERE {condition} ORDER BY id"
    for row in connection.execute(query, parameters):
        groups[row[-1]].append(_decision(row[:-1]))
    return groups


def last_action(connection: Connection, person: str, stage: str) -> list[Decision]:
    """The rows of the person's latest action that has not been undone."""
    undone = set()
    query = "SELECT action_id, undoes FROM decisions WHERE person = ? AND stage = ? ORDER BY id DESC"
    for action_id, undoes in connection.execute(query, (person, stage)):
        if undoes:
            undone.add(undoes)
        elif action_id not in undone:
            rows = connection.execute(f"SELECT {_SELECTED} FROM decisions WHERE action_id = ?", (action_id,))
            return list(map(_decision, rows))
    return []


def people(connection: Connection) -> list[str]:
    return [row[0] for row in connection.execute("SELECT person FROM decisions GROUP BY person ORDER BY min(id)")]
