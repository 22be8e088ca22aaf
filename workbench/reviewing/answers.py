"""From a valid answer to what is stored, and from that to a reviewer's outputs."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from workbench.protocol import Criteria, Gates, Reviewer, outputs
from workbench.reviewing import advice, evidence
from workbench.storage.reviews import Answer, Review

Body = dict[str, Any]
Check = Callable[[str], dict[str, Any]]  # finds a quote in what the reviewer read
_UNGATED = Gates(unverified_quote=False)


def stored(reviewer: Reviewer, criteria: Criteria, body: Body, check: Check) -> Answer:
    """The answer with its quotes checked, and the few values that verdicts and filters need beside it."""
    if reviewer.kind == "evidence":
        return Answer(body, outputs=json.dumps(advice.facts(body)))
    if reviewer.kind == "abstraction":
        fields = {name: body.pop(name, None) for name in reviewer.fields}
        body["fields"] = {
            name: said if isinstance(said, dict) else {"quote": "", "value": said} for name, said in fields.items()
        }
    if reviewer.quotes:
        quoted = body.get("criteria") or body.get("fields") or {}
        body["checks"] = {key: check(entry["quote"]) for key, entry in quoted.items() if entry["quote"].strip()}
    if reviewer.kind == "screening" and reviewer.api == "chat":
        packed = evidence.pack(body["criteria"], body["checks"]) if body.get("criteria") else None
        return Answer(body, body["evaluation"], (body["evaluation"] - 1) / 4, packed)
    flat = flatten(reviewer, body, _UNGATED)
    compared = {key: flat.get(key) for key in outputs.comparable(reviewer, criteria.numbered())}
    if reviewer.quotes:
        compared["_similarity"] = {name: found["similarity"] for name, found in body["checks"].items()}
    if reviewer.kind == "screening":  # a refused question is no verdict
        return Answer(body, body["evaluation"] or 3, body.get("include_probability"), None, json.dumps(compared))
    return Answer(body, outputs=json.dumps(compared))


def values(reviewer: Reviewer, review: Review, gates: Gates) -> dict[str, Any]:
    """A review's comparable outputs, without loading its answer."""
    if review.outputs is None:
        statuses = {f"{finding.key}_status": finding.status for finding in evidence.findings(review.evidence or "")}
        return {"evaluation": review.score and int(review.score), **statuses}
    found: dict[str, Any] = json.loads(review.outputs)
    if reviewer.kind == "evidence":
        overall, findings = advice.of(found, gates)
        return overall._asdict() | {f"{key}_status": finding.status for key, finding in findings.items()}
    similarity = found.pop("_similarity", None)
    if similarity is not None and gates.unverified_quote:
        found |= {name: None for name in reviewer.fields if similarity.get(name, 0) < gates.quote_threshold}
    return found


def flatten(reviewer: Reviewer, body: Mapping[str, Any], gates: Gates) -> dict[str, Any]:
    """The answer by the names in protocol/outputs.py. A quote is given in the record's words, not the model's."""
    if reviewer.kind == "evidence":
        return _advice(body, gates)
    flat = dict(body)
    if reviewer.kind == "judge":
        for name in reviewer.rubric:
            line = body.get(name) or {}
            flat |= {name: line.get("score"), f"{name}_rationale": line.get("rationale")}
    elif reviewer.kind == "screening":
        for key, entry in body.get("criteria", {}).items():
            flat |= {f"{key}_status": entry["status"], f"{key}_quote": _source(body, key, gates)}
    elif reviewer.kind == "abstraction":
        for name, entry in body["fields"].items():
            value, source = entry["value"], _source(body, name, gates)
            state = "not stated" if value is None else "verified" if source else "not checked"
            if reviewer.quotes and state == "not checked":
                state = f"unverified: the model said {value if isinstance(value, str) else json.dumps(value)}"
                value = None if gates.unverified_quote else value
            flat |= {name: value, f"{name}_quote": source if value is not None else None, f"{name}_check": state}
            if source and value is not None:
                flat |= {f"{name}_{part}": body["checks"][name].get(part) for part in ("document", "page")}
    return flat


def _advice(body: Mapping[str, Any], gates: Gates) -> dict[str, Any]:
    overall, findings = advice.of(advice.facts(body), gates)
    flat = overall._asdict() | {"reasoning": body["message"] or advice.GATES.get(overall.gate or "", "")}
    for key, entry in body["answers"].items():
        quotes = advice.shown_quotes(entry, gates)
        parts = findings[key]._asdict() | {
            "reasoning": entry["reasoning"],
            "quote": " | ".join(
                each["source"] if each["verified"] else f"[not found] {each['quote']}" for each in quotes
            ),
            "document": "; ".join(each["document"] for each in quotes),
            "page": "; ".join(str(each["page"] or "-") for each in quotes),
        }
        flat |= {f"{key}_{part}": None if value == "" else value for part, value in parts.items()}
        if key == advice.SUMMARY:
            cited = [{part: each[part] for part in ("document", "page", "source", "verified")} for each in quotes]
            flat |= {"summary": entry["reasoning"], "quotes": cited}
    return flat


def _source(body: Mapping[str, Any], key: str, gates: Gates) -> str | None:
    check = body.get("checks", {}).get(key)
    return check["source"] if check and check["similarity"] >= gates.quote_threshold else None


def as_said(body: Mapping[str, Any]) -> str:
    """An answer as a later round reads it."""
    if "answers" in body and "stopped" in body:
        parts = ("status", "reasoning")
        body = {
            key: [*map(each.get, parts), *(q["source"] for q in each["quotes"])]
            for key, each in body["answers"].items()
        }
    said = {key: value for key, value in body.items() if key != "checks" and not key.startswith("_")}
    return str(said["text"]) if list(said) == ["text"] else json.dumps(said, ensure_ascii=False)
