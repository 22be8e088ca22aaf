"""A project as one consistent file, and a project again from such a file.

A backup differs from a project only in not being in WAL mode, so nothing beside it is ever part of it.
"""

import itertools
import os
import sqlite3
import time
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from workbench.errors import InputError, StorageError
from workbench.storage import checks
from workbench.storage.schema import FORMAT_VERSION, migrate

ENDING = ".backup"  # any will do, but Home lists every .db as a project


def write(project: Path, target: Path) -> None:
    """Copy the project as it is at this moment. Others may go on writing to it."""
    _check_target(target)
    if target.exists() and target.samefile(project):
        raise InputError(f"{target} is the project itself. Give the backup another name.")
    if target.exists() and target.stat().st_size and not _is_backup_of(project, target):
        raise InputError(
            f"{target} already exists, and is not a backup of this project. Choose another name, or delete it first."
        )
    checks.require_writable(target)
    with _draft(target) as draft:
        with _copy(project, draft, target):
            pass
        draft.replace(target)


def restore(backup: Path, target: Path) -> None:
    if not os.path.isfile(backup):
        raise InputError(f"There is no backup file {backup}. Check the path.")
    _check_target(target)
    # SQLite would replay a left-over log into the restored file.
    for taken in (target, *(checks.beside(target, ending) for ending in checks.SIDE_ENDINGS)):
        if os.path.lexists(taken):
            raise InputError(f"{taken} already exists, and restoring never overwrites. Choose another name.")
    checks.require_writable(target)
    with _draft(target) as draft:
        with _copy(backup, draft, target) as copy:
            if checks.format_version(copy, backup) < FORMAT_VERSION:
                copy.execute("BEGIN IMMEDIATE")
                migrate(copy)
                copy.commit()
            # It may take the place of a project that is still open, whose readers must then derive everything again.
            copy.execute("UPDATE settings SET value = max(value + 1, ?) WHERE key = 'revision'", (int(time.time()),))
            copy.execute("PRAGMA journal_mode = WAL")
        target.touch(exist_ok=False)  # of two restores to one name, only one gets past here
        try:
            draft.replace(target)
        except OSError:
            target.unlink()
            raise


def before_upgrade(project: Path, version: int) -> Path:
    """A new backup beside the project, which the release that wrote the project can still open."""
    names = (f"{project.stem}.format-{version}{f'.{n}' if n > 1 else ''}{ENDING}" for n in itertools.count(1))
    target = next(path for path in map(project.with_name, names) if not os.path.lexists(path))
    try:
        write(project, target)
    except checks.DamagedError:
        raise
    except (InputError, StorageError) as error:
        raise StorageError(
            f"{project} needs upgrading, but the backup that comes first failed, so it was left as it is. {error}"
        ) from error
    return target


def _check_target(target: Path) -> None:
    if os.path.isdir(target):
        raise InputError(f"{target} is a folder. Give the name of a file in it.")
    if not os.path.isdir(target.parent):
        raise InputError(f"There is no folder {target.parent}. Make it first, or choose another.")
    if target.name.endswith(checks.SIDE_ENDINGS):
        raise InputError(f"{target.name} ends like one of a project's working files. Choose another name.")
    if len(os.fsencode(target.name)) > 240:
        raise InputError(f"The name {target.name} is too long for a file. Choose a shorter one.")


def _is_backup_of(project: Path, other: Path) -> bool:
    born = "SELECT min(applied_at) FROM _sqlite_migrations"  # to the microsecond, so it tells projects apart
    with checks.looking(project) as connection:
        ours = connection.execute(born).fetchone()
    with suppress(StorageError, sqlite3.DatabaseError), checks.looking(other) as connection:
        if checks.writable(other) and connection.execute("PRAGMA journal_mode").fetchone()[0] != "wal":
            return bool(connection.execute(born).fetchone() == ours)
    return False


@contextmanager
def _draft(target: Path) -> Iterator[Path]:
    """A temporary name beside the target, which is gone afterwards whatever happens."""
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        yield draft
    except OSError as error:
        raise StorageError(
            f"{target} cannot be written ({error.strerror}). Check the folder and its free space, and try again."
        ) from None
    finally:
        for ending in ("", *checks.SIDE_ENDINGS):
            with suppress(OSError):
                checks.beside(draft, ending).unlink()


@contextmanager
def _copy(source: Path, draft: Path, target: Path) -> Iterator[sqlite3.Connection]:
    """A checked copy in which no run is live."""
    draft.touch(source.stat().st_mode & 0o666 | 0o600 if source.exists() else 0o600)  # as private as its source
    with checks.explained(target), closing(checks.connect(draft, "rw", 0)) as copy:
        copy.execute("PRAGMA locking_mode = EXCLUSIVE")  # needs no shared memory, which network drives lack
        with checks.looking(source) as original:
            if not checks.format_version(original, source):
                raise checks.trouble(sqlite3.SQLITE_NOTADB, source)
            checks.check_length(original, source)
            with checks.explained(target):
                original.backup(copy)  # in one step, so it is one moment's state and never starts over
        try:
            with checks.explained(target):
                copy.execute("PRAGMA journal_mode = DELETE")
                checks.check_whole(copy, target, "integrity_check")
                copy.execute("UPDATE runs SET state = 'interrupted', activity = '' WHERE state = 'running'")
        except (checks.DamagedError, sqlite3.DatabaseError) as error:
            raise checks.trouble(sqlite3.SQLITE_CORRUPT, source) from error
        yield copy
