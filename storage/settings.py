"""Small named values that belong to the project."""

import json
from typing import Any

from workbench.protocol import Team
from workbench.storage.database import Connection


def get(connection: Connection, key: str, default: Any = None) -> Any:
    row = connection.execute("SELECT value FROM settings WHERE key = ?", (key,)).fetchone()
    return json.loads(row[0]) if row else default


def put(connection: Connection, key: str, value: Any) -> None:
    connection.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (key, json.dumps(value)))


def team(connection: Connection) -> Team:
    return Team(**get(connection, "team", {}))


def revision(connection: Connection) -> int:
    """Rises whenever the set of records, or their grouping, changes."""
    return int(get(connection, "revision", 0))


def touch(connection: Connection) -> None:
    put(connection, "revision", revision(connection) + 1)
