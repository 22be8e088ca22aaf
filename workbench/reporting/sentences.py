"""Parts of the methods text that both stages use."""

import json
from collections.abc import Iterator
from pathlib import PureWindowsPath

from workbench.analysis import extraction
from workbench.analysis.panel import Panel, Seat
from workbench.protocol import Reviewer
from workbench.protocol.reviewer import SEMANTIC
from workbench.records import SHOWN_FIELDS
from workbench.reporting import phrases
from workbench.reporting.facts import Facts
from workbench.reporting.phrases import series
from workbench.wording import plural


class Blank(str):
    """A gap for the authors to fill."""

    __slots__ = ()


def blank(what: str) -> Blank:
    return Blank(f"[Authors: {what}.]")


def times(count: int) -> str:
    return "once" if count == 1 else f"{count} times"


def dates(first: str, last: str) -> str:
    return f"on {first[:10]}" if first[:10] == last[:10] else f"from {first[:10]} to {last[:10]}"


def studies(count: int) -> str:
    return "1 study" if count == 1 else f"{count:,} studies"


def persons(count: int) -> str:
    return "one person" if count == 1 else f"{count} people"


def described(facts: Facts, panel: Panel, seat: Seat, answered: int) -> str:
    reviewer, name = seat.reviewer, panel.label(seat)
    if not answered:
        return f"{name} (no answers under the final settings)"
    use = facts.versions[seat.version_id].use
    if reviewer.kind == "column":
        what = f'scores read from the imported column "{reviewer.column}"'
    elif reviewer.is_embedded:
        likeness = "sentence embeddings" if reviewer.model == SEMANTIC else "keywords"
        what = f"{reviewer.model}, which ranks records by likeness to the inclusion criteria using {likeness}"
    else:
        served = f"named by the provider as {series(use.served_models)}" if use.served_models else ""
        settings = ", ".join(f"{key} = {json.dumps(value)}" for key, value in reviewer.model_args.items())
        if reviewer.thinking:
            settings = ", ".join(filter(None, (settings, f"thinking = {reviewer.thinking}")))
        named = f"{reviewer.model}, {served or 'for which the provider gave no name'}"
        what = f"the language model {named}; {settings or 'default settings'}"
        if reviewer.api == "decision":
            what = f"the decision model {named}; it gives probabilities and writes no text"
    return f"{name} ({what}; {plural(answered, 'record')}, {dates(use.first, use.last)})"


def options(reviewer: Reviewer) -> Iterator[str]:
    name = reviewer.name
    if reviewer.kind not in ("screening", "column"):
        yield f"We asked {name} to {phrases.job(reviewer)}{'' if reviewer.votes else '; it did not vote'}."
    if reviewer.vote:
        yield phrases.vote(reviewer)
    if reviewer.is_llm and set(reviewer.shown_columns) != set(SHOWN_FIELDS):
        yield f"Of each record, {name} was shown {series(reviewer.shown_columns or ['no column'])}."
    if reviewer.image_column:
        yield f"Images were shown to {name} too."
    if reviewer.context or reviewer.context_column or reviewer.context_function:
        yield f"Extra context was given to {name}."
    if examples := reviewer.examples:
        own = sum(bool(example.source) for example in examples)
        source = f", {own} of them from this review's records, which its evaluation leaves out" if own else ""
        yield f"The prompt of {name} held {plural(len(examples), 'example')}{source}."
    if survey := reviewer.survey:
        among = [f"ideology {survey.ideology}"] * bool(survey.ideology) + [survey.filter] * bool(survey.filter)
        yield (
            f"The persona of {name} was drawn by weight from the survey {PureWindowsPath(survey.file).name}"
            f"{f' (among rows with {series(among)})' if among else ''}; "
            "its answers are a simulated viewpoint, and no respondent's own."
        )
    elif reviewer.persona:
        yield f"We gave {name} a persona, which is a simulated viewpoint and no person's own."


def extracted(facts: Facts, panel: Panel) -> Iterator[str]:
    source = "the documents" if panel.before else "the record"
    found, gates = extraction.extractors(panel).values(), panel.protocol.gates
    if quoting := [reviewer.name for reviewer in found if reviewer.quotes]:
        yield (
            f"Each value extracted by {series(quoting)} needed a quote, which was checked against {source} "
            f"(similarity at least {gates.quote_threshold:g}); a value whose quote was not found was "
            f"{'withheld' if gates.unverified_quote else 'kept and marked'}."
        )
    if unquoted := [reviewer.name for reviewer in found if not reviewer.quotes]:
        yield f"The values extracted by {series(unquoted)} were not checked against quotes."
    if found:
        yield f"People corrected {plural(facts.corrections[panel.stage], 'extracted value')}."
        yield blank("say who checked the extracted values, and how many")
