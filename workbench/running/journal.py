"""A run's connection to the project, for use on the event loop."""

import asyncio
import time
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from workbench.storage import database as storage
from workbench.storage.database import Connection, Database, LockedError, transaction

P = ParamSpec("P")
T = TypeVar("T")


class Journal:
    """Commits each write at once, and waits for a locked file without holding up the calls in flight."""

    def __init__(self, database: Database) -> None:
        self.database = database
        with database.explained():
            self.connection = database.connect()
            # In WAL mode this survives any crash of the process, and spares a disk flush on every call.
            self.connection.execute("PRAGMA synchronous = NORMAL")
            self.connection.execute("PRAGMA busy_timeout = 0")
        self._locked_since: float | None = None

    async def write(self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        pause = 0.002
        while True:
            try:
                with self.database.explained(), transaction(self.connection):
                    result = change(self.connection, *args, **kwargs)
            except LockedError:
                self._locked_since = self._locked_since or time.monotonic()
                if time.monotonic() - self._locked_since > storage.LOCK_PATIENCE:
                    raise
                await asyncio.sleep(pause)
                pause = min(0.1, pause * 2)
            else:
                self._locked_since = None
                return result

    def close(self) -> None:
        self.connection.close()
