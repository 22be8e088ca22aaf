"""Prompts: from text files and a protocol to a reviewer version, and from that to messages."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template
from typing import Any

from workbench.protocol import Criteria, Reviewer, Round
from workbench.records import Record

Message = dict[str, Any]

# Changing these buys nothing again: they decide where and how fast a request goes, not what it says.
_NOT_IN_VERSION = {
    "api_base",
    "api_key_env",
    "price",
    "max_concurrent_requests",
    "requests_per_minute",
    "tokens_per_minute",
    "max_retries",
    "timeout",
}
LIMIT_ARGUMENTS = ("max_tokens", "max_completion_tokens", "timeout")


def our_prompts() -> dict[str, str]:
    folder = Path(__file__).with_name("prompts")
    return {path.stem: path.read_text(encoding="utf-8").strip() for path in folder.glob("*.txt")}


def fill(template: str, **values: str) -> str:
    """One pass over the template, so that braces and dollar signs in the values stay text."""
    return Template(template).safe_substitute(values)


def version_spec(reviewer: Reviewer, round_: Round, criteria: Criteria, prompts: Mapping[str, str]) -> dict[str, Any]:
    """All that shapes a reviewer's requests. Reviews are reused for as long as this stays the same."""
    settings = {name: value for name, value in reviewer.settings().items() if name not in _NOT_IN_VERSION}
    settings["model_args"] = {name: value for name, value in reviewer.model_args.items() if name not in LIMIT_ARGUMENTS}
    if reviewer.kind == "column":
        return {"reviewer": settings}
    if reviewer.is_embedded:
        return {"reviewer": settings, "criteria": {"include": list(criteria.include)}}
    system = fill(
        prompts["screening.system"],
        inclusion=_numbered(criteria, excludes=False),
        exclusion=_numbered(criteria, excludes=True),
        evidence=prompts["screening.evidence"] + "\n" if reviewer.evidence else "",
        reasoning="one or two sentences that give your reasons.",
    )
    if reviewer.persona:
        system = fill(prompts["persona.default"], persona=reviewer.persona) + "\n\n" + system
    texts = {"system": system, "user": prompts["user"], "repair": prompts["repair"]}
    if round_.sees:
        texts["combination"] = prompts["combination.default"]
    return {"reviewer": settings, "criteria": criteria.settings(), "prompts": texts}


def _numbered(criteria: Criteria, excludes: bool) -> str:
    lines = [f"{entry.key}: {entry.text}" for entry in criteria.numbered() if entry.excludes == excludes]
    return "\n".join(lines) or "None."


def record_text(record: Record) -> str:
    shown = {"title": "(none)", "abstract": "(none)"} | record.shown()
    return "\n".join(f"{name.replace('_', ' ').capitalize()}: {value}" for name, value in shown.items())


def messages(prompts: Mapping[str, str], record: Record, earlier: Sequence[tuple[str, Any]] = ()) -> list[Message]:
    """The constant part comes first, so that providers can cache it."""
    user = fill(prompts["user"], record=record_text(record))
    if earlier:
        said = [(name, {key: value for key, value in body.items() if key != "checks"}) for name, body in earlier]
        answers = "\n".join(f"{name}: {json.dumps(body, ensure_ascii=False)}" for name, body in said)
        user += "\n\n" + fill(prompts["combination"], previous_responses=answers)
    return [{"role": "system", "content": prompts["system"]}, {"role": "user", "content": user}]
