"""How people work together on a project."""

from typing import Self

from pydantic import Field, field_validator

from workbench.protocol.base import Frozen
from workbench.protocol.criteria import Stage


class Team(Frozen):
    """Kept apart from the protocol, so that loading one changes nothing here."""

    blind: bool = False
    people_per_record: int = Field(default=1, ge=1, le=10)
    full_text_blind: bool = True  # to each other. Only `blind` hides a model's advice too
    full_text_people: int = Field(default=2, ge=1, le=10)
    adjudicators: tuple[str, ...] = ()  # with none, anyone may settle a conflict
    removed: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()  # highlighted at the desk; a final * stands for any ending

    @field_validator("adjudicators", "removed", "keywords")
    @classmethod
    def _tidy(cls, entries: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(" ".join(entry.split()) for entry in entries if entry.strip()))

    def at(self, stage: Stage) -> Self:
        """The team with `blind` and `people_per_record` as they are at a stage."""
        if stage == "abstract":
            return self
        return self.replace(blind=self.blind or self.full_text_blind, people_per_record=self.full_text_people)

    @property
    def present_adjudicators(self) -> set[str]:
        return set(self.adjudicators).difference(self.removed)

    def may_adjudicate(self, person: str) -> bool:
        return person in self.present_adjudicators or not self.present_adjudicators

    def people_needed(self, people: list[str]) -> int:
        """Never more than are left after someone has gone, so that no record is stranded."""
        if not self.removed:
            return self.people_per_record
        return max(1, min(self.people_per_record, len(set(people).difference(self.removed))))
