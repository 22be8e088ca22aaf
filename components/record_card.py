"""One record with its evidence highlighted, beside what each reviewer and person said."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any
from urllib.parse import quote

from workbench.analysis import extraction
from workbench.analysis.dossier import Dossier
from workbench.analysis.panel import Vote
from workbench.components import answer_words, markup, record_table
from workbench.models.exchange import CAUSES
from workbench.protocol import Criterion
from workbench.records import SHOWN_FIELDS, Record, bare_doi
from workbench.reviewing.evidence import GATES, Finding, findings

Span = tuple[int, int, str, str]  # start, end, style, and the criterion's tag


def _tag(key: str) -> str:
    return key[0].upper() + key.rpartition("_")[2]


def highlight(text: str, quotes: Sequence[Span], keywords: Sequence[str] = ()) -> str:
    """The text exactly as written, with marks placed by offset. Marks may overlap."""
    spans = list(quotes)
    for word in keywords:
        if stem := word.rstrip("*"):
            pattern = rf"(?<!\w){re.escape(stem)}" + (r"\w*" if word.endswith("*") else r"(?!\w)")
            spans += [(*found.span(), "keyword", "") for found in re.finditer(pattern, text, re.I)]
    edges = sorted({0, len(text), *(edge for span in spans for edge in span[:2])})
    pieces = []
    for start, end in pairwise(edges):
        over = [span for span in spans if span[0] <= start and end <= span[1]]
        styles = {span[2] for span in over}
        piece = markup.text(text[start:end])
        if "keyword" in styles:
            piece = f'<b class="rw-keyword">{piece}</b>'
        if styles - {"keyword"}:
            # The tag is drawn by CSS, so that it is no part of the record's text.
            tags = " ".join(sorted({span[3] for span in over if span[1] == end and span[3]}))
            tags = markup.text(tags)
            piece = f'<mark class="rw-{"fails" if "fails" in styles else "supports"}" data-tags="{tags}">{piece}</mark>'
        pieces.append(piece)
    return "".join(pieces)


def _findings(vote: Vote) -> dict[str, Finding]:
    packed = vote.review.evidence if vote.review and vote.seat.reviewer.kind == "screening" else None
    return {finding.key: finding for finding in findings(packed or "")}


def _said(dossier: Dossier, vote: Vote, body: dict[str, Any]) -> dict[str, Any]:
    gates = dossier.panel.protocol.gates
    return extraction.outputs(vote.seat.reviewer, body if vote.review else None, gates, body.get("_corrections"))


def _quotes(dossier: Dossier, field: str) -> list[Span]:
    extracted = [
        (start, end, "supports", key)
        for vote, body in dossier.answers
        if vote.seat.reviewer.kind == "abstraction"
        for key, value in extraction.values(vote.seat.reviewer, _said(dossier, vote, body)).items()
        if value.quote and not value.unverified
        for name, start, end in body.get("checks", {}).get(key, {}).get("spans", ())
        if name == field
    ]
    return extracted + [
        (start, end, "fails" if finding.fails else "supports", ("✕" if finding.fails else "") + _tag(key))
        for vote, body in dossier.answers
        for key, finding in _findings(vote).items()
        if finding.verified(dossier.panel.protocol.gates) and finding.status != "unclear"
        for name, start, end in body["checks"][key]["spans"]
        if name == field
    ]


def _marked(dossier: Dossier, keywords: Sequence[str], field: str) -> str:
    text = getattr(dossier.record, field) if field in SHOWN_FIELDS else dossier.record.value(field)
    return highlight(text, _quotes(dossier, field), keywords)


def doi_link(record: Record) -> str:
    doi = bare_doi(record.doi)
    return doi and f'<a href="https://doi.org/{quote(doi)}" target="_blank" rel="noreferrer">{markup.text(doi)}</a>'


def heading(dossier: Dossier, keywords: Sequence[str]) -> str:
    record, marked = dossier.record, partial(_marked, dossier, keywords)
    authors = "; ".join(record.authors[:3]) + (" et al." if len(record.authors) > 3 else "")
    facts = [f"Record {record.id}", markup.text(authors), markup.text(record.journal)]
    facts += [*map(marked, ("year", "language", "publication_type")), doi_link(record)]
    return (
        f'<h3 class="rw-title rw-text">{marked("title") or "(no title)"}</h3>'
        f'<p class="rw-quiet">{" · ".join(filter(None, facts))}</p>'
    )


def abstract(dossier: Dossier, keywords: Sequence[str]) -> str:
    marked = partial(_marked, dossier, keywords)
    # Another column is shown only where a reviewer quotes it.
    inputs = dict.fromkeys(column for vote, _ in dossier.answers for column in vote.seat.reviewer.shown_columns)
    quoted = [column for column in inputs if column not in SHOWN_FIELDS and _quotes(dossier, column)]
    flag = "This text seems to give orders to the reviewer. Judge it by the criteria alone."
    return (
        (markup.notice(flag, "warning") if dossier.state.member.flagged else "")
        + f'<p class="rw-text rw-abstract">{marked("abstract") or "<i>This record has no abstract.</i>"}</p>'
        + "".join(f'<p class="rw-text"><b>{markup.text(column)}</b>: {marked(column)}</p>' for column in quoted)
    )


def reason_button(number: int, criterion: Criterion, label: str) -> str:
    key = f' data-key="{number}"' if number < 10 else ""
    hint = f'title="Exclude for this reason" aria-label="Exclude for reason {number}"'
    button = f'<button data-action="reason" data-value="{criterion.key}"{key} {hint}>{number}</button>'
    return f'<div class="rw-reason">{button}<span>{label}</span></div>'


def cell(dossier: Dossier, vote: Vote, body: dict[str, Any], criterion: Criterion) -> str:
    if (probability := body.get(f"{criterion.key}_probability")) is not None:
        return f'{answer_words.chance(probability)} <span class="rw-quiet">likely met</span>'
    if vote.seat.reviewer.api == "decision" and criterion.key in (body.get("refused") or ()):
        return "declined"
    finding = _findings(vote).get(criterion.key)
    if not finding:
        return ""
    if finding.status == "unclear":
        return "?&nbsp;unclear"
    label = f"{'✕' if finding.fails else '✓'}&nbsp;{finding.status.replace('_', '&nbsp;')}"
    if finding.verified(dossier.panel.protocol.gates):
        source = markup.text(body["checks"][criterion.key]["source"])
        return f'<span class="rw-badge rw-{"exclude" if finding.fails else "include"}" title="{source}">{label}</span>'
    if finding.similarity is not None:
        return f'{label}<br><span class="rw-quiet">quote not found</span>'
    return label + ('<br><span class="rw-quiet">no quote</span>' if finding.fails else "")


def _grid(dossier: Dossier, reason_keys: bool) -> str:
    answers = [(vote, body) for vote, body in dossier.answers if record_table.screens(vote.seat)]
    rows = []
    for number, criterion in enumerate(dossier.panel.protocol.criteria_for(dossier.panel.stage).numbered(), 1):
        label = f"<b>{_tag(criterion.key)}</b> {markup.text(criterion.text)}"
        if reason_keys:
            label = reason_button(number, criterion, label)
        rows.append([label, *(cell(dossier, vote, body, criterion) for vote, body in answers)])
    chances = [body.get("include_probability") for _, body in answers]
    if any(chance is not None for chance in chances):
        rows.append(["Probability of inclusion", *("" if p is None else answer_words.chance(p) for p in chances)])
    if answers:
        verdicts = (
            f"{record_table.score(vote)}&nbsp;{markup.badge(vote.verdict) if vote.verdict else ''}"
            + ('<br><span class="rw-quiet">gated</span>' if vote.gate else "")
            for vote, _ in answers
        )
        rows.append(["<b>Score and verdict</b>", *verdicts])
    header = ("Criteria (I: must be met, E: excludes)", *(dossier.panel.label(vote.seat) for vote, _ in answers))
    return markup.raw_table(header, rows) if rows else ""


def other_answers(dossier: Dossier) -> str:
    """What the reviewers that do not screen said."""
    parts = []
    for vote, body in dossier.answers:
        if not record_table.screens(vote.seat):
            said = _said(dossier, vote, body)
            state = markup.badge(vote.verdict) if vote.verdict else "" if vote.review else f"({vote.state})"
            parts.append(f"<p><b>{markup.text(dossier.panel.label(vote.seat))}</b> {state}</p>")
            parts.append(answer_words.full(vote.seat.reviewer, (), said) if said else "")
    return f'<div class="rw-others">{"".join(parts)}</div>' if parts else ""


def reasoning(dossier: Dossier) -> str:
    lines = []
    for vote, body in dossier.answers:
        said = "" if vote.seat.reviewer.kind == "custom" else str(body.get("reasoning") or "")
        if vote.failure:
            said = f"{CAUSES[vote.failure.cause][0]}. {vote.failure.message}"
        if vote.gate:
            said += f" [Set to unsure. {GATES[vote.gate]}.]"
        if said:
            lines.append(
                f'<p class="rw-text"><b>{markup.text(dossier.panel.label(vote.seat))}</b>: {markup.text(said)}</p>'
            )
    return markup.details("Reasoning (W)", "".join(lines), name="reasoning") if lines else ""


def history(dossier: Dossier) -> str:
    events = []
    for decision in dossier.history:
        what = "undid a decision" if decision.undoes else decision.verdict or "withdrew their decision"
        context = [decision.origin] if decision.origin != "queue" else []
        context += ["full text"] if decision.stage == "full_text" else []
        context += [f"the panel said {decision.panel_verdict}"] if dossier.answers and not decision.undoes else []
        what += f" ({'; '.join(context)})" if context else ""
        events.append(
            (decision.created_at, decision.person, ". ".join(filter(None, (what, decision.reason, decision.note))))
        )
    for entry in dossier.annotations:
        tags = "" if entry.tags is None else f"tags: {', '.join(entry.tags) or 'none'}"
        events.append((entry.created_at, entry.person, ". ".join(filter(None, (entry.note, tags)))))
    rows = [(when[:16].replace("T", " "), *rest) for when, *rest in sorted(events, key=lambda event: event[0])]
    return (
        markup.details("History (H)", markup.table(("When (UTC)", "Who", "What"), rows), name="history") if rows else ""
    )


def render(dossier: Dossier, keywords: Sequence[str] = (), reason_keys: bool = False) -> str:
    state = dossier.state
    if dossier.hidden:
        standing = "Blind: what others said stays hidden until you decide."
    else:
        people = "; ".join(f"{decision.person}: {decision.verdict}" for decision in state.people.standing)
        by = f" ({people})" if people else " (the panel)" if state.decided_by else ""
        standing = f"Verdict now: {markup.badge(state.verdict)}{markup.text(by)}"
    side = f"<p>{standing}</p>{_grid(dossier, reason_keys)}{other_answers(dossier)}"
    side += reasoning(dossier) + history(dossier)
    text = heading(dossier, keywords) + abstract(dossier, keywords)
    return f'<div class="rw-card" data-record="{state.id}"><div>{text}</div><div>{side}</div></div>'
