"""Notes and tags that people put on records. Rows are only added; a person's latest tags are their tags."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from workbench.storage.database import Connection, among, insert, now


class Annotation(NamedTuple):
    person: str
    note: str
    tags: list[str] | None  # None leaves them as they were
    created_at: str


def add(connection: Connection, record_id: int, person: str, note: str, tags: Sequence[str] | None) -> None:
    packed = None if tags is None else json.dumps(list(tags))
    insert(connection, "annotations", record_id=record_id, person=person, note=note, tags=packed, created_at=now())


def by_group(connection: Connection, kept_ids: Iterable[int] | None) -> dict[int, list[Annotation]]:
    condition, parameters = among("kept_id", kept_ids)
    query = "SELECT kept_id, person, note, tags, created_at FROM annotations JOIN members USING (record_id)"
    groups: dict[int, list[Annotation]] = defaultdict(list)
    for kept_id, person, note, tags, created_at in connection.execute(
        f"{query} WHERE {condition} ORDER BY id", parameters
    ):
        groups[kept_id].append(Annotation(person, note, tags and json.loads(tags), created_at))
    return groups


def tags(history: Iterable[Annotation]) -> list[str]:
    latest = {entry.person: entry.tags for entry in history if entry.tags is not None}
    return list(dict.fromkeys(tag for own in latest.values() for tag in own))


def tagged(connection: Connection, tag: str, person: str | None) -> set[int]:
    """The kept records that have a tag, from one person or from anyone."""
    return {
        kept_id
        for kept_id, history in by_group(connection, None).items()
        if tag.strip().casefold()
        in map(str.casefold, tags(entry for entry in history if person in (None, entry.person)))
    }
