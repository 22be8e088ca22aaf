"""An evidence reviewer's answer, and any reviewer's steps with tools, for a trial or a transcript."""

from collections.abc import Mapping, Sequence
from typing import Any

from workbench.components import agent_words, markup
from workbench.protocol import Gates
from workbench.reviewing import advice
from workbench.wording import plural


def place(document: str | None, page: int | None) -> str:
    return ", ".join(filter(None, (document, f"page {page}" if page else None)))


def _status(status: str, gate: str | None) -> str:
    return agent_words.status(status) + (markup.paragraph(advice.GATES[gate], "rw-quiet") if gate else "")


def _quote(quote: Mapping[str, Any]) -> str:
    if not quote["verified"]:
        return markup.paragraph(f"Not in the documents: “{quote['quote']}”", "rw-quiet")
    return markup.paragraph(f"✓ “{quote['source']}” ({place(quote['document'], quote['page'])})", "rw-quiet")


def render(body: Mapping[str, Any], gates: Gates) -> str:
    overall, findings = advice.of(advice.facts(body), gates)
    rows = [
        (
            markup.text(key.replace("_", " ").capitalize()),
            _status(findings[key].status, findings[key].gate),
            "" if findings[key].confidence is None else f"{findings[key].confidence:.0%}",
            markup.paragraph(entry["reasoning"]) + "".join(map(_quote, advice.shown_quotes(entry, gates))),
        )
        for key, entry in body["answers"].items()
    ]
    parts = [f"<div>Overall: {_status(overall.status, overall.gate)}</div>"]
    parts += [markup.paragraph(body["message"])] if body["message"] else []
    parts += [markup.raw_table(("Asked", "Answer", "Confidence", "Why"), rows)] if rows else []
    return "".join(parts)


def steps(taken: Sequence[Mapping[str, Any]]) -> str:
    return markup.details(f"Its {plural(len(taken), 'step')}", agent_words.steps(taken)) if taken else ""
