"""The forms that arrange a panel: a preset, one round, and the verdict rule."""

from collections.abc import Sequence
from typing import Any

from workbench.components import forms, protocol_edits
from workbench.components.forms import Field, Form, Values, both, holds
from workbench.errors import ProtocolError
from workbench.protocol import Protocol, Round, templates
from workbench.protocol.presets import PRESETS
from workbench.protocol.rounds import SO_FAR, WHEN, Output

RULES = {
    "unanimous": "Unanimous: any difference goes to a person",
    "majority": "Majority",
    "any_include": "Include if any reviewer includes",
    "mean": "Mean score against a cut-off",
}
_WHEN = {
    "always": "Every record",
    "disagreement": "Records with a disagreement",
    "unsure": "Records that are still unsure",
    "filter": "Records that pass a filter",
}
_STAGES = {"abstract": "Titles and abstracts", "full_text": "Full texts"}
_MORE = "Task and rule"


def arrangeable(protocol: Protocol) -> bool:
    return len(protocol.reviewers) > 1 or len(protocol.schedule) > 1


def describe(round_: Round) -> str:
    parts = [", ".join(round_.reviewers), _WHEN[round_.when] if round_.when in WHEN else f"Records where {round_.when}"]
    parts += [f"Sees the answers of {', '.join(round_.sees)}"] if round_.sees else []
    parts += [RULES[round_.rule]] if round_.rule else []
    return ". ".join(parts + (["Full text"] if round_.stage == "full_text" else [])) + "."


def describe_rule(protocol: Protocol) -> str:
    if protocol.priority_cutoff is not None:
        return f"Records with a priority below {protocol.priority_cutoff:g} are excluded."
    cutoff = f" of {protocol.mean_cutoff:g}" if protocol.rule == "mean" else ""
    return f"The last round that votes on a record decides. {RULES[protocol.rule]}{cutoff}."


def preset_form(protocol: Protocol) -> Form:
    names = [reviewer.name for reviewer in protocol.declared if not reviewer.reads_documents]
    seated = [name for round_ in protocol.schedule if round_.stage == "abstract" for name in round_.reviewers]
    deciders = [each.name for each in protocol.panel if (each.api, each.kind) == ("decision", "screening")]

    def banded(values: Values) -> bool:
        return values["preset"] == "cheap_first" and any(name in deciders for name in values["order"][:1])

    band = "The first reviewer's probability of inclusion. Between the two, it is unsure."
    fields = (
        Field("preset", "Preset", "choice", options={key: preset.label for key, preset in PRESETS.items()}),
        Field("order", "Reviewers, in order", "several", "They stand in the order that you choose them.", names),
        Field("turns", "Turns of the debate", "whole", applies=holds("preset", "debate")),
        Field("low", "Exclude below", "number", band, applies=banded),
        Field("high", "Include from", "number", band, applies=banded),
    )

    def applied(current: Protocol, values: Values) -> Protocol:
        typed = start | forms.given(fields, values)
        if not typed["order"]:
            raise ProtocolError("Choose the reviewers, in the order that they should work.")
        limits = (typed["low"], typed["high"])
        return current.with_preset(typed["preset"], typed["order"], turns=int(typed["turns"]), band=limits)

    def notes(values: Values) -> dict[str, str]:
        return {"preset": f"{PRESETS[values['preset']].how} This replaces the present rounds."}

    start: dict[str, Any] = {
        "preset": "independent",
        "order": list(dict.fromkeys(seated)),
        "turns": 2,
        "low": 0.1,
        "high": 0.9,
    }
    return Form("Choose a preset", "arrangement", fields, dict(start), applied, notes=notes)


def round_form(protocol: Protocol, original: Round | None) -> Form:
    protocol = protocol_edits.spelled_out(protocol)
    names = [each.name for each in protocol.declared]
    source = original or Round(name=protocol_edits.free_name(protocol), reviewers=tuple(names[:1]))
    before = protocol.schedule[: protocol.schedule.index(original)] if original else protocol.schedule
    # Each stage has a field of its own for the rounds that it can see.
    sees = {stage: "sees" if stage == source.stage else f"sees_{stage}" for stage in _STAGES}

    def earlier(values: Values) -> list[str]:
        return [each.name for each in before if each.stage == values["stage"]]

    def whens(values: Values) -> dict[str, str]:
        return {key: label for key, label in _WHEN.items() if earlier(values) or key in ("always", "filter")}

    hint = "Comparisons joined by and, or and not. Put text in quotes."
    fields = (
        Field("name", "Name of the round"),
        Field("stage", "Stage", "choice", "Only an LLM can read full texts.", _STAGES),
        Field("when", "Which records it reads", "choice", options=whens, strict=True),
        Field("filter", "Filter", "lines", hint, applies=holds("when", "filter"), example="year >= 2015"),
        Field("reviewers", "Reviewers", "several", options=names),
        Field("move", "Take them out of the earlier rounds", "switch", applies=lambda values: not original),
        *(
            Field(
                key,
                "Rounds whose answers it sees",
                "several",
                "",
                earlier,
                both(holds("stage", stage), lambda values: bool(earlier(values))),
            )
            for stage, key in sees.items()
        ),
        *forms.template_fields(
            "combination",
            "How it uses those answers",
            templates.COMBINATIONS,
            "previous_responses",
            applies=lambda values: bool(values[sees[values["stage"]]]),
        ),
        Field("task", "Task", "lines", "For the reviewers that have none of their own.", group=_MORE),
        Field("instructions", "Further instructions", "lines", "For those that have none of their own.", group=_MORE),
        Field("rule", "Verdict rule of this round", "choice", options={"": "The protocol's"} | RULES, group=_MORE),
    )
    filtered = source.when not in WHEN
    start = source.model_dump(mode="json") | forms.template_values(
        "combination", source.combination, templates.COMBINATIONS
    )
    start |= {key: [] for key in sees.values() if key != "sees"}
    start |= {"when": "filter" if filtered else source.when, "filter": source.when if filtered else ""}
    start |= {"rule": source.rule or "", "move": True, "reviewers": list(source.reviewers) if original else []}

    def applied(current: Protocol, values: Values) -> Protocol:
        typed = forms.given(fields, values)
        if typed["when"] == "filter" and not typed.get("filter", "").strip():
            raise ProtocolError("Write the filter, or choose other records for this round.")
        settings = {key: value for key, value in typed.items() if key in Round.model_fields}
        settings |= {"name": values["name"].strip(), "when": typed.get("filter", typed["when"])}
        settings["sees"] = typed.get(sees[values["stage"]], ())
        round_ = Round(**settings | {"combination": forms.template_of("combination", typed)})
        return protocol_edits.with_round(current, round_, original.name if original else None, values["move"])

    def notes(values: Values) -> dict[str, str]:
        leaving = values["reviewers"] if values["move"] and not original else ()
        outputs = [each for each in _outputs(protocol, before, values["stage"]) if each.reviewer not in leaving]
        known = dict.fromkeys(protocol_edits.in_filter(f"{each.reviewer}.{each.key}") for each in outputs)
        lines = ["A filter can read any column of your data, such as year."]
        if earlier(values):
            lines += [
                f"Of the rounds so far: {', '.join(SO_FAR)}.",
                f"Of each reviewer: {', '.join(known) or 'nothing'}.",
                f'Put "{earlier(values)[0]}." before a reviewer\'s name for its answer in that round.',
            ]
        return {"filter": "\n".join(lines)}

    return Form("Edit the round" if original else "Add a round", "round", fields, start, applied, (_MORE,), notes)


def _outputs(protocol: Protocol, before: Sequence[Round], stage: str) -> list[Output]:
    """What a round of this stage could read if it came after those rounds."""
    last = next((each for each in reversed(before) if each.stage == stage), None)
    if not last:
        return []
    probe = last.replace(name=protocol_edits.free_name(protocol))
    placed = protocol.replace(rounds=(*before, probe, *protocol.schedule[len(before) :]))
    return list(placed.outputs_before(probe).values())


def rule_form(protocol: Protocol) -> Form:
    fields = (
        Field("rule", "Verdict rule", "choice", "How the votes of one round become its verdict.", RULES),
        Field(
            "mean_cutoff",
            "Cut-off for the mean score",
            "number",
            "From 1 to 5. It applies wherever the rule is the mean.",
            applies=lambda values: "mean" in (values["rule"], *(round_.rule for round_ in protocol.rounds)),
        ),
        Field(
            "priority_cutoff",
            "Exclude below this priority",
            "number",
            "It takes the place of the rule. Clear it to use one.",
            applies=lambda values: protocol.priority_cutoff is not None,
        ),
    )

    def applied(current: Protocol, values: Values) -> Protocol:
        return current.replace(**{"priority_cutoff": None} | forms.given(fields, values))

    start = {field.key: getattr(protocol, field.key) for field in fields}
    return Form("The verdict rule", "rule", fields, start, applied)
