"""What every part of Project stands on: the file, and the states derived from it."""

from os import PathLike
from pathlib import Path

from workbench import deciding
from workbench.analysis import dossier, verdicts
from workbench.analysis.panel import Panel
from workbench.protocol import Protocol, Stage, Team
from workbench.storage import protocols, settings
from workbench.storage.database import Database


class ProjectFile:
    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path).expanduser().resolve()
        self._database = Database(self.path)
        abstracts = verdicts.BoardCache(self._database)
        self._boards = {"abstract": abstracts, "full_text": verdicts.BoardCache(self._database, abstracts)}

    def board(self, viewer: str | None = None, stage: Stage = "abstract") -> verdicts.Board:
        """Where every record of a stage stands; with a `viewer`, only those that this person has decided."""
        board = self._boards[deciding.check_stage(stage)].current()
        return board.decided_by(viewer) if viewer else board

    def dossier(self, record_id: int, stage: Stage = "abstract") -> dossier.Dossier:
        with self._database.read() as connection:
            panel = Panel(protocols.latest(connection), deciding.check_stage(stage))
            return dossier.gather(connection, panel, deciding.kept_id(connection, int(record_id)))

    @property
    def protocol(self) -> Protocol:
        with self._database.read() as connection:
            stored = protocols.latest(connection)
        return stored.protocol if stored else Protocol()

    @property
    def team(self) -> Team:
        with self._database.read() as connection:
            return settings.team(connection)
