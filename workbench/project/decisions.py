"""Project's methods for what people decide."""

from collections.abc import Iterable, Sequence

from workbench import deciding
from workbench.project.base import ProjectFile
from workbench.protocol import Stage, Team
from workbench.storage import annotations, decisions, settings


class Decisions(ProjectFile):
    def decide(
        self,
        record_id: int,
        verdict: str,
        *,
        by: str,
        note: str = "",
        reason: str = "",
        stage: Stage = "abstract",
        origin: str = "queue",
        queue: str = "",
        saw_models: bool = True,
    ) -> None:
        """Record include, exclude or unsure; "clear" withdraws the person's decision."""
        with self._database.write() as connection:
            choice = [(int(record_id), verdict)]
            deciding.record(
                connection,
                choice,
                by=by,
                stage=stage,
                reason=reason,
                note=note,
                origin=origin,
                queue=queue,
                saw_models=saw_models,
            )

    def decide_many(
        self,
        record_ids: Iterable[int],
        verdict: str,
        *,
        by: str,
        note: str = "",
        reason: str = "",
        stage: Stage = "abstract",
        saw_models: bool = True,
    ) -> None:
        """One bulk decision, which one undo takes back. It does not count as reading the records."""
        choices = [(int(record_id), verdict) for record_id in record_ids]
        with self._database.write() as connection:
            deciding.record(
                connection, choices, by=by, stage=stage, reason=reason, note=note, origin="bulk", saw_models=saw_models
            )

    def annotate(self, record_id: int, *, by: str, note: str = "", tags: Sequence[str] | None = None) -> None:
        """Add a note to a record, or set the person's tags on it, without deciding it."""
        with self._database.write() as connection:
            annotations.add(connection, deciding.kept_id(connection, int(record_id)), deciding.person(by), note, tags)

    def set_team(self, team: Team) -> None:
        with self._database.write() as connection:
            settings.put(connection, "team", team.settings())

    def people(self) -> list[str]:
        """Everyone who has made a decision."""
        with self._database.read() as connection:
            return decisions.people(connection)

    def undo(self, *, by: str, stage: Stage = "abstract") -> list[int]:
        """Take back the person's latest action. Gives its records' ids, or none if there was nothing to undo."""
        with self._database.write() as connection:
            return deciding.undo(connection, by, stage)
