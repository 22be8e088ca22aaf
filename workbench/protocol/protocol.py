"""A whole protocol: criteria, reviewers and the rounds they sit in."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any, Self
from zoneinfo import ZoneInfo

from pydantic import Field, PrivateAttr, field_validator, model_validator

from workbench.errors import ProtocolError
from workbench.protocol import outputs, permissions, presets, toml
from workbench.protocol.base import Frozen
from workbench.protocol.criteria import Criteria, Stage
from workbench.protocol.reviewer import EMBEDDED_PANEL, Reviewer
from workbench.protocol.roles import Role
from workbench.protocol.rounds import SO_FAR, Output, Round, Rule
from workbench.wording import html_summary

LOWEST_QUOTE_THRESHOLD = 0.5
_NEED_A_TASK = ("scoring", "text", "custom")


class Gates(Frozen):
    """Checks that turn a verdict into unsure. They apply on read, so changing one needs no new answer."""

    no_evidence: bool = True  # an exclusion needs a failed criterion with a verified quote
    contradiction: bool = True  # a score must fit its own criteria
    unverified_quote: bool = True  # a verdict or an extracted value may not rest on a quote that is not in the record
    quote_threshold: float = Field(default=0.7, ge=LOWEST_QUOTE_THRESHOLD, le=1)  # 1 means exact only
    # The rest is for evidence reviewers.
    drop_unverified: bool = True  # a quote that is not in the documents is neither shown nor exported
    unread: bool = True  # an answer needs a document to have been read through a tool
    low_confidence: bool = True
    confidence_threshold: float = Field(default=0.7, ge=0, le=1)
    unsupported: bool = True  # the second, critical pass must support the answer


class Protocol(Frozen):
    """With no reviewers it means the embedded panel; with no rounds, one round "A" of everyone."""

    title: str = ""
    criteria: Criteria = Criteria()
    full_text_criteria: Criteria | None = None
    roles: dict[str, Role] = {}
    reviewers: tuple[Reviewer, ...] = ()
    rounds: tuple[Round, ...] = ()
    prompt_folder: str | None = None  # for the reviewers that name none
    time_zone: str = "UTC"  # of the dates in documents
    as_of: date | None = None  # the "today" of questions. By default, the day the project first asked any
    gates: Gates = Gates()
    rule: Rule = "unanimous"
    mean_cutoff: float = Field(default=3, ge=1, le=5)
    priority_cutoff: float | None = Field(default=None, ge=0, le=1)  # replaces the vote: below it is excluded

    _panel: tuple[Reviewer, ...] = PrivateAttr(())
    _schedule: tuple[Round, ...] = PrivateAttr(())
    _foreign: frozenset[str] = PrivateAttr(frozenset())  # the permissions that a file asked for, not this user

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Protocol) and self.__dict__ == other.__dict__

    @property
    def declared(self) -> tuple[Reviewer, ...]:
        """The reviewers as they are written."""
        return self.reviewers or EMBEDDED_PANEL

    @property
    def panel(self) -> tuple[Reviewer, ...]:
        """The reviewers, each with its role's settings."""
        return self._panel

    @property
    def schedule(self) -> tuple[Round, ...]:
        """The rounds as they are run: a reviewer that reads documents sits at the full-text stage of its round."""
        return self._schedule

    def reviewer(self, name: str) -> Reviewer:
        for reviewer in self.panel:
            if reviewer.name == name:
                return reviewer
        known = ", ".join(reviewer.name for reviewer in self.panel)
        raise ProtocolError(f'There is no reviewer "{name}". The reviewers are: {known}.')

    def seated(self, round_: Round, name: str) -> Reviewer:
        """A reviewer as it works in a round. Its own task and instructions beat the round's."""
        reviewer = self.reviewer(name)
        offered = ("task", "instructions", "combination") if reviewer.api == "chat" else ("task",)
        taken = {key: getattr(round_, key) for key in offered if getattr(round_, key) and not getattr(reviewer, key)}
        if round_.stage == "full_text" and not reviewer.reads_documents:
            return reviewer.replace(**taken, full_text=True)
        return reviewer.replace(**taken) if taken and reviewer.is_llm else reviewer

    def stand_ins(self, reviewer: Reviewer) -> dict[str, Reviewer]:
        """The models that do some of a reviewer's steps for it, by step."""
        return {
            step: self.resolved(Reviewer(name=reviewer.name, role=role)) for step, role in reviewer.agent.roles.items()
        }

    def callers(self) -> dict[str, Reviewer]:
        """All that call a model: by name, or by "name/step" for a stand-in."""
        found = {reviewer.name: reviewer for reviewer in self.panel if reviewer.is_llm}
        return found | {
            f"{name}/{step}": other for name, each in found.items() for step, other in self.stand_ins(each).items()
        }

    def criteria_for(self, stage: Stage) -> Criteria:
        return self.full_text_criteria if stage == "full_text" and self.full_text_criteria else self.criteria

    def outputs_before(self, round_: Round) -> dict[str, Output]:
        """Each name by which this round's filter can read an earlier answer."""
        names: dict[str, Output] = {}
        criteria = self.criteria_for(round_.stage).numbered()
        for earlier in self.schedule[: self.schedule.index(round_)]:
            for reviewer in map(self.reviewer, earlier.reviewers if earlier.stage == round_.stage else ()):
                for key in (*outputs.comparable(reviewer, criteria), *(["verdict"] if reviewer.votes else [])):
                    short, exported = f"{reviewer.name}.{key}", f"round-{earlier.name}_{reviewer.name}_{key}"
                    found = Output(earlier.name, reviewer.name, key)
                    names |= dict.fromkeys((short, f"{earlier.name}.{short}", exported), found)
        return names

    def filter_columns(self, round_: Round) -> list[str]:
        """The record's columns that this round's filter reads."""
        names = [name for name in round_.filter.names if name not in SO_FAR] if round_.filter else []
        known = self.outputs_before(round_) if names else {}
        return [name for name in names if name not in known]

    def with_preset(
        self, preset: str, order: Sequence[str] = (), *, turns: int = 2, band: tuple[float, float] = (0.1, 0.9)
    ) -> Self:
        """The protocol with its title-and-abstract rounds arranged anew, taking the reviewers in `order`."""
        others = [round_ for round_ in self.schedule if round_.stage != "abstract"]
        seated = [name for round_ in self.schedule if round_.stage == "abstract" for name in round_.reviewers]
        names = tuple(order or (reviewer.name for reviewer in self.panel if reviewer.name in seated))
        rounds, first, reviewers = presets.rounds(preset, names, turns), self.reviewer(names[0]), self.reviewers
        if preset.replace("-", "_") == "cheap_first" and (first.api, first.kind) == ("decision", "screening"):
            reviewers = tuple(presets.with_band(each, band) if each.name == first.name else each for each in reviewers)
        renamed = {each.name: f"Full text {each.name}" for each in others if not each.name.startswith("Full text")}
        others = [
            each.replace(name=renamed.get(each.name, each.name)[:30], sees=[renamed.get(s, s)[:30] for s in each.sees])
            for each in others
        ]
        return self.replace(reviewers=reviewers, rounds=(*rounds, *others))

    def permissions(self, foreign_only: bool = False) -> list[str]:
        """The local files that it reads, and the keys that it sends anywhere but to their own provider."""
        everyone = [*self.panel, *self.callers().values()]
        return [asked for asked in permissions.requests(everyone) if asked in self._foreign or not foreign_only]

    def received(self) -> Self:
        """Mark it as someone else's, so that its permissions need the user's consent."""
        self._foreign = frozenset(self.permissions())
        return self

    def replace(self, **changes: Any) -> Self:
        changed = super().replace(**changes)
        changed._foreign = self._foreign
        return changed

    @field_validator("prompt_folder", mode="before")
    @classmethod
    def _path(cls, path: Any) -> str | None:
        return str(path) if path else None

    @field_validator("time_zone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            raise ValueError(f"there is no time zone {name}. Give a name such as Europe/London") from None
        return name

    @field_validator("rule", mode="before")
    @classmethod
    def _spelling(cls, rule: Any) -> Any:
        return rule.replace("-", "_") if isinstance(rule, str) else rule

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        _refuse_repeats("reviewers", [reviewer.name for reviewer in self.reviewers])
        _refuse_repeats("rounds", [round_.name for round_ in self.rounds])
        for name, role in self.roles.items():
            if not role.model:
                raise ValueError(f'role "{name}" has no "model". Give it one')
        self._panel = tuple(map(self.resolved, self.declared))
        rounds = self.rounds or (Round(name="A", reviewers=tuple(reviewer.name for reviewer in self.panel)),)
        self._schedule = tuple(part for round_ in rounds for part in self._by_stage(round_))
        for reviewer in self.panel:
            if any(other.api == "decision" or not other.is_llm for other in self.stand_ins(reviewer).values()):
                raise ValueError(f'"roles" in "agent" of reviewer "{reviewer.name}" must name chat models')
        if self.priority_cutoff is not None and {self.rule, *(each.rule or self.rule for each in self.rounds)} != {
            "unanimous"
        }:
            raise ValueError('"priority_cutoff" takes the place of a "rule". Remove one')
        for number, round_ in enumerate(self.schedule):
            self._check_round(round_, [each for each in self.schedule[:number] if each.stage == round_.stage])
        seated = {name for round_ in self.schedule for name in round_.reviewers}
        for reviewer in self.reviewers:
            if reviewer.name not in seated:
                raise ValueError(f'reviewer "{reviewer.name}" is in no round. Add it to one, or remove it')
        return self

    def resolved(self, reviewer: Reviewer) -> Reviewer:
        """The reviewer with what its role and the protocol give it."""
        if reviewer.role:
            if reviewer.role not in self.roles:
                cure = f"Use one of: {', '.join(self.roles)}" if self.roles else 'Add it to "roles"'
                raise ProtocolError(
                    f'"role" of reviewer "{reviewer.name}" is "{reviewer.role}", which is unknown. {cure}.'
                )
            role, own = self.roles[reviewer.role], reviewer.settings()
            shared = {key: getattr(role, key) for key in role.settings() if key not in own}
            reviewer = reviewer.replace(**shared | {"role": "", "model_args": role.model_args | reviewer.model_args})
        if self.prompt_folder and reviewer.is_llm and reviewer.api == "chat" and not reviewer.prompt_folder:
            reviewer = reviewer.replace(prompt_folder=self.prompt_folder)
        return reviewer

    def _by_stage(self, round_: Round) -> list[Round]:
        later = [name for name in round_.reviewers if self.reviewer(name).reads_documents]
        if round_.stage == "full_text" or not later:
            return [round_]
        if first := [name for name in round_.reviewers if name not in later]:
            afterwards = Round(name=round_.name, reviewers=tuple(later), stage="full_text")
            return [
                round_.replace(reviewers=first),
                afterwards.replace(task=round_.task, instructions=round_.instructions),
            ]
        return [round_.replace(stage="full_text")]

    def _check_round(self, round_: Round, earlier: list[Round]) -> None:
        where = f'of round "{round_.name}"'
        _refuse_repeats(f'reviewers in round "{round_.name}"', list(round_.reviewers))
        for name in round_.reviewers:
            reviewer = self.seated(round_, name)
            if reviewer.kind in _NEED_A_TASK and not (reviewer.task or reviewer.prompts or reviewer.prompt_folder):
                raise ValueError(f'"task" of reviewer "{name}" is missing. Give one to it, or to its round')
        for name in round_.sees:
            if name not in [each.name for each in earlier]:
                raise ValueError(f'"sees" {where} names "{name}", which is not an earlier round of its stage')
        if round_.combination and not round_.sees:
            raise ValueError(f'"combination" {where} needs "sees", to say whose answers it combines')
        if round_.filter and set(round_.filter.names).intersection(SO_FAR):
            if not earlier:
                raise ValueError(f'"when" {where} needs an earlier round. Use "always" for the first')
            if not any(self.reviewer(name).votes for each in earlier for name in each.reviewers):
                raise ValueError(f'"when" {where} needs an earlier verdict. Give an earlier reviewer a "vote"')
        ours = (
            "round-",
            *(f"{each.name}." for each in self.panel),
            *(f"{each.name}." for each in self.schedule),
        )
        for name in self.filter_columns(round_):
            if name.startswith(ours):
                known = ", ".join(dict.fromkeys(f"{o.reviewer}.{o.key}" for o in self.outputs_before(round_).values()))
                raise ValueError(
                    f'"when" {where} names {name}, which no earlier round gives. It has: {known or "none"}'
                )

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
        values = toml.read(content, Path(path).name)
        permissions.beside(Path(path).parent, values)
        return cls(**values).received()

    @classmethod
    def parse_toml(cls, content: str | bytes, name: str = "The protocol") -> Self:
        return cls(**toml.read(content, name)).received()

    def to_toml(self, path: str | PathLike[str] | None = None) -> str:
        """The protocol as TOML, also written to `path` if one is given."""
        text = toml.write(self.settings())
        if path is not None:
            Path(path).write_text(text, encoding="utf-8")
        return text


def _refuse_repeats(what: str, names: list[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f'two {what} are named "{name}". Give each its own name')
