"""Boxes for the reviewers' API keys."""

from collections.abc import Sequence
from functools import partial

import ipywidgets as w

from workbench.protocol import Reviewer
from workbench.widgets.base import ProjectWidget
from workbench.widgets.controls import KeyField
from workbench.widgets.parts import reveal, words

_KEPT = (
    "A key typed here stays in memory until the kernel stops. Blank uses the one given before, or the environment's."
)


class Keys(w.Accordion):  # type: ignore[misc]
    def __init__(self, owner: ProjectWidget) -> None:
        super().__init__([w.VBox()], titles=["API keys"])
        self._project = owner.project
        self._reviewers: Sequence[Reviewer] = ()

    def offer(self, reviewers: Sequence[Reviewer]) -> None:
        reveal(self, reviewers)
        if reviewers != self._reviewers:
            self._reviewers, remember = reviewers, self._project.remember_key
            boxes = [KeyField(partial(remember, each), description=f"For {each.name}") for each in reviewers]
            self.children[0].children = [words(_KEPT, "rw-quiet"), *boxes]
