"""Removing a project's files."""

import os
import sqlite3
from contextlib import suppress
from pathlib import Path

from workbench.errors import ProjectBusyError, StorageError
from workbench.storage import checks, runs


def delete(path: Path) -> None:
    """Refused while a run is live. A file too damaged to tell can be deleted. Backups are left."""
    if os.path.isdir(path):
        raise checks.a_folder(path)
    checks.require_writable(path)
    if os.path.exists(path):
        with suppress(checks.DamagedError, sqlite3.DatabaseError), checks.looking(path.resolve()) as connection:
            if runs.holder(connection):
                raise ProjectBusyError(
                    "This project cannot be deleted while it is being run. Open it, and stop the run first."
                )
    try:
        # The project first: if that fails, its log still holds the latest work.
        for ending in ("", *checks.SIDE_ENDINGS):
            checks.beside(path, ending).unlink(missing_ok=True)
    except OSError as error:
        raise StorageError(
            f"{error.filename} cannot be deleted ({error.strerror}). Close other programs that use it, and try again."
        ) from None
