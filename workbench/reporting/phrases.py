"""A protocol's options in plain words, for the methods text and the screen."""

import json
from collections.abc import Iterable
from typing import Any

from workbench.protocol import Protocol, Reviewer, Round, outputs
from workbench.wording import plural

_WHEN = {
    "always": "every record",
    "disagreement": "records on which the round before disagreed",
    "unsure": "records still unsure",
}


def series(parts: Iterable[str], last_joint: str = "and") -> str:
    *most, last = parts
    return f"{', '.join(most)} {last_joint} {last}" if most else last


def value(given: Any) -> str:
    if given is None:
        return "not stated"
    if isinstance(given, bool):
        return "yes" if given else "no"
    if isinstance(given, list):
        return "; ".join(map(value, given)) or "none"
    if isinstance(given, dict):
        return json.dumps(given, ensure_ascii=False)
    return f"{given:.12g}" if isinstance(given, float) else str(given)


def kappa(value: float, low: float, high: float) -> str:
    """The large-sample interval has no width when one rater never varies, or both always agree: no certainty."""
    return f"{value:.2f} ({low:.2f} to {high:.2f})" if high - low > 1e-6 else f"{value:.2f} (no interval)"


def takes(round_: Round) -> str:
    if (round_.stage, round_.when) == ("full_text", "always"):
        return "every report sought"
    return _WHEN.get(round_.when) or f"records that met the filter “{round_.when}”"


def sees(round_: Round) -> str:
    if not round_.sees:
        return "no other reviewer's answer"
    return f"the answers of round{'s' * (len(round_.sees) > 1)} {series(round_.sees)}"


def job(reviewer: Reviewer) -> str:
    """What it is asked to do, to follow "to"."""
    match reviewer.kind:
        case "scoring":
            low, high = reviewer.scale[0], reviewer.scale[-1]
            return f"score each record from {value(low)} to {value(high)}"
        case "abstraction":
            return f"extract {series(reviewer.fields)}"
        case "classifier":
            how = "with one or more of" if reviewer.multiple else "as"
            return f"label each record {how} {series(reviewer.labels, 'or')}"
        case "judge":
            return f"judge {series(reviewer.rubric)}"
        case "questions":
            count = len(reviewer.questions)
            return "answer one question" if count == 1 else f"answer {count} questions"
        case "evidence" if reviewer.summary:
            return "write a cited summary of the documents"
        case "evidence":
            asked = plural(len(reviewer.questions), "question") if reviewer.questions else "the full-text criteria"
            return f"answer {asked} from the documents, with quotes"
        case "text":
            return "answer in prose"
        case "custom":
            return f"give {series(reviewer.answer_keys or ['a custom answer'])}"
    return "screen the documents against the criteria" if reviewer.full_text else "screen against the criteria"


def vote(reviewer: Reviewer) -> str:
    """How a reviewer's `vote` turns one of its outputs into a verdict."""
    mapping = reviewer.vote
    assert mapping
    meanings = {
        "include": series(map(value, mapping.include), "or") if mapping.include else "",
        "exclude": series(map(value, mapping.exclude), "or") if mapping.exclude else "",
    }
    if mapping.include_from is not None:
        meanings["include"] = f"{mapping.include_from:g} or more"
    if mapping.exclude_below is not None:
        meanings["exclude"] = f"below {mapping.exclude_below:g}"
    parts = ", ".join(f"{values} meant {verdict}" for verdict, values in meanings.items() if values)
    output = mapping.output or outputs.comparable(reviewer, ())[0]
    return f"The vote of {reviewer.name} came from its {output}: {parts}, and anything else unsure."


def rule(protocol: Protocol, round_: Round) -> str:
    """How a round's votes became one verdict, as a clause."""
    return {
        "unanimous": "a record on which its reviewers differed was unsure",
        "majority": "a verdict needed more than half of the votes, or the record was unsure",
        "any_include": "one vote to include was enough to include, and an exclusion needed every vote",
        "mean": f"a mean score above {protocol.mean_cutoff:g} meant include and one below it exclude, while a mean at "
        "that cut-off, or a vote stopped by a check, left the record unsure",
    }[round_.rule or protocol.rule]
