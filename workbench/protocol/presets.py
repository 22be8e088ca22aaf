"""Common ways to arrange reviewers in rounds."""

from collections.abc import Callable, Sequence
from string import ascii_uppercase
from typing import NamedTuple

from workbench.errors import ProtocolError
from workbench.protocol.parts import Voting
from workbench.protocol.reviewer import Reviewer
from workbench.protocol.rounds import Round

Names = tuple[str, ...]


def _letter(number: int) -> str:
    return ascii_uppercase[number % 26] * (1 + number // 26)


def _independent(names: Names, turns: int) -> list[Round]:
    return [Round(name="A", reviewers=names)]


def _tie_breaker(names: Names, turns: int) -> list[Round]:
    return [*_independent(names[:-1], turns), Round(name="B", reviewers=names[-1:], when="disagreement", sees=("A",))]


def _building(groups: Sequence[Names], combination: str) -> list[Round]:
    """Each round sees all before it."""
    return [
        Round(
            name=_letter(n), reviewers=group, sees=tuple(map(_letter, range(n))), combination=combination if n else ""
        )
        for n, group in enumerate(groups)
    ]


def _cheap_first(names: Names, turns: int) -> list[Round]:
    return [*_independent(names[:1], turns), Round(name="B", reviewers=names[1:], when="unsure")]


class Preset(NamedTuple):
    label: str
    how: str
    fewest: int
    rounds: Callable[[Names, int], list[Round]]


PRESETS = {
    "independent": Preset("Independent panel", "Each reads every record alone.", 1, _independent),
    "tie_breaker": Preset(
        "Tie-breaker", "The last reads only what the others disagree on, and sees their answers.", 3, _tie_breaker
    ),
    "chain": Preset(
        "Chain",
        "Each in turn builds on the answers before it. The last decides.",
        2,
        lambda names, turns: _building([(name,) for name in names], "chain"),
    ),
    "debate": Preset(
        "Debate",
        "All answer, read each other's answers, and answer again.",
        2,
        lambda names, turns: _building([names] * turns, "debate"),
    ),
    "moderator": Preset(
        "Moderator",
        "The last reads the others' answers for every record, and decides.",
        2,
        lambda names, turns: _building([names[:-1], names[-1:]], "moderator"),
    ),
    "cheap_first": Preset(
        "Cheap model first, an LLM for the uncertain band, a person for the rest",
        "The first reads every record. The others read only what it is unsure of.",
        2,
        _cheap_first,
    ),
}


def rounds(preset: str, names: Names, turns: int) -> list[Round]:
    found = PRESETS.get(preset.replace("-", "_"))
    if found is None:
        raise ProtocolError(f'There is no preset "{preset}". Use one of: {", ".join(PRESETS)}.')
    if len(names) < found.fewest:
        raise ProtocolError(f'The preset "{found.label}" needs {found.fewest} reviewers or more. Add one first.')
    if not 2 <= turns <= 20:
        raise ProtocolError('"turns" of a debate must be from 2 to 20.')
    return found.rounds(names, turns)


def with_band(reviewer: Reviewer, band: tuple[float, float]) -> Reviewer:
    """The reviewer, unsure wherever its probability of inclusion lies in the band."""
    if not 0 <= band[0] <= band[1] <= 1:
        raise ProtocolError('"band" is two probabilities from 0 to 1, the lower first, such as (0.1, 0.9).')
    return reviewer.replace(vote=Voting(output="include_probability", exclude_below=band[0], include_from=band[1]))
