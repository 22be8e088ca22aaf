"""The team's settings as a form."""

from collections.abc import Sequence
from typing import Any

from workbench.components.forms import Field, Values
from workbench.protocol import Team

_ONE_TO_TEN = [str(count) for count in range(1, 11)]
FIELDS = (
    Field("blind", "Blind mode: hide what the models and other people said until one has decided", "switch"),
    Field(
        "full_text_blind",
        "Blind full texts: hide other people's decisions until one has decided",
        "switch",
        "The models' advice stays visible, unless blind mode is on too.",
    ),
    Field("people_per_record", "How many people must decide each record", "choice", options=_ONE_TO_TEN),
    Field("full_text_people", "How many people must decide each full text", "choice", options=_ONE_TO_TEN),
    Field(
        "adjudicators",
        "Who settles conflicts",
        "several",
        "With nobody chosen, anyone may.",
        options=lambda values: values["people"],
        applies=lambda values: bool(values["people"]),
    ),
    Field("newcomer", "Someone new who settles conflicts", example="Their name, as they will sign"),
    Field(
        "removed",
        "People who have left",
        "several",
        "Their decisions still count. Records that they did not reach go to the others.",
        options=lambda values: values["people"],
        applies=lambda values: bool(values["people"]),
    ),
    Field("keywords", "Words to highlight, separated by commas", example="random*, stroke"),
)


def values(team: Team, people: Sequence[str]) -> dict[str, Any]:
    return {
        "people": list(dict.fromkeys([*people, *team.adjudicators, *team.removed])),
        "blind": team.blind,
        "people_per_record": str(team.people_per_record),
        "full_text_people": str(team.full_text_people),
        "full_text_blind": team.full_text_blind,
        "adjudicators": list(team.adjudicators),
        "newcomer": "",
        "removed": list(team.removed),
        "keywords": ", ".join(team.keywords),
    }


def applied(team: Team, typed: Values) -> Team:
    return team.replace(
        **{key: typed[key] for key in ("blind", "full_text_blind", "removed")},
        **{key: int(typed[key]) for key in ("people_per_record", "full_text_people")},
        adjudicators=[*typed["adjudicators"], typed["newcomer"]],
        keywords=typed["keywords"].split(","),
    )
