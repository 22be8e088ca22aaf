"""Whether a file is a sound project that may be written, and what to say if it is not.

Files are read only through SQLite: closing one that was opened otherwise drops every lock this process has on it.
"""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from workbench.errors import StorageError
from workbench.storage.schema import APPLICATION_ID, FORMAT_VERSION

SIDE_ENDINGS = ("-wal", "-shm", "-journal")
CHECKED_WHOLE = 16 << 20  # bytes: a larger file takes too long to read through whenever it is opened


class LockedError(StorageError):
    """Another writer holds the file."""


class DamagedError(StorageError):
    """SQLite cannot make sense of the file."""


_LOCKED = "{path} is locked by another program. Wait for it to finish or close it, then try again."
_TROUBLE = {
    sqlite3.SQLITE_BUSY: _LOCKED,
    sqlite3.SQLITE_LOCKED: _LOCKED,
    sqlite3.SQLITE_FULL: "The disk that holds {path} is full. Free some space and try again: saved work is safe.",
    sqlite3.SQLITE_IOERR: "{path} cannot be written: its disk is full or disconnected. Fix that and try again.",
    sqlite3.SQLITE_READONLY: "{path} is read-only. Allow writing to it and its folder, or work on a copy.",
    sqlite3.SQLITE_CANTOPEN: "{path} cannot be opened. Check that its folder exists and that you may write there.",
    sqlite3.SQLITE_NOTADB: (
        "{path} is not a Review Workbench project or backup. Choose another file; "
        "if it used to be one, it is damaged: restore a backup."
    ),
    sqlite3.SQLITE_CORRUPT: "{path} is damaged, and was left as it is. Restore a sound backup as a new project.",
}
_KINDS = {
    sqlite3.SQLITE_BUSY: LockedError,
    sqlite3.SQLITE_LOCKED: LockedError,
    sqlite3.SQLITE_CORRUPT: DamagedError,
    sqlite3.SQLITE_NOTADB: DamagedError,
}


def trouble(code: int, path: Path) -> StorageError:
    return _KINDS.get(code, StorageError)(_TROUBLE[code].format(path=path))


def a_folder(path: Path) -> StorageError:
    return StorageError(f"{path} is a folder, not a project. Choose a project file (.db).")


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn SQLite's complaints about the file into messages with a cure."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if str(error).startswith(("Could not decode to UTF-8", "unsupported file format", "vtable constructor failed")):
            code = code if code in _TROUBLE else sqlite3.SQLITE_CORRUPT
        if code not in _TROUBLE:
            raise
        raise trouble(code, path) from error


@contextmanager
def suspecting(path: Path) -> Iterator[None]:
    """Overwritten pages can give wrong values instead of an error, and those fail anywhere."""
    try:
        yield
    except (sqlite3.DatabaseError, ValueError, TypeError, LookupError, AttributeError) as error:
        if isinstance(error, json.JSONDecodeError):
            raise trouble(sqlite3.SQLITE_CORRUPT, path) from error
        with looking(path) as connection:
            check_whole(connection, path)
        raise


def beside(path: Path, ending: str) -> Path:
    return path.with_name(path.name + ending)


def connect(path: Path, mode: str, patience: float) -> sqlite3.Connection:
    # Not Path.as_uri(), which makes a Windows share's server the host, and SQLite refuses that.
    place = quote(os.fsencode(path.as_posix()), safe="/:")
    uri = f"file://{'' if place.startswith('/') else '/'}{place}?mode={mode}"
    return sqlite3.connect(uri, uri=True, timeout=patience, isolation_level=None, check_same_thread=False)


def writable(path: Path) -> bool:
    # The mode too, since root may write anything. Windows marks ordinary folders read-only.
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & 0o222 or (os.name == "nt" and path.is_dir()))


def require_writable(path: Path) -> None:
    if not os.path.isdir(path.parent):
        raise trouble(sqlite3.SQLITE_CANTOPEN, path)
    if os.path.exists(path) and not writable(path):
        raise trouble(sqlite3.SQLITE_READONLY, path)
    if not writable(path.parent):
        raise StorageError(f"{path} is in a read-only folder. Allow writing to the folder, or use another one.")


@contextmanager
def looking(path: Path, patience: float = 30.0) -> Iterator[sqlite3.Connection]:
    """One view of a file that may not be ours, which changes nothing and leaves nothing beside it."""
    if os.path.isdir(path):
        raise a_folder(path)
    if not os.path.isfile(path):
        raise trouble(sqlite3.SQLITE_CANTOPEN, path)
    if os.path.exists(beside(path, "-wal")):
        mode = "ro"  # a writer would fold the log into the file as it closed
    elif writable(path) and writable(path.parent):
        mode = "rw"  # a mere reader would leave its -wal and -shm behind
    else:
        mode = "ro&immutable=1"
    with explained(path), closing(connect(path, mode, patience)) as connection:
        connection.execute("BEGIN")
        try:
            connection.execute("SELECT 1 FROM sqlite_master").fetchone()
        except UnicodeDecodeError as error:  # SQLite's complaint quotes the damage
            raise trouble(sqlite3.SQLITE_CORRUPT, path) from error
        yield connection


def _pragma(connection: sqlite3.Connection, name: str) -> int:
    return int(connection.execute(f"PRAGMA {name}").fetchone()[0])


def format_version(connection: sqlite3.Connection, path: Path) -> int:
    """0 for a file with nothing in it yet. Refuses another program's file, and a newer one."""
    version, application = _pragma(connection, "user_version"), _pragma(connection, "application_id")
    if application != APPLICATION_ID:
        if application or version or connection.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise StorageError(f"{path} is another program's database, not a project. Choose another file.")
        if path.stat().st_size == 1:  # which SQLite takes for empty
            raise trouble(sqlite3.SQLITE_NOTADB, path)
    elif version < 1:
        raise trouble(sqlite3.SQLITE_CORRUPT, path)
    if version > FORMAT_VERSION:
        raise StorageError(
            f"{path} was saved by a newer Review Workbench (format {version}; this one reads up to "
            f"{FORMAT_VERSION}). Upgrade Review Workbench to open it."
        )
    return version


def is_current(path: Path) -> bool:
    with looking(path) as connection:
        return format_version(connection, path) == FORMAT_VERSION


def check_whole(connection: sqlite3.Connection, path: Path, check: str = "quick_check") -> None:
    if connection.execute(f"SELECT CAST({check} AS BLOB) FROM pragma_{check}(1)").fetchone()[0] != b"ok":
        raise trouble(sqlite3.SQLITE_CORRUPT, path)


def check_length(connection: sqlite3.Connection, path: Path) -> None:
    """SQLite notices missing pages itself, but reads a missing part of the last one as zeros."""
    log = beside(path, "-wal")
    # After a full disk the log holds the rest of a half-written page.
    if path.stat().st_size % _pragma(connection, "page_size") and not (log.exists() and log.stat().st_size):
        raise trouble(sqlite3.SQLITE_CORRUPT, path)


def check_quickly(connection: sqlite3.Connection, path: Path) -> None:
    """All of a small file; of a large one, the way to each table's first row."""
    check_length(connection, path)
    if path.stat().st_size <= CHECKED_WHOLE:
        check_whole(connection, path)
        return
    for (table,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage").fetchall():
        quoted = table.replace('"', '""')
        connection.execute(f'SELECT 1 FROM "{quoted}" NOT INDEXED LIMIT 1').fetchone()
