"""The report as one HTML file, with no scripts and nothing to fetch."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path

from workbench.analysis import agreement, evidence_use, recall
from workbench.protocol import Criteria
from workbench.reporting import citations, diagram, images, methods, phrases, sentences
from workbench.reporting.facts import Facts
from workbench.reporting.flow import AT_FULL_TEXT, NOT_SCREENED, REMOVED, SCREENED, Arm
from workbench.wording import money, plural

_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")
_WIDEST_UPRIGHT = 900  # a wider diagram is printed sideways


def _tag(name: str, text: object, style: str = "") -> str:
    """The only way that text enters the page."""
    opening = f'{name} class="{style}"' if style else name
    return f"<{opening}>{escape(_CONTROLS.sub(' ', str(text)))}</{name}>"


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    body = list(rows)
    styles = ["count" if any(isinstance(row[n], int) for row in body) else "" for n in range(len(header))]

    def line(name: str, cells: Sequence[object]) -> str:
        shown = (f"{cell:,}" if isinstance(cell, int) else cell for cell in cells)
        return f"<tr>{''.join(_tag(name, cell, style) for cell, style in zip(shown, styles, strict=True))}</tr>"

    return (
        f"<table><thead>{line('th', header)}</thead><tbody>{''.join(line('td', row) for row in body)}</tbody></table>"
    )


def title(facts: Facts) -> str:
    return f"{'Draft: ' * facts.flow.draft}{facts.title}"


def _figure(facts: Facts) -> Iterator[str]:
    drawing = diagram.lay_out(facts.flow)
    caption = (
        "PRISMA 2020 flow diagram. Screened means that a person read the title and abstract in this project. "
        "Adapted from Page MJ et al., BMJ 2021;372:n71 (CC BY 4.0)."
    )
    style = ' class="wide"' * (drawing.width > _WIDEST_UPRIGHT)
    yield f"<figure{style}>{images.svg(drawing)}{_tag('figcaption', caption)}</figure>"


def _counts(facts: Facts) -> Iterator[str]:
    flow = facts.flow

    def column(arm: Arm) -> dict[str, int]:
        counts = {"Identified": arm.identified, "Duplicates removed": arm.duplicates}
        counts |= {label: arm.fates[fate] for fate, label in REMOVED.items()}
        counts |= {f"Not screened: {label.lower()}": arm.fates[fate] for fate, label in NOT_SCREENED.items()}
        counts |= {f"Screened: {label.lower()}": arm.fates[fate] for fate, label in SCREENED.items()}
        if flow.full_text_begun:
            counts["Sought for retrieval"] = arm.sought
            counts |= {f"Full text: {label.lower()}": arm.full_text[fate] for fate, label in AT_FULL_TEXT.items()}
        return counts

    arms = {"Previous searches": flow.previous, "Databases and registers": flow.databases, "Other methods": flow.other}
    arms = {name: arm for name, arm in arms.items() if arm.identified}
    columns = {name: column(arm) for name, arm in ((arms if len(arms) > 1 else {}) | {"Total": flow.total}).items()}
    yield _tag("h2", "What became of each record")
    labels = [label for label, total in columns["Total"].items() if total or label == "Identified"]
    rows = [(label, *(counts[label] for counts in columns.values())) for label in labels]
    yield _table(["Records", *columns], rows)
    if flow.full_text_begun:
        reports = plural(flow.total.full_text["include"], "report")
        yield _tag("p", f"Included: {sentences.studies(flow.total.studies)}, in {reports}.")
    if stray := flow.full_text_not_sought:
        yield _tag(
            "p", f"Not counted: full-text decisions on {plural(stray, 'record')} not included on title and abstract."
        )


def _methods(facts: Facts) -> Iterator[str]:
    yield _tag("h2", "Methods")
    yield _tag("p", "Text to paste. Fill in or delete each marked blank.", "note")
    for paragraph in filter(None, methods.paragraphs(facts)):
        marked = (_tag("mark" if isinstance(entry, sentences.Blank) else "span", entry) for entry in paragraph)
        yield f"<p>{' '.join(marked)}</p>"


def _reasons(facts: Facts) -> Iterator[str]:
    total = facts.flow.total
    yield _tag("h2", "Reasons for exclusion")
    if total.reasons:
        yield _table(["Given by people, on title and abstract", "Records"], total.reasons.most_common())
    else:
        yield _tag("p", "No record was excluded by a person who read its title and abstract.")
    if by_automation := total.fates["automation_excluded"]:
        board = facts.board
        undecided = {key: state for key, state in board.states.items() if key not in board.decided}
        failed = evidence_use.measure(board._replace(states=undecided)).excludes
        criteria = board.panel.protocol.criteria.numbered()
        if rows := [(entry.reason, failed[entry.key]) for entry in criteria if failed[entry.key]]:
            yield _table(["Given by automation, with a verified quote", "Records"], rows)
            yield _tag("p", f"Of {by_automation:,} excluded. A record may fail several criteria, or none.", "note")
        else:
            yield _tag("p", f"Automation excluded {plural(by_automation, 'record')}, with no verified reason.")
    if total.full_text_reasons:
        yield _table(["Given by people, on full text", "Reports"], total.full_text_reasons.most_common())
        yield _tag("p", "Each report is counted under its primary reason. Appendix D lists them.", "note")


def _agreement(facts: Facts) -> Iterator[str]:
    def row(pair: agreement.Agreement, suffix: str = "") -> tuple[object, ...]:
        found, kappa = pair.summary(), agreement.kappa(pair.verdicts, agreement.ORDERED_VERDICTS)
        shown = phrases.kappa(*kappa) if kappa else "Cannot be computed"
        return pair.first + suffix, pair.second + suffix, found["records"], found["same_verdict"], shown

    yield _tag("h2", "Agreement")
    rows = [*(row(pair, " (model)") for pair in facts.reviewer_agreement), *map(row, facts.people_agreement)]
    later = list(map(row, facts.full_text_agreement))
    if not (rows or later):
        yield _tag("p", "Not measured: no record was rated twice.")
        return
    for heading, noun, pairs in (("On title and abstract", "Records", rows), ("On full text", "Reports", later)):
        if pairs:
            yield _tag("h3", heading) if later else ""
            yield _table(["First", "Second", noun, "Same verdict", "Cohen's kappa (95% interval)"], pairs)
    note = (
        "On include, unsure or exclude, before any check on quotes. Imported decisions count; bulk decisions and "
        "rulings do not. Agreement is not accuracy, and a person who saw a model's verdict was not independent of it."
    )
    if any(seat.reviewer.kind == "evidence" for seat in facts.full_text.panel.seats):
        note += " An evidence reviewer's advice is taken after its gates: pass as include, fail as exclude."
    yield _tag("p", note, "note")


def _recall(facts: Facts) -> Iterator[str]:
    yield _tag("h2", "Stopping and audit")
    for entry in facts.recall:
        if len(facts.recall) > 1:
            yield _tag("h3", f"Search round {entry.search_round}")
        yield _tag("p", entry.stopping.statement)
        for audit in entry.audits:
            yield _tag("p", audit.statement)
            if audit.rescued:
                rescued = ((f"Record {key}", criterion or "Not recorded") for key, criterion in audit.rescued)
                yield _table(["Found by the audit", "Criterion that had lost it"], rescued)
        if not entry.audits:
            yield _tag("p", "No audit was done, so there is no bound on how many eligible records were missed.")
    if any(entry.audits for entry in facts.recall):
        yield _tag("p", recall.SCOPE, "note")
    if not facts.recall:
        yield _tag("p", "No stopping test and no audit were done.")


def _cost(facts: Facts) -> Iterator[str]:
    yield _tag("h2", "Cost")
    if not facts.spending:
        yield _tag("p", "No language model was called from this project.")
        return
    # A call that was never answered may still have been charged.
    costs = [(entry.cost_usd, entry.unpriced_calls + entry.unanswered_calls) for entry in facts.spending]
    rows = [
        (entry.reviewer, entry.calls, entry.input_tokens, entry.output_tokens, money(*cost))
        for entry, cost in zip(facts.spending, costs, strict=True)
    ]
    yield _table(["Reviewer", "Calls", "Input tokens", "Output tokens", "Cost (USD)"], rows)
    total = money(sum(known for known, _ in costs), sum(unknown for _, unknown in costs))
    yield _tag("p", f"Total: {total}. This covers every call, with trials, retries and earlier versions.")


def _searches(facts: Facts) -> Iterator[str]:
    yield _tag("h2", "Appendix A. Searches", "appendix")
    missing = "Not recorded"
    named = [(entry.search.source or entry.file_name, entry.search, entry) for entry in facts.imports]
    rows = [
        (name, search.kind, search.platform or missing, search.date or missing, search.round, entry.records_read)
        for name, search, entry in named
    ]
    yield _table(["Source", "Kind", "Platform", "Date", "Round", "Records"], rows)
    for name, search, entry in named:
        if search.strategy or search.kind != "other" or entry.skipped:
            yield _tag("h3", f"{name}, round {search.round}")
            yield _tag("pre", search.strategy) if search.strategy else _tag("p", "The strategy was not recorded.")
        if entry.skipped:
            yield _tag("p", f"Skipped on import, and not counted: {plural(len(entry.skipped), 'part')} of the file.")


def _criteria(facts: Facts) -> Iterator[str]:
    def listed(heading: str, criteria: Criteria) -> str:
        return _tag("h3", heading) + _table(["Criterion", "Wording"], ((c.label, c.text) for c in criteria.numbered()))

    yield _tag("h2", "Appendix B. Criteria")
    protocol = facts.board.panel.protocol
    for day, criteria in facts.criteria[::-1]:
        yield listed(f"{'Current' if criteria == protocol.criteria else 'Earlier'} wording, of {day}", criteria)
    if not facts.criteria:
        yield _tag("p", "No criteria were recorded.")
    if protocol.full_text_criteria or facts.full_text_criteria[1:]:
        current = protocol.criteria_for("full_text")
        for day, criteria in facts.full_text_criteria[::-1]:
            yield listed(
                f"For full text: {'current' if criteria == current else 'earlier'} wording, of {day}", criteria
            )
    elif facts.criteria and facts.flow.full_text_begun:
        yield _tag("p", "Full texts were assessed against the current wording.")


def _prompts(facts: Facts) -> Iterator[str]:
    yield _tag("h2", "Appendix C. Reviewers and prompts")
    if not facts.versions:
        yield _tag("p", "No automated reviewer was run.")
    current = facts.current_versions
    printed: dict[str, str] = {}
    for key, (spec, use) in sorted(facts.versions.items(), key=lambda item: item[0] not in current):
        name = f"{spec['reviewer']['name']}, version {key}"
        yield _tag("h3", name if key in current else f"{name} (earlier; not counted)")
        served = f" Named by the provider as {', '.join(use.served_models)}." if use.served_models else ""
        yield _tag("p", f"{plural(use.reviews, 'review')} {sentences.dates(use.first, use.last)}.{served}")
        yield _tag("pre", json.dumps(spec["reviewer"], ensure_ascii=False))
        for part, heading in (("calendar", "Calendar for date windows"), ("stand_ins", "Steps done by other models")):
            if part in spec:
                yield _tag("h4", heading) + _tag("pre", json.dumps(spec[part], ensure_ascii=False))
        if "questions" in spec:
            yield _tag("h4", "Questions") + _tag("pre", json.dumps(spec["questions"], indent=2, ensure_ascii=False))
        for role, text in spec.get("prompts", {}).items():
            if text in printed:
                yield _tag("p", f"{role.capitalize()} prompt: as for {printed[text]}.")
            else:
                printed[text] = name
                yield _tag("h4", f"{role.capitalize()} prompt") + _tag("pre", text)
    if printed:
        yield _tag("p", "A name after $ is filled in for each request, as $record is with the record's text.", "note")


def _excluded(facts: Facts) -> Iterator[str]:
    if not facts.flow.full_text_begun:
        return
    yield _tag("h2", "Appendix D. Reports excluded at full text")
    rows = [(str(record.id), citations.citation(record), cells["reason"]) for record, cells in facts.excluded]
    yield _table(["Record", "Citation", "Primary reason"], rows) if rows else _tag("p", "No report was excluded.")


def render(facts: Facts) -> str:
    written = f"Screening report, written {facts.written_at[:16].replace('T', ' ')} UTC by {facts.software}."
    sections = (_figure, _counts, _methods, _reasons, _agreement, _recall, _cost, _searches, _criteria, _prompts)
    parts = [
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">""",
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        _tag("title", title(facts)),
        f"<style>\n{Path(__file__).with_name('report.css').read_text(encoding='utf-8')}</style></head><body><main>",
        _tag("h1", title(facts)),
        _tag("p", written, "note"),
        *(part for section in (*sections, _excluded) for part in section(facts)),
        "</main></body></html>\n",
    ]
    return "\n".join(parts)
