"""Frozen reports, and what only a report asks of the other tables."""

from collections import defaultdict
from typing import NamedTuple

from workbench.errors import InputError
from workbench.storage.database import Connection, insert, now


class FrozenReport(NamedTuple):
    id: int
    title: str
    created_at: str

    @property
    def label(self) -> str:
        return f"Report {self.id}, frozen {self.created_at[:16].replace('T', ' ')} UTC: {self.title}"


class Use(NamedTuple):
    """What one reviewer version did."""

    reviews: int
    served_models: list[str]  # as the provider named them
    first: str  # dates
    last: str


def freeze(connection: Connection, title: str, html: str) -> FrozenReport:
    created_at = now()
    return FrozenReport(insert(connection, "reports", title=title, created_at=created_at, html=html), title, created_at)


def listing(connection: Connection) -> list[FrozenReport]:
    return list(map(FrozenReport._make, connection.execute("SELECT id, title, created_at FROM reports ORDER BY id")))


def frozen(connection: Connection, number: int) -> str:
    known = listing(connection)
    if number not in (entry.id for entry in known):
        cure = f"Choose one of: {'; '.join(entry.label for entry in known)}." if known else "None has been frozen yet."
        raise InputError(f"There is no frozen report {number}. {cure}")
    return str(connection.execute("SELECT html FROM reports WHERE id = ?", (number,)).fetchone()[0])


def found_by_searching(connection: Connection) -> set[tuple[int, int]]:
    """Each screened record that a database or register gave, with the search round in which it did."""
    return set(
        connection.execute(
            "SELECT kept_id, json_extract(search, '$.round') FROM sightings JOIN members USING (record_id) "
            "JOIN imports ON imports.id = sightings.import_id "
            "WHERE undone_at IS NULL AND json_extract(search, '$.kind') != 'other'"
        )
    )


def decided_at_full_text(connection: Connection) -> list[int]:
    query = "SELECT DISTINCT kept_id FROM decisions JOIN members USING (record_id) WHERE stage = 'full_text'"
    return [row[0] for row in connection.execute(query)]


def protocols_used(connection: Connection, stage: str) -> set[int]:
    """Those that people decided under at this stage and, for the first, those that were run."""
    query = "SELECT protocol_id FROM decisions WHERE protocol_id IS NOT NULL AND stage = ?"
    runs = " UNION SELECT protocol_id FROM runs" if stage == "abstract" else ""
    return {row[0] for row in connection.execute(query + runs, (stage,))}


def versions_used(connection: Connection) -> dict[int, Use]:
    """Every reviewer version that has given a review, oldest first."""
    served: dict[int, list[str]] = defaultdict(list)
    days: dict[int, list[str]] = defaultdict(list)
    for version_id, model, first, last in connection.execute(
        "SELECT version_id, served_model, min(sent_at), max(sent_at) FROM calls "
        "WHERE served_model IS NOT NULL AND run_id IS NOT NULL GROUP BY version_id, served_model ORDER BY min(id)"
    ):
        served[version_id] += [model] if model else []
        days[version_id] += [first, last]
    rows = connection.execute(
        "SELECT version_id, count(*), min(started_at), max(started_at) FROM reviews JOIN runs ON runs.id = run_id "
        "GROUP BY version_id ORDER BY version_id"
    )
    return {
        key: Use(count, served[key], min(days[key] or started)[:10], max(days[key] or started)[:10])
        for key, count, *started in rows
    }
