"""Imports: which file and search each record came from."""

import json
from dataclasses import asdict, dataclass, field

from workbench.storage.database import Connection, insert, now


@dataclass(frozen=True)
class Search:
    """What a journal asks about the search behind an import."""

    source: str = ""
    round: int = 1
    platform: str = ""
    date: str = ""
    strategy: str = ""
    kind: str = "database"


@dataclass
class Import:
    """What one file gave."""

    file_name: str
    format: str
    search: Search
    columns: list[str] = field(default_factory=list)
    records_read: int = 0
    with_abstract: int = 0
    skipped: list[tuple[int, str]] = field(default_factory=list)  # line and reason
    warnings: list[str] = field(default_factory=list)
    id: int = 0
    added: int = 0  # the rest were in the project already
    duplicates: int = 0
    created_at: str = ""


def has_file(connection: Connection, checksum: str) -> bool:
    query = "SELECT 1 FROM imports WHERE checksum = ? AND undone_at IS NULL"
    return bool(connection.execute(query, (checksum,)).fetchone())


def begin(connection: Connection, entry: Import, checksum: str) -> None:
    entry.created_at = now()
    values = {"file_name": entry.file_name, "format": entry.format, "search": json.dumps(asdict(entry.search))}
    entry.id = insert(connection, "imports", columns="[]", checksum=checksum, created_at=entry.created_at, **values)


def sight(connection: Connection, record_id: int, import_id: int) -> bool:
    """Note that an import holds a record. True if no other present import brought it first."""
    connection.execute("INSERT INTO sightings VALUES (?, ?)", (record_id, import_id))
    query = "UPDATE members SET import_id = ?1 WHERE record_id = ?2 AND coalesce(import_id, ?1) = ?1"
    return bool(connection.execute(query, (import_id, record_id)).rowcount)


def finish(connection: Connection, entry: Import) -> None:
    lists = map(json.dumps, (entry.columns, entry.skipped, entry.warnings))
    connection.execute(
        "UPDATE imports SET columns = ?, skipped = ?, warnings = ?, records_read = ?, with_abstract = ? WHERE id = ?",
        (*lists, entry.records_read, entry.with_abstract, entry.id),
    )


def listing(connection: Connection) -> list[Import]:
    query = "SELECT import_id, count(*), sum(kept_id != record_id) FROM members GROUP BY import_id"
    counts = {row[0]: row[1:] for row in connection.execute(query)}
    rows = connection.execute(
        "SELECT id, file_name, format, search, columns, records_read, with_abstract, skipped, warnings, created_at "
        "FROM imports WHERE undone_at IS NULL ORDER BY id"
    )
    return [
        Import(
            file_name=name,
            format=format_,
            search=Search(**json.loads(search)),
            columns=json.loads(columns),
            records_read=read,
            with_abstract=with_abstract,
            skipped=[(line, reason) for line, reason in json.loads(skipped)],
            warnings=json.loads(warnings),
            id=id_,
            added=counts.get(id_, (0, 0))[0],
            duplicates=counts.get(id_, (0, 0))[1],
            created_at=created_at,
        )
        for id_, name, format_, search, columns, read, with_abstract, skipped, warnings, created_at in rows
    ]


def columns(connection: Connection) -> list[str]:
    """The other columns of every present import, in the order they first came."""
    rows = connection.execute("SELECT columns FROM imports WHERE undone_at IS NULL ORDER BY id")
    return list(dict.fromkeys(name for row in rows for name in json.loads(row[0])))
