"""Inclusion and exclusion criteria."""

from typing import Any, Literal, NamedTuple

from pydantic import field_validator

from workbench.protocol.base import Frozen

Stage = Literal["abstract", "full_text"]


class Criterion(NamedTuple):
    key: str  # inclusion_1, exclusion_2: its name in answers and exports
    text: str

    @property
    def excludes(self) -> bool:
        return self.key.startswith("exclusion")

    @property
    def label(self) -> str:
        return self.key.replace("_", " ").capitalize()

    @property
    def reason(self) -> str:
        """This criterion as the reason for an exclusion."""
        return self.text if self.excludes else f"Not met: {self.text}"


class Criteria(Frozen):
    """A record belongs when it meets every inclusion criterion and no exclusion criterion."""

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    @field_validator("include", "exclude", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return (value,) if isinstance(value, str) else tuple(value.values()) if isinstance(value, dict) else value

    @field_validator("include", "exclude")
    @classmethod
    def _without_blanks(cls, texts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(text.strip() for text in texts if text.strip())

    def numbered(self) -> list[Criterion]:
        return [Criterion(f"inclusion_{n}", text) for n, text in enumerate(self.include, 1)] + [
            Criterion(f"exclusion_{n}", text) for n, text in enumerate(self.exclude, 1)
        ]
