"""Audits and their draws. Neither is ever changed or removed, so every audit that was started is reported."""

import json
from typing import NamedTuple

from workbench.storage.database import Connection, insert, now


class StoredAudit(NamedTuple):
    id: int
    search_round: int
    seed: int
    pool: list[int]  # in the order of the seeded shuffle: a sample is its first so many
    scope_hash: str
    criteria_hash: str
    target: float
    confidence: float
    draws: int  # how many draws and extensions the search round's error budget is split over
    sizes: list[int]  # of the sample, after each draw
    started_at: str


def add(connection: Connection, audit: StoredAudit) -> int:
    values = {name: value for name, value in audit._asdict().items() if name not in ("id", "sizes", "started_at")}
    return insert(connection, "audits", **values | {"pool": json.dumps(audit.pool)})


def add_draw(connection: Connection, audit_id: int, size: int) -> None:
    insert(connection, "audit_draws", audit_id=audit_id, size=size, created_at=now())


def load(connection: Connection) -> list[StoredAudit]:
    found = []
    for row in connection.execute(f"SELECT {', '.join(StoredAudit._fields[:-2])} FROM audits ORDER BY id").fetchall():
        draws = connection.execute(
            "SELECT size, created_at FROM audit_draws WHERE audit_id = ? ORDER BY id", row[:1]
        ).fetchall()
        found.append(
            StoredAudit._make((*row[:3], json.loads(row[3]), *row[4:], [size for size, _ in draws], draws[0][1]))
        )
    return found


def sampled(connection: Connection) -> list[int]:
    """The records drawn by each search round's latest audit."""
    rows = connection.execute(
        "SELECT pool, (SELECT max(size) FROM audit_draws WHERE audit_id = audits.id) FROM audits "
        "WHERE id IN (SELECT max(id) FROM audits GROUP BY search_round)"
    )
    return [record_id for pool, size in rows for record_id in json.loads(pool)[:size]]
