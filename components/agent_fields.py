"""The reviewer form's fields for an agent and its search, to and from an Agent."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any, get_args

from workbench.components import model_fields
from workbench.components.forms import Field, Values, both, given, holds
from workbench.errors import ProtocolError
from workbench.protocol.agent import EVIDENCE_ONLY, Agent, PassageSearch, Step

GROUPS = CHECKS, TOOLS, SEARCH, GUARDS = ("Claims and checks", "Tools and steps", "Search", "Guardrails and memory")
_AT_LIMIT = {
    "unsure": "Send the record to a person",
    "answer": "Make it answer now",
    "message": "End with my message",
    "tool": "Make it use one tool",
}
_TOOLS = {
    "search_documents": "Search",
    "read_document": "Read",
    "list_documents": "List the documents",
    "timeline": "Timeline",
    "signatures": "Signatures",
    "date_difference": "Time between dates",
    "date_window": "Window of dates",
}
_INLINE = {"": "The usual for this kind", "true": "Whole, in the first message", "false": "Only through its tools"}
_STEPS = {"plan": "plans", "gather": "gathers", "verify": "does the second pass", "compact": "shortens old steps"}
_OWN_MODEL = "A folder, or an ONNX model's name on Hugging Face. Blank uses ours."


def is_evidence(values: Values) -> bool:
    return model_fields.is_chat(values) and values["kind"] == "evidence"


def _acts(values: Values) -> bool:
    return is_evidence(values) or (model_fields.is_chat(values) and bool(values["full_text"] or values["acts"]))


def _roles(values: Values) -> dict[str, str]:
    return {"": "This reviewer's model"} | {name: name for name in values["roles"]}


def _in(group: str, *fields: Field) -> list[Field]:
    def placed(field: Field) -> Field:
        only = field.key.removeprefix("agent_") in EVIDENCE_ONLY
        return replace(field, group=group, applies=both(is_evidence if only else _acts, field.applies))

    return [placed(field) for field in fields]


FIELDS = (
    *_in(
        "", Field("agent_use_notes", "Show it my notes on each question", "switch", applies=holds("job", "questions"))
    ),
    *_in(
        CHECKS,
        Field("agent_verify", "Check each answer in a second, critical pass", "switch"),
        Field("agent_split", "Split a compound question into claims", "switch"),
        Field("agent_hints", "Tell it what evidence would be enough", "switch"),
        Field("agent_calendar", "Work out windows of dates by code", "switch", "Such as “within 72 hours”."),
        Field("agent_gatherers", "One gatherer for each claim, then a judge", "switch", "It makes more calls."),
        Field("agent_max_claims", "Most claims for gatherers", "whole", "With more, one agent does it all."),
        Field("agent_gatherer_steps", "Most steps of a gatherer", "whole"),
        Field("agent_judge_steps", "Most steps of the judge", "whole"),
        Field("agent_signatures_first", "Look at the signatures first", "switch"),
        Field("agent_metadata_only", "Work from names, dates and signatures alone", "switch"),
        Field("agent_may_read", "Even then, let it open a document", "switch"),
    ),
    *_in(
        TOOLS,
        Field("agent_max_steps", "Most steps for a record", "whole"),
        Field("agent_at_limit", "At that limit", "choice", options=_AT_LIMIT),
        Field("agent_fallback_message", "Message", applies=holds("agent_at_limit", "message")),
        Field("agent_fallback_tool", "Tool", applies=holds("agent_at_limit", "tool"), example="search_documents"),
        Field(
            "agent_fallback_arguments",
            "Its arguments, as JSON",
            help="Blank lets the model choose them.",
            applies=holds("agent_at_limit", "tool"),
            example='{"query": "methods"}',
        ),
        Field("agent_document_tools", "Its tools", "several", options=_TOOLS),
        Field("agent_inline", "How it gets the documents", "choice", options=_INLINE),
        *(
            Field(f"role_{step}", f"Role that {does}", "choice", options=_roles, applies=lambda v: bool(v["roles"]))
            for step, does in _STEPS.items()
        ),
    ),
    *_in(
        SEARCH,
        Field("search_semantic", "Search by meaning as well as by keyword", "switch"),
        Field("search_embedding_model", "Embedding model", help=_OWN_MODEL),
        Field("search_passage_size", "Length of a passage, in characters", "whole"),
        Field("search_results", "Passages that a search gives", "whole"),
        Field("search_synonyms", "Synonyms", "lines", "One group a line, with commas.", example="stroke, CVA"),
        Field("search_rerank", "Put the passages in order with a second model", "switch"),
        Field("search_reranker", "That second model", help=_OWN_MODEL),
        Field("search_candidates", "Passages that it compares", "whole"),
    ),
    *_in(
        GUARDS,
        Field("agent_blocked_input", "Phrases that must not reach the model", "lines", "One a line."),
        Field("agent_blocked_output", "Phrases that it must not say", "lines", "One a line."),
        Field("agent_token_budget", "Most tokens in one request", "whole"),
        Field("agent_keep_results", "Tool results to keep in sight", "whole", "Blank keeps all that fit."),
        Field("agent_compact", "Shorten old steps to fit", "switch"),
    ),
)


def _lines(typed: str) -> list[str]:
    return [line.strip() for line in typed.splitlines() if line.strip()]


def _arguments(typed: str) -> Any:
    try:
        return json.loads(typed)
    except ValueError:
        raise ProtocolError('The tool\'s arguments must be a JSON object, such as {"query": "methods"}.') from None


# How a setting is written into its field and read back, where the field cannot hold it as it is.
_WRITTEN: dict[str, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    "agent_fallback_arguments": (lambda held: "" if held is None else json.dumps(held), _arguments),
    "agent_document_tools": (list, tuple),
    "agent_inline": (lambda held: "" if held is None else json.dumps(held), json.loads),
    "agent_blocked_input": ("\n".join, _lines),
    "agent_blocked_output": ("\n".join, _lines),
    "search_synonyms": (
        lambda groups: "\n".join(map(", ".join, groups)),
        lambda typed: [_lines(line.replace(",", "\n")) for line in _lines(typed)],
    ),
}
_SETTINGS = [field.key for field in FIELDS if not field.key.startswith("role_")]


def _setting(agent: Agent, key: str) -> Any:
    part, _, name = key.partition("_")
    return getattr(agent.search if part == "search" else agent, name)


def values_of(agent: Agent) -> dict[str, Any]:
    values = {key: _setting(agent, key) for key in _SETTINGS}
    values |= {key: write(values[key]) for key, (write, _) in _WRITTEN.items()}
    return values | {f"role_{step}": agent.roles.get(step, "") for step in get_args(Step)} | {"agent": agent}


def agent_of(values: Values) -> Agent:
    """What is untouched stays to the letter, and so does what only Python can set."""
    if not _acts(values):
        return Agent()
    original: Agent = values["agent"]
    typed, start = given(FIELDS, values), values_of(original)
    parts: dict[str, dict[str, Any]] = {"agent": {name: getattr(original, name) for name, _ in original.code}}
    parts["search"] = {}
    for key in filter(typed.__contains__, _SETTINGS):
        part, _, name = key.partition("_")
        read = _WRITTEN[key][1](typed[key]) if key in _WRITTEN else typed[key]
        parts[part][name] = _setting(original, key) if typed[key] == start[key] else read
    if values["agent_at_limit"] in ("message", "tool") and f"agent_fallback_{values['agent_at_limit']}" not in typed:
        raise ProtocolError(f"Give the {values['agent_at_limit']} for the limit of steps, under {TOOLS}.")
    if is_evidence(values):
        parts["agent"]["use_notes"] = values["agent_use_notes"]
    roles = {step: values[f"role_{step}"] for step in _STEPS if values[f"role_{step}"]}
    return Agent(**parts["agent"], search=PassageSearch(**parts["search"]), roles=roles)
