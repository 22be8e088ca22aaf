"""Checking a screening answer's quotes against the record, and the gates that rest on those checks."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from workbench.protocol import Gates
from workbench.protocol.protocol import LOWEST_QUOTE_THRESHOLD

GATES = {
    "no_evidence": "It excluded without a failed criterion and a checked quote",
    "contradiction": "Its score contradicts its own criteria",
    "unverified_quote": "Its verdict rests on a quote that is not in the record",
}
_LABEL = re.compile(r"^\W*(title|abstract|year|language|publication type)\s*:\s*", re.I)


def check(quote: str, shown: Mapping[str, str]) -> dict[str, Any]:
    """Where a quote stands in the record, in the record's own words. A similarity of 0 means nowhere."""
    from workbench.reviewing.quotes import match

    quote = _LABEL.sub("", quote)
    # A whole field may be too short to count as a quote anywhere else, as "2019" and "German" are.
    for name, value in shown.items():
        parts = [value, *value.split(";")] if name in ("language", "publication_type") else [value]
        for part in map(str.strip, parts):
            if part and quote.strip(" .\"'“”").casefold() == part.strip(" .").casefold():
                start = value.index(part)
                return {"similarity": 1.0, "source": part, "spans": [[name, start, start + len(part)]]}
    text = "\n\n".join(shown.values())
    found = match(quote, text, LOWEST_QUOTE_THRESHOLD)
    if not found:
        return {"similarity": 0.0, "source": "", "spans": []}
    spans, offset = [], 0
    for name, value in shown.items():
        inside = ((max(start - offset, 0), min(end - offset, len(value))) for start, end in found.spans)
        spans += [[name, start, end] for start, end in inside if start < end]
        offset += len(value) + 2
    source = " … ".join(text[start:end] for start, end in found.spans)
    return {"similarity": found.similarity, "source": source, "spans": spans}


class Finding(NamedTuple):
    """What the gates need to know of one criterion's answer."""

    key: str
    status: str
    similarity: float | None  # None when no quote was given

    @property
    def fails(self) -> bool:
        return self.status == ("met" if self.key.startswith("exclusion") else "not_met")

    def verified(self, gates: Gates) -> bool:
        return self.similarity is not None and self.similarity >= gates.quote_threshold


def pack(criteria: Mapping[str, Mapping[str, str]], checks: Mapping[str, Mapping[str, Any]]) -> str:
    return " ".join(
        f"{key}:{entry['status']}:{checks[key]['similarity'] if key in checks else ''}"
        for key, entry in criteria.items()
    )


@lru_cache(maxsize=4096)
def findings(packed: str) -> tuple[Finding, ...]:
    parts = (entry.split(":") for entry in packed.split())
    return tuple(Finding(key, status, float(similarity) if similarity else None) for key, status, similarity in parts)


def gate(verdict: str, packed: str, gates: Gates) -> str | None:
    """The gate that makes this verdict unsure, if one does."""
    answered = findings(packed)
    failed = [finding for finding in answered if finding.fails]
    inclusions = [finding for finding in answered if finding.key.startswith("inclusion")]
    if verdict == "include":
        if gates.contradiction and failed:
            return "contradiction"
        quoted = [finding for finding in inclusions if finding.status == "met" and finding.similarity is not None]
        if gates.unverified_quote and not all(finding.verified(gates) for finding in quoted):
            return "unverified_quote"
    elif verdict == "exclude" and not any(finding.verified(gates) for finding in failed):
        if gates.unverified_quote and any(finding.similarity is not None for finding in failed):
            return "unverified_quote"
        if gates.contradiction and not failed and all(finding.status == "met" for finding in inclusions):
            return "contradiction"
        if gates.no_evidence:
            return "no_evidence"
    return None
