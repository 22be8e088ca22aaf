"""What an agent did and concluded, in plain words, for the desk and for Ask."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from workbench.components import markup

_STATUSES = {
    "pass": ("include", "✓ pass"),
    "fail": ("exclude", "✕ fail"),
    "not_applicable": ("pending", "– not applicable"),
    "needs_review": ("unsure", "? needs review"),
}
_TOOLS = {
    "search_documents": "Searching for",
    "read_document": "Reading",
    "list_documents": "Listing the documents",
    "timeline": "Making a timeline",
    "signatures": "Looking at the signatures",
    "date_difference": "Counting the time between",
    "date_window": "Working out a window of dates",
}
_PARTS = {"plan": "Planning", "agent": "Working", "judge": "Judging", "verify": "Checking its own answer"}
_LONGEST_RESULT = 1200


def status(name: str) -> str:
    style, label = _STATUSES[name]
    return f'<span class="rw-badge rw-{style}">{label}</span>'


def place(quote: Mapping[str, Any]) -> str:
    if quote.get("page") and quote.get("document_id") is not None:
        return f"{quote['document']}, page {quote['page']}"
    return str(quote.get("document") or "")


def doing(tool: str, arguments: str) -> str:
    try:
        given = ", ".join(f"“{each}”" for each in json.loads(arguments).values() if each not in (None, "", []))
    except (ValueError, AttributeError):  # a model may send anything
        given = arguments
    return markup.shorten(f"{_TOOLS.get(tool, f'Using {tool}')} {given}".strip(), 200)


def _excerpt(said: str) -> str:
    """It scrolls, so the keyboard must be able to reach it."""
    return f'<p class="rw-text rw-code" tabindex="0">{markup.text(markup.shorten(said, _LONGEST_RESULT))}</p>'


def steps(taken: Sequence[Mapping[str, Any]]) -> str:
    items = []
    for step in taken:
        lines = [f"<b>{markup.text(_PARTS.get(step['part'], step['part'].capitalize()))}</b>"]
        for call in step.get("calls") or ():
            result = _excerpt(call.get("result") or "")
            failed = " (this failed)" if call.get("error") else ""
            lines += [markup.paragraph(doing(call["name"], call["arguments"]) + failed), result]
        if step.get("text"):
            lines.append(_excerpt(step["text"]))
        if step.get("note"):
            lines.append(markup.paragraph(step["note"], "rw-quiet"))
        items.append(f"<li>{''.join(lines)}</li>")
    return f'<ol class="rw-steps">{"".join(items)}</ol>'
