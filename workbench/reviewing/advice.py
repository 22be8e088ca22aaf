"""An evidence reviewer's answers, after the gates. They apply on read, so changing one needs no new answer."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from workbench.protocol import Gates

STATUSES = ("pass", "fail", "not_applicable", "needs_review")
SUMMARY = "summary"  # the key of a summary's one answer
# In the order that they are applied. Those named like a field of Gates can be switched off.
GATES = {
    "no_documents": "No document is attached, so no model was asked",
    "unreadable": "A document cannot be read",
    "step_limit": "It reached its limit of steps",
    "token_budget": "It reached its limit of tokens",
    "guardrail": "A guardrail stopped it",
    "unread": "It answered without reading a document",
    "unverified_quote": "It rests on a quote that is not in the documents",
    "no_evidence": "It gave no quote",
    "low_confidence": "It was not confident enough",
    "unsupported": "A second, critical pass did not support it",
}


class Finding(NamedTuple):
    status: str
    gate: str | None = None
    confidence: float | None = None


class Advice(NamedTuple):
    overall: Finding
    findings: dict[str, Finding]


def facts(body: Mapping[str, Any]) -> dict[str, Any]:
    """All that the gates need of an answer, small enough to load for every record."""
    answers = {}
    for key, entry in body["answers"].items():
        check = entry.get("check") or {}
        confidences = [each for each in (entry["confidence"], check.get("confidence")) if each is not None]
        similarities = [quote["similarity"] for quote in entry["quotes"]]
        answers[key] = [entry["status"], min(confidences, default=None), similarities, check.get("supported")]
    return {"answers": answers, "read": body["read"], "stopped": body["stopped"]}


def of(known: Mapping[str, Any], gates: Gates) -> Advice:
    stopped = known["stopped"] or None
    findings = {}
    for key, (status, confidence, similarities, supported) in known["answers"].items():
        gate = None
        if status != "needs_review":
            verified = [similarity >= gates.quote_threshold for similarity in similarities]
            # That an exclusion does not apply, or that a question does not, may be shown by silence.
            needs_quote = status == "fail" or (status == "pass" and not key.startswith("exclusion_"))
            fired = {
                "unread": not known["read"],
                "unverified_quote": not all(verified),
                "no_evidence": needs_quote and not verified,
                "low_confidence": confidence is not None and confidence < gates.confidence_threshold,
                "unsupported": supported is False,
            }
            gate = next((name for name, fires in fired.items() if fires and getattr(gates, name)), None)
        findings[key] = Finding("needs_review" if gate else status, gate, confidence)
    statuses = {finding.status for finding in findings.values()}
    status = next((each for each in ("fail", "needs_review", "pass") if each in statuses), "not_applicable")
    deciding = [finding for finding in findings.values() if finding.status == status]
    confidences = [finding.confidence for finding in deciding if finding.confidence is not None]
    confidence = (max if status == "fail" else min)(confidences, default=None)
    gate = next((finding.gate for finding in deciding if finding.gate), None)
    return Advice(Finding("needs_review", stopped) if stopped else Finding(status, gate, confidence), findings)


def shown_quotes(entry: Mapping[str, Any], gates: Gates) -> list[dict[str, Any]]:
    """One answer's quotes, each with `verified`. Those that are not are dropped, unless that gate is off."""
    marked = [quote | {"verified": quote["similarity"] >= gates.quote_threshold} for quote in entry["quotes"]]
    return [quote for quote in marked if quote["verified"] or not gates.drop_unverified]
