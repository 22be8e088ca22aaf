"""What every part of Project stands on: the file, and the states derived from it."""

import warnings
from os import PathLike
from pathlib import Path
from typing import Self

from workbench.analysis import verdicts
from workbench.errors import DriveWarning
from workbench.protocol import Protocol, Team
from workbench.storage import backups, drives, protocols, settings
from workbench.storage.database import Database

_WARNED: set[Path] = set()  # Python's own memory of warnings is by line, and each notebook cell is a new one


class ProjectFile:
    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path).expanduser().resolve()
        self._database = Database(self.path)
        abstracts = verdicts.BoardCache(self._database)
        self._boards = {"abstract": abstracts, "full_text": verdicts.BoardCache(self._database, abstracts)}
        if self.path not in _WARNED and (warning := drives.warning(self.path)):
            _WARNED.add(self.path)
            warnings.warn(warning, DriveWarning, stacklevel=2)

    def backup(self, path: str | PathLike[str]) -> Path:
        """Write the whole project to one file, even during a run. Only an earlier backup of it is ever replaced."""
        target = Path(path).expanduser().resolve()
        backups.write(self.path, target)
        return target

    @classmethod
    def restore(cls, backup: str | PathLike[str], path: str | PathLike[str]) -> Self:
        """Make a new project at `path` from a backup. Nothing is ever overwritten."""
        backups.restore(Path(backup).expanduser().resolve(), Path(path).expanduser().resolve())
        return cls(path)

    @property
    def protocol(self) -> Protocol:
        with self._database.read() as connection:
            stored = protocols.latest(connection)
        return stored.protocol if stored else Protocol()

    @property
    def team(self) -> Team:
        with self._database.read() as connection:
            return settings.team(connection)
