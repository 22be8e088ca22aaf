"""A whole protocol: criteria, reviewers and the rounds they sit in."""

import re
import tomllib
from collections import Counter
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

import tomli_w
from pydantic import Field, field_validator, model_validator

from workbench.errors import ProtocolError
from workbench.protocol.base import Frozen
from workbench.protocol.criteria import Criteria, Stage
from workbench.protocol.reviewer import EMBEDDED_PANEL, Reviewer
from workbench.wording import html_summary

LOWEST_QUOTE_THRESHOLD = 0.5


class Gates(Frozen):
    """Checks that turn a verdict into unsure. They apply on read, so changing one needs no new answer."""

    no_evidence: bool = True  # an exclusion needs a failed criterion with a verified quote
    contradiction: bool = True  # a score must fit its own criteria
    unverified_quote: bool = True  # a verdict may not rest on a quote that is not in the record
    quote_threshold: float = Field(default=0.7, ge=LOWEST_QUOTE_THRESHOLD, le=1)  # 1 means exact only


class Round(Frozen):
    """Reviewers who answer independently, for the records that `when` chooses."""

    name: str
    reviewers: tuple[str, ...]
    when: Literal["always", "disagreement", "unsure"] = "always"
    sees: tuple[str, ...] = ()
    stage: Stage = "abstract"

    @field_validator("name")
    @classmethod
    def _short_name(cls, name: str) -> str:
        if not re.fullmatch(r"\w[\w -]{0,29}", name):
            raise ValueError("use 1 to 30 letters, digits, spaces or hyphens")
        return name

    @field_validator("reviewers", mode="before")
    @classmethod
    def _by_name(cls, reviewers: Any) -> Any:
        if isinstance(reviewers, list | tuple):
            if not reviewers:
                raise ValueError("name at least one reviewer")
            return [entry.name if isinstance(entry, Reviewer) else entry for entry in reviewers]
        return reviewers


class Protocol(Frozen):
    """With no reviewers it means the embedded panel; with no rounds, one round "A" of everyone."""

    title: str = ""
    criteria: Criteria = Criteria()
    full_text_criteria: Criteria | None = None
    reviewers: tuple[Reviewer, ...] = ()
    rounds: tuple[Round, ...] = ()
    gates: Gates = Gates()
    priority_cutoff: float | None = Field(default=None, ge=0, le=1)  # replaces the vote: below it is excluded

    @property
    def panel(self) -> tuple[Reviewer, ...]:
        return self.reviewers or EMBEDDED_PANEL

    @property
    def schedule(self) -> tuple[Round, ...]:
        return self.rounds or (Round(name="A", reviewers=tuple(reviewer.name for reviewer in self.panel)),)

    def reviewer(self, name: str) -> Reviewer:
        for reviewer in self.panel:
            if reviewer.name == name:
                return reviewer
        known = ", ".join(reviewer.name for reviewer in self.panel)
        raise ProtocolError(f'There is no reviewer "{name}". The reviewers are: {known}.')

    def criteria_for(self, stage: Stage) -> Criteria:
        return self.full_text_criteria if stage == "full_text" and self.full_text_criteria else self.criteria

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        _refuse_repeats("reviewers", [reviewer.name for reviewer in self.reviewers])
        _refuse_repeats("rounds", [round_.name for round_ in self.rounds])
        earlier: dict[Stage, list[str]] = {"abstract": [], "full_text": []}
        for round_ in self.rounds:
            _refuse_repeats(f'reviewers in round "{round_.name}"', list(round_.reviewers))
            for name in round_.reviewers:
                self.reviewer(name)
            for name in round_.sees:
                if name not in earlier[round_.stage]:
                    raise ValueError(f'"sees" of round "{round_.name}" names "{name}", which is not an earlier round')
            if round_.when in ("disagreement", "unsure") and not earlier[round_.stage]:
                raise ValueError(f'"when" of round "{round_.name}" needs an earlier round. Use "always" for the first')
            earlier[round_.stage].append(round_.name)
        seated = {name for round_ in self.schedule for name in round_.reviewers}
        for reviewer in self.reviewers:
            if reviewer.name not in seated:
                raise ValueError(f'reviewer "{reviewer.name}" is in no round. Add it to one, or remove it')
        return self

    def _repr_html_(self) -> str:
        rows = [(entry.label, entry.text) for entry in self.criteria.numbered()]
        rows += [(f"Reviewer {entry.name}", entry.model or f"the column {entry.column}") for entry in self.panel]
        rows += [
            (f"Round {entry.name}", f"{', '.join(entry.reviewers)} (when: {entry.when})") for entry in self.schedule
        ]
        return html_summary(self.title or "Protocol", rows)

    @classmethod
    def from_toml(cls, path: str | PathLike[str]) -> Self:
        try:
            content = Path(path).read_bytes()
        except OSError as error:
            raise ProtocolError(f"The protocol {path} cannot be read ({error.strerror}). Check the path.") from None
        return cls.parse_toml(content, Path(path).name)

    @classmethod
    def parse_toml(cls, content: str | bytes, name: str = "The protocol") -> Self:
        try:
            if isinstance(content, bytes):
                content = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
            values = tomllib.loads(content)
        except UnicodeDecodeError:
            raise ProtocolError(f"{name} is not UTF-8 text. Save it as UTF-8 from a text editor.") from None
        except tomllib.TOMLDecodeError as error:
            raise ProtocolError(f"{name} is not valid TOML: {error}. Correct that line, or use the forms.") from None
        if not values:
            raise ProtocolError(f"{name} is empty. It needs a [criteria] table with an include list.")
        return cls(**values)

    def to_toml(self, path: str | PathLike[str] | None = None) -> str:
        """The protocol as TOML, also written to `path` if one is given."""
        text = tomli_w.dumps(self.settings())
        if path is not None:
            Path(path).write_text(text, encoding="utf-8")
        return text


def _refuse_repeats(what: str, names: list[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f'two {what} are named "{name}". Give each its own name')
