"""Opening a project file, and transactions on it."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeAlias

from workbench.errors import StorageError
from workbench.storage.schema import APPLICATION_ID, FORMAT_VERSION, migrate

Connection: TypeAlias = sqlite3.Connection
LOCK_PATIENCE = 30.0  # seconds that a writer waits for another


class LockedError(StorageError):
    """Another writer holds the file."""


class Database:
    """A project file. Each use opens its own connection, so any thread may share this object."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self.read() as connection:
            version = self._format_version(connection)
        if version < FORMAT_VERSION:
            with self.explained(), closing(self.connect()) as connection:
                _use_wal(connection)
                with transaction(connection):
                    migrate(connection)

    def _format_version(self, connection: Connection) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        ours = connection.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID
        if not ours and (version or connection.execute("SELECT 1 FROM sqlite_master").fetchone()):
            raise StorageError(f"{self.path} is another program's database, not a project. Choose another file.")
        if version > FORMAT_VERSION:
            raise StorageError(
                f"{self.path} was saved by a newer Review Workbench (format {version}; this one reads up to "
                f"{FORMAT_VERSION}). Upgrade Review Workbench to open it."
            )
        return version

    def connect(self, patience: float | None = None) -> Connection:
        timeout = LOCK_PATIENCE if patience is None else patience
        connection = sqlite3.connect(self.path, timeout=timeout, isolation_level=None, check_same_thread=False)
        connection.execute("PRAGMA foreign_keys = ON")
        return connection

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent view of the file."""
        with self.explained(), closing(self.connect()) as connection:
            connection.execute("BEGIN")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """All or nothing."""
        with self.explained(), closing(self.connect()) as connection, transaction(connection):
            connection.execute("PRAGMA cache_size = -65536")
            yield connection

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn SQLite's complaints about the file into messages with a cure."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code not in _TROUBLE:
                raise
            kind = LockedError if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED) else StorageError
            raise kind(_TROUBLE[code].format(path=self.path)) from error


_LOCKED = "{path} is locked by another program. Wait for it to finish or close it, then try again."
_TROUBLE = {
    sqlite3.SQLITE_BUSY: _LOCKED,
    sqlite3.SQLITE_LOCKED: _LOCKED,
    sqlite3.SQLITE_FULL: "The disk that holds {path} is full. Free some space and try again: saved work is safe.",
    sqlite3.SQLITE_IOERR: "{path} cannot be written: its disk is full or disconnected. Fix that and try again.",
    sqlite3.SQLITE_READONLY: "{path} is read-only. Allow writing to it and its folder, or work on a copy.",
    sqlite3.SQLITE_CANTOPEN: "{path} cannot be opened. Check that its folder exists and that you may write there.",
    sqlite3.SQLITE_NOTADB: "{path} is not a Review Workbench project. Give the path of a project file (.db).",
    sqlite3.SQLITE_CORRUPT: "{path} is damaged, and was left as it is. Restore a backup of it.",
}


def _use_wal(connection: Connection) -> None:
    # SQLite does not wait for a lock when it changes journal mode.
    deadline = time.monotonic() + LOCK_PATIENCE
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.05)


@contextmanager
def transaction(connection: Connection) -> Iterator[None]:
    # IMMEDIATE: a transaction that reads first and then writes fails at once if another wrote meanwhile.
    connection.execute("BEGIN IMMEDIATE")
    try:
        yield
        connection.commit()
    except BaseException:
        connection.rollback()
        raise


def insert(connection: Connection, table: str, **values: Any) -> int:
    marks = ", ".join("?" * len(values))
    cursor = connection.execute(f"INSERT INTO {table} ({', '.join(values)}) VALUES ({marks})", tuple(values.values()))
    return cursor.lastrowid or 0


def among(column: str, ids: Iterable[int] | None) -> tuple[str, tuple[str, ...]]:
    """A WHERE condition and its parameters, for any number of ids or for all."""
    if ids is None:
        return "1", ()
    return f"{column} IN (SELECT value FROM json_each(?))", (json.dumps(list(ids)),)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
