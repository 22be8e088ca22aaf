"""Any kind of answer in plain words."""

from collections.abc import Mapping, Sequence
from typing import Any

from workbench.analysis import extraction
from workbench.components import markup
from workbench.protocol import Criterion, Reviewer, outputs
from workbench.reporting import phrases
from workbench.reporting.output_types import is_probability

_LONGEST = 120


def name(reviewer: Reviewer, key: str) -> str:
    if question := reviewer.questions.get(key):
        return question.text
    if key == "include_probability":
        return "Probability of inclusion"
    asked, _, part = key.rpartition("_")
    if asked in reviewer.questions:
        return f"… its {part}"
    spaced = key.replace("_", " ")
    return spaced[:1].upper() + spaced[1:]


def chance(probability: float) -> str:
    """Never rounded to a certainty that the model did not give."""
    shown = f"{probability:.0%}"
    return {"0%": "under 1%", "100%": "over 99%"}.get(shown, shown) if 0 < probability < 1 else shown


def words(reviewer: Reviewer, key: str, value: Any) -> str:
    if value is None:
        return "not stated" if key in reviewer.fields else "no answer"
    if reviewer.api == "decision" and (question := reviewer.questions.get(key)) and question.type == "scale":
        levels = list(question.options)  # the value is the expected level, counted from 0
        return f"about {levels[round(value)]} ({value:.2f}, from 0 to {len(levels) - 1})"
    if is_probability(reviewer, key):
        return chance(value) + (" likely to be yes" if key in reviewer.questions else "")
    if reviewer.api == "decision" and key.endswith("probabilities") and isinstance(value, dict):
        return ", ".join(f"{level}: {chance(share)}" for level, share in value.items())
    if (reviewer.kind, key) == ("scoring", "certainty"):
        return f"{value} of 100"
    return phrases.value(value)


def extracted(found: extraction.Value, quoted: bool = True) -> str:
    """A value with what vouches for it."""
    if found.check is None:
        return ""
    shown = "" if found.value is None else f'<b class="rw-text">{markup.text(phrases.value(found.value))}</b>'
    if found.unverified:
        said = markup.paragraph(found.check.partition(": ")[2], "rw-quiet")
        return f'{shown} <span class="rw-badge rw-unsure">? quote not found</span>{said}'
    shown = shown or "<i>not stated</i>"
    if found.check.startswith("corrected"):
        shown += markup.paragraph(f"✎ {found.check}", "rw-quiet")
    elif found.check == "not checked":
        shown += markup.paragraph("not checked against a quote", "rw-quiet")
    return shown + (markup.paragraph(f"✓ “{found.quote}”", "rw-quiet") if found.quote and quoted else "")


def full(reviewer: Reviewer, criteria: Sequence[Criterion], said: Mapping[str, Any]) -> str:
    """Every output but the reasoning, as a list of names and values."""
    if reviewer.kind == "text":
        return markup.paragraph(said.get("text") or "")
    if reviewer.kind == "abstraction":
        lines = [(key, extracted(found)) for key, found in extraction.values(reviewer, dict(said)).items()]
    elif reviewer.kind == "judge":
        lines = [
            (
                key,
                f"<b>{markup.text(words(reviewer, key, said.get(key)))}</b>"
                + markup.paragraph(said.get(f"{key}_rationale") or "", "rw-quiet"),
            )
            for key in reviewer.rubric
        ]
    else:
        main = outputs.comparable(reviewer, criteria)
        lines = [
            (key, markup.paragraph(words(reviewer, key, said.get(key))))
            for key in outputs.keys(reviewer, criteria)
            if key in main or (key not in ("reasoning", "verdict", "gate") and said.get(key))
        ]
    pairs = "".join(f"<dt>{markup.text(name(reviewer, key))}</dt><dd>{html}</dd>" for key, html in lines if html)
    return f'<dl class="rw-answer">{pairs}</dl>'


def brief(reviewer: Reviewer, said: Mapping[str, Any]) -> str:
    """Short enough for a table's cell."""
    if reviewer.kind == "text":
        return markup.text(markup.shorten(said.get("text") or "", _LONGEST))
    keys = outputs.comparable(reviewer, ())
    if reviewer.kind in ("scoring", "classifier"):
        return markup.text(markup.shorten(words(reviewer, keys[0], said.get(keys[0])), _LONGEST))
    shown = {key: words(reviewer, key, said[key]) for key in keys if key in said}
    for key, found in extraction.values(reviewer, dict(said)).items():
        if found.unverified:
            shown[key] = "unverified" if found.value is None else f"{shown[key]} (unverified)"
    lines = [
        markup.shorten(name(reviewer, key), 40)
        + (" " if key in reviewer.questions else ": ")
        + markup.shorten(text, 60)
        for key, text in shown.items()
    ]
    return "<br>".join(map(markup.text, lines if len(lines) < 6 else [*lines[:4], f"and {len(lines) - 4} more"]))
