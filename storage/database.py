"""Opening a project file, and transactions on it."""

import json
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeAlias

from workbench.errors import StorageError
from workbench.storage import backups, checks
from workbench.storage.checks import LockedError as LockedError
from workbench.storage.schema import FORMAT_VERSION, migrate

Connection: TypeAlias = sqlite3.Connection
LOCK_PATIENCE = 30.0  # seconds that a writer waits for another


class Database:
    """A project file. Each use opens its own connection, so any thread may share this object."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._damaged_at: int | None = None  # the file's modification time when damage was met
        version = 0
        if os.path.exists(path):
            with checks.looking(path, LOCK_PATIENCE) as connection:
                if version := checks.format_version(connection, path):
                    checks.check_quickly(connection, path)
        checks.require_writable(path)
        if version < FORMAT_VERSION:
            self._upgrade(new=not version)

    def _upgrade(self, new: bool) -> None:
        with self.explained(), closing(checks.connect(self.path, "rwc", LOCK_PATIENCE)) as connection:
            connection.execute("PRAGMA foreign_keys = ON")
            if new:
                _use_wal(connection)
            # The backup is made under the lock, so it is exactly what is upgraded, and only one opener makes it.
            with transaction(connection):
                version = checks.format_version(connection, self.path)
                if 0 < version < FORMAT_VERSION:
                    backups.before_upgrade(self.path, version)
                migrate(connection)

    def connect(self, patience: float | None = None) -> Connection:
        if not os.path.exists(self.path):
            raise StorageError(f"{self.path} has been moved or deleted. Open the project again.")
        checks.require_writable(self.path)  # even to read, or SQLite leaves read-only files beside it
        connection = checks.connect(self.path, "rw", LOCK_PATIENCE if patience is None else patience)
        connection.execute("PRAGMA foreign_keys = ON")
        return connection

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent view of the file."""
        with checks.suspecting(self.path), self.explained(), closing(self.connect()) as connection:
            connection.execute("BEGIN")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """All or nothing."""
        with checks.suspecting(self.path), self.explained(), closing(self.connect()) as connection:
            if self._damaged_at == self.path.stat().st_mtime_ns:
                raise checks.trouble(sqlite3.SQLITE_CORRUPT, self.path)
            _use_wal(connection)  # a backup that is worked in becomes a project, which no later backup replaces
            with transaction(connection):
                checks.format_version(connection, self.path)  # a newer release may have upgraded it meanwhile
                connection.execute("PRAGMA cache_size = -65536")
                yield connection

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn SQLite's complaints about the file into messages with a cure."""
        try:
            with checks.explained(self.path):
                yield
        except checks.DamagedError:
            with suppress(OSError):
                self._damaged_at = self.path.stat().st_mtime_ns
            raise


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
