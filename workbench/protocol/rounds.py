"""A round: who sits in it, which records come to it, and which earlier answers it sees."""

import re
from typing import Any, Literal, NamedTuple

from pydantic import field_validator

from workbench.protocol import filters, templates
from workbench.protocol.base import Frozen
from workbench.protocol.criteria import Stage
from workbench.protocol.reviewer import Reviewer

Rule = Literal["unanimous", "majority", "any_include", "mean"]
WHEN = ("always", "disagreement", "unsure")
# What a filter can ask of the rounds so far, besides each reviewer's outputs and the record's columns.
SO_FAR = ("verdict", "disagreement", "unsure", "priority", "mean", "gap")


class Output(NamedTuple):
    """One output of one reviewer in one round."""

    round: str
    reviewer: str
    key: str


class Round(Frozen):
    """Reviewers who answer independently. Its task and instructions go to those that have none of their own."""

    name: str
    reviewers: tuple[str, ...]
    when: str = "always"  # one of WHEN, or a filter
    sees: tuple[str, ...] = ()
    stage: Stage = "abstract"
    task: str = ""
    instructions: str = ""
    combination: str = ""
    rule: Rule | None = None  # by default, the protocol's

    @property
    def filter(self) -> filters.Filter | None:
        return None if self.when == "always" else filters.parse(self.when)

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

    @field_validator("when")
    @classmethod
    def _readable(cls, when: str) -> str:
        filters.parse(when)
        return when.strip()

    @field_validator("combination")
    @classmethod
    def _name_or_template(cls, setting: str) -> str:
        if setting and not templates.is_name(setting):
            templates.check("it", setting, templates.FAMILIES["combination"])
        return setting
