"""Imports: which file and search each record came from."""

import datetime
import json
from dataclasses import asdict, dataclass, field

from workbench.errors import InputError
from workbench.storage import settings
from workbench.storage.database import Connection, insert, now

KINDS = ("database", "register", "other")


@dataclass(frozen=True)
class Search:
    """What a journal asks about the search behind an import."""

    source: str = ""  # by default the file's name
    round: int = 1  # 2 for the first update, and so on
    platform: str = ""
    date: str = ""
    strategy: str = ""
    kind: str = "database"

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise InputError(f'"{self.kind}" is not a kind of source. Use one of: {", ".join(KINDS)}.')
        if self.round < 1:
            raise InputError("Search rounds count from 1.")
        try:
            if self.date:
                datetime.date.fromisoformat(self.date)
        except ValueError:
            raise InputError(f'"{self.date}" is not a date. Write it year first, as in 2026-03-31.') from None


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
    dtypes: dict[str, str] = field(default_factory=dict)  # a DataFrame's, as NumPy kinds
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
    settings.put(connection, "dtypes", settings.get(connection, "dtypes", {}) | entry.dtypes)
    lists = map(json.dumps, (entry.columns, entry.skipped, entry.warnings))
    connection.execute(
        "UPDATE imports SET columns = ?, skipped = ?, warnings = ?, records_read = ?, with_abstract = ? WHERE id = ?",
        (*lists, entry.records_read, entry.with_abstract, entry.id),
    )


def describe(connection: Connection, import_id: int, search: Search) -> None:
    _change(connection, import_id, "search", json.dumps(asdict(search)))


def undo(connection: Connection, import_id: int) -> None:
    """Withdraw an import. Its records stay if another import holds them too, and are set aside otherwise."""
    _change(connection, import_id, "undone_at", now())
    connection.execute(
        "UPDATE members SET import_id = (SELECT min(id) FROM sightings JOIN imports ON id = sightings.import_id "
        "WHERE sightings.record_id = members.record_id AND undone_at IS NULL) WHERE import_id = ?",
        (import_id,),
    )


def _change(connection: Connection, import_id: int, column: str, value: str) -> None:
    query = f"UPDATE imports SET {column} = ? WHERE id = ? AND undone_at IS NULL"
    if not connection.execute(query, (value, import_id)).rowcount:
        raise InputError(f"There is no import {import_id}, or it was undone already. List the imports to see them.")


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


def search_rounds(connection: Connection) -> dict[int, int]:
    """The search round that first found each screened record."""
    rounds = dict(connection.execute("SELECT id, json_extract(search, '$.round') FROM imports"))
    found: dict[int, int] = {}
    for kept_id, import_id in connection.execute("SELECT kept_id, import_id FROM members WHERE import_id IS NOT NULL"):
        found[kept_id] = min(rounds[import_id], found.get(kept_id, rounds[import_id]))
    return found
