"""The reviewer form: its values to and from a Reviewer."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from workbench.components import agent_fields, forms, line_lists, model_fields, protocol_edits, summaries
from workbench.components.forms import OWN, Form, Values
from workbench.components.model_fields import COLUMN, EMBEDDED, ROLE
from workbench.components.reviewer_fields import FIELDS, GROUPS
from workbench.components.row_fields import ASKED, TABLES
from workbench.errors import ProtocolError
from workbench.protocol import Protocol, Reviewer, Role, Survey, Voting, outputs, templates
from workbench.records import SHOWN_FIELDS

_TEMPLATES = {"combination": templates.COMBINATIONS, "persona_template": templates.PERSONA_TEMPLATES}
_TRANSLATED = {*Role.model_fields, *TABLES, *_TEMPLATES, "scale", "labels", "inputs"}
# A field that is named after any other setting holds it as it is.
_DIRECT = [field.key for field in FIELDS if field.key in Reviewer.model_fields.keys() - _TRANSLATED]
_SIMULATED = "These are simulated viewpoints: a model's imitation, not the views of real people."
_DECISION = "A decision model gives probabilities and writes no text, so it takes no prompt, persona or examples."


def form(protocol: Protocol, columns: Sequence[str], original: Reviewer | None) -> Form:
    def applied(current: Protocol, values: Values) -> Protocol:
        return protocol_edits.with_reviewer(current, reviewer_of(values, original), original.name if original else None)

    def seated(current: Protocol, values: Values) -> Reviewer:
        changed, name = applied(current, values), values["name"].strip()
        return changed.seated(next(each for each in changed.schedule if name in each.reviewers), name)

    later = [name for round_ in protocol.schedule if round_.stage == "full_text" for name in round_.reviewers]
    staged = original and original.name in later
    return Form(
        "Edit the reviewer" if original else "Add a reviewer",
        "reviewer",
        FIELDS,
        values_of(original) | {"roles": protocol.roles, "columns": columns} | ({"acts": True} if staged else {}),
        applied,
        GROUPS,
        lambda values: _notes(values, original),
        seated,
        model_fields.calls_model,
    )


def _notes(values: Values, original: Reviewer | None) -> dict[str, str]:
    notes = {}
    if values["provider"] in EMBEDDED:
        notes["provider"] = summaries.EMBEDDED_NOTE
    elif model_fields.is_decision(values):
        notes["provider"] = _DECISION
    if values["code"]:
        named = ", ".join(f"{setting} ({code})" for setting, code in values["code"].items())
        notes["name"] = f"Set in Python, and kept as it is: {named}."
    if values["voice"] not in ("", "system", "silent"):
        notes["voice"] = _SIMULATED
    if values["vote_by"]:
        with suppress(ProtocolError):  # the form is not complete yet
            reviewer = reviewer_of({**values, "name": "any", "vote_by": ""}, original)
            reviewer = reviewer.replace(api="decision") if model_fields.is_decision(values) else reviewer
            notes["vote_output"] = f"Its outputs: {', '.join(outputs.comparable(reviewer, ()))}."
    return notes


def values_of(reviewer: Reviewer | None) -> dict[str, Any]:
    """The form's starting values: the reviewer's, or those for a new one."""
    source = reviewer or Reviewer(name="new", model="openai/new")
    values = {key: getattr(source, key) for key in _DIRECT} | model_fields.values_of(source)
    if source.is_embedded:
        values |= {"provider": next(name for name, model in EMBEDDED.items() if model == source.model), "model": ""}
    elif source.kind == "column":
        values |= {"provider": COLUMN, "kind": "screening"}
    elif source.role:
        values["provider"] = ROLE
    for key, table in TABLES.items():
        essential = key in ("fields", "rubric", "questions")
        values[key] = table.write(getattr(source, key)) or ([dict(table.rows.blank)] if essential else [])
    for key, names in _TEMPLATES.items():
        values |= forms.template_values(key, getattr(source, key), names)
    values |= _persona_values(source) | _vote_values(source.vote) | agent_fields.values_of(source.agent)
    values |= {
        "job": "summary" if source.summary else "questions" if source.questions else "criteria",
        "asked": ASKED.write(source.questions) or [dict(ASKED.rows.blank)],
        "acts": bool(source.tools or source.agent.settings()),
        "reasoning": source.reasoning or "",
        "scale": line_lists.write(source.scale, source.scale_descriptions, typed=True),
        "labels": line_lists.write(source.labels, source.labels),
        "inputs": list(source.shown_columns),
        "code": {setting: ", ".join(str(c) for s, c in source.code if s == setting) for setting, _ in source.code},
        "roles": {},
        "columns": (),
    }
    return values if reviewer else values | {"name": "", "model": ""}


def _persona_values(source: Reviewer) -> dict[str, Any]:
    ours = source.persona in templates.PERSONAS
    voice = source.persona if ours else OWN if source.persona else "survey" if source.survey else ""
    if source.system is not None:
        voice = "system" if source.system else "silent"
    drawn = {key: getattr(source.survey, key, None) for key in Survey.model_fields}
    drawn["mapping"] = drawn["mapping"] or Survey.model_fields["mapping"].default
    values = {f"survey_{key}": "" if value is None else str(value) for key, value in drawn.items()}
    return values | {"voice": voice, "persona": "" if ours else source.persona}


def _vote_values(vote: Voting | None) -> dict[str, Any]:
    return {
        "vote_by": "" if not vote else "values" if vote.include or vote.exclude else "bounds",
        "vote_output": vote.output if vote else "",
        **{f"vote_{key}": line_lists.write(getattr(vote, key, ()), typed=True) for key in ("include", "exclude")},
        **{f"vote_{key}": getattr(vote, key, None) for key in ("include_from", "exclude_below")},
    }


def reviewer_of(values: Values, original: Reviewer | None) -> Reviewer:
    """Only what was changed in the form changes, so that saving never puts paid reviews out of date by itself."""
    if not values["name"].strip():
        raise ProtocolError("Give the reviewer a name.")
    start = values_of(original) | {"roles": values["roles"]} if original else None
    model_fields.check(values, start)
    after = _settings(values)
    if not (original and start):
        return Reviewer(**after)
    before = _settings(start)
    changed = {key for key in before.keys() | after.keys() if _differ(before.get(key), after.get(key))}
    changed |= {"scale_descriptions"} if "scale" in changed else set()
    changed |= {"answer_model", "answer_keys"} if "kind" in changed else set()
    kept = {key: getattr(original, key) for key in original.settings() if key not in changed}
    return Reviewer(**kept | {key: after[key] for key in changed if key in after})


def _settings(values: Values) -> dict[str, Any]:
    typed = forms.given(FIELDS, values)
    settings = {key: typed[key] for key in _DIRECT if key in typed} | model_fields.settings_of(values)
    settings |= {key: table.read(typed[key]) for key, table in TABLES.items() if key in typed}
    settings |= {key: forms.template_of(key, typed) for key in _TEMPLATES}
    if values["provider"] == COLUMN:
        settings["kind"] = "column"
    elif values["provider"] in EMBEDDED:
        settings["model"] = EMBEDDED[values["provider"]]
    settings |= {"agent": agent_fields.agent_of(values), "summary": typed.get("job") == "summary"}
    if "asked" in typed:
        settings["questions"] = ASKED.read(typed["asked"])
        if not settings["questions"]:
            raise ProtocolError("Write at least one question, or let it answer the full-text criteria.")
    if "scale" in typed:
        settings["scale"], settings["scale_descriptions"] = line_lists.read_scale(typed["scale"])
    if "labels" in typed:
        settings["labels"] = line_lists.read_options(typed["labels"])
    if tuple(typed.get("inputs", SHOWN_FIELDS)) != SHOWN_FIELDS:
        settings["inputs"] = tuple(typed["inputs"])
    if "vote_by" in typed:
        vote = _prefixed("vote_", typed, Voting)
        lists = {side: line_lists.read_values(vote[side]) for side in ("include", "exclude") if side in vote}
        settings["vote"] = Voting(**vote | lists)
    return settings | _persona(typed)


def _persona(typed: Values) -> dict[str, Any]:
    voice = typed.get("voice")
    if voice in templates.PERSONAS:
        return {"persona": voice}
    if voice == "survey":
        if "survey_file" not in typed:
            raise ProtocolError("Give the path of the survey table, under Persona.")
        return {"survey": Survey(**_prefixed("survey_", typed, Survey))}
    return {"system": ""} if voice == "silent" else {}


def _prefixed(prefix: str, typed: Values, model: type[Survey | Voting]) -> dict[str, Any]:
    return {key: typed[prefix + key] for key in model.model_fields if prefix + key in typed}


def _differ(before: Any, after: Any) -> bool:
    """The order of labels, fields and questions is part of the prompt."""
    return bool(before != after or (isinstance(before, dict) and list(before) != list(after)))
