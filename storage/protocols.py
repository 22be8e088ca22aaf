"""Protocol versions, reviewer versions, and the project's own copy of our prompts."""

import json
from typing import Any, NamedTuple

from workbench.protocol import Protocol
from workbench.records import digest
from workbench.storage.database import Connection, insert, now


class StoredProtocol(NamedTuple):
    id: int
    protocol: Protocol
    versions: dict[str, dict[str, int]]  # by round, then by reviewer
    created_at: str


def latest_id(connection: Connection) -> int | None:
    protocol_id: int | None = connection.execute("SELECT max(id) FROM protocols").fetchone()[0]
    return protocol_id


def load(connection: Connection, protocol_id: int) -> StoredProtocol:
    query = "SELECT spec, versions, created_at FROM protocols WHERE id = ?"
    spec, versions, created_at = connection.execute(query, (protocol_id,)).fetchone()
    # The file may have come from someone else.
    return StoredProtocol(protocol_id, Protocol(**json.loads(spec)).received(), json.loads(versions), created_at)


def latest(connection: Connection) -> StoredProtocol | None:
    protocol_id = latest_id(connection)
    return load(connection, protocol_id) if protocol_id else None


def save(connection: Connection, protocol: Protocol, versions: dict[str, dict[str, int]]) -> None:
    current = latest(connection)
    if not current or (current.protocol.settings(), current.versions) != (protocol.settings(), versions):
        spec = json.dumps(protocol.settings())
        insert(connection, "protocols", spec=spec, versions=json.dumps(versions), created_at=now())


def history(connection: Connection) -> list[StoredProtocol]:
    return [load(connection, row[0]) for row in connection.execute("SELECT id FROM protocols ORDER BY id").fetchall()]


def were_run(connection: Connection) -> list[int]:
    """The protocol of each run, oldest first."""
    return [row[0] for row in connection.execute("SELECT protocol_id FROM runs ORDER BY id")]


def find_version(connection: Connection, spec: dict[str, Any]) -> int:
    """The id of the reviewer version that `spec` describes, or 0."""
    row = connection.execute("SELECT id FROM versions WHERE hash = ?", (digest(spec),)).fetchone()
    return int(row[0]) if row else 0


def keep_version(connection: Connection, spec: dict[str, Any]) -> int:
    return find_version(connection, spec) or insert(
        connection, "versions", hash=digest(spec), name=spec["reviewer"]["name"], spec=json.dumps(spec)
    )


def version(connection: Connection, version_id: int) -> dict[str, Any]:
    row = connection.execute("SELECT spec FROM versions WHERE id = ?", (version_id,)).fetchone()
    return dict(json.loads(row[0]))


def keep_prompts(connection: Connection, ours: dict[str, str]) -> None:
    """The project's first copy of each prompt stays, so an upgrade makes no review out of date."""
    connection.executemany("INSERT OR IGNORE INTO prompts VALUES (?, ?)", ours.items())


def prompts(connection: Connection) -> dict[str, str]:
    return dict(connection.execute("SELECT name, text FROM prompts"))
