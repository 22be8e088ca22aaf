"""Extracted values and their corrections as HTML, for the app and the notebook."""

from collections.abc import Sequence

from workbench.analysis import field_values
from workbench.analysis.extraction import Extracted, Value
from workbench.components import agent_answer, answer_words, markup
from workbench.project import Project
from workbench.protocol import DataField, Reviewer
from workbench.reporting import phrases

PAGE = 10
ONLY_UNVERIFIED = "Only records with a quote that was not found"
NOT_STATED = "The record does not state it"
_WITHOUT_ANSWER = {"failed": "The model failed.", "pending": "Not read yet.", "not asked": "Not sent to the model."}


def nothing(unverified: bool) -> str:
    return "No unverified value is left." if unverified else "No record has been sent to this reviewer yet."


def _value(found: Value) -> str:
    where = agent_answer.place(found.document, found.page)
    return answer_words.extracted(found) + (markup.paragraph(where, "rw-quiet") if where else "")


def render(project: Project, reviewer: Reviewer, rows: Sequence[Extracted]) -> str:
    cells = [
        [
            str(row.record_id),
            markup.text(markup.shorten(record.title, 120) or "(no title)")
            + markup.paragraph(_WITHOUT_ANSWER.get(row.state, ""), "rw-quiet"),
            *map(_value, row.values.values()),
        ]
        for row, record in zip(rows, project.records(row.record_id for row in rows), strict=True)
    ]
    table = markup.raw_table(("Record", "Title", *(answer_words.name(reviewer, key) for key in reviewer.fields)), cells)
    source = "the document" if reviewer.full_text else "the record"
    note = f"✓ means that the quote is in {source}. Whether it supports the value is for you to judge."
    return f'<div class="rw-wide" tabindex="0">{table}</div>' + markup.paragraph(note * reviewer.quotes, "rw-quiet")


def choices(field: DataField) -> list[str]:
    """What a person can pick from, or nothing where they type."""
    return ["yes", "no"] if field.type == "yes_no" else list(field.options)


def guidance(project: Project, reviewer: Reviewer, row: Extracted, field: str) -> str:
    """What a person needs in front of them to correct one value."""
    [record] = project.records([row.record_id])
    asked = reviewer.fields[field]
    text = "".join(markup.paragraph(record.value(column)) for column in reviewer.shown_columns if record.value(column))
    now = _value(row.values[field]) or "<i>no value</i>"
    hint = markup.paragraph(f"{asked.description}\nGive {field_values.wanted(asked)}.".strip(), "rw-quiet")
    return f'<div class="rw-card"><div>{text}</div><div><div>Now: {now}</div>{hint}</div></div>'


def history(project: Project, record_id: int, reviewer: str) -> str:
    rows = [
        (
            *(entry.created_at[:16].replace("T", " "), entry.person, entry.field),
            "Went back to the model's value" if entry.withdraws else f"Set to: {phrases.value(entry.value)}",
            entry.note,
        )
        for entry in project.corrections(record_id)
        if entry.reviewer == reviewer
    ]
    if not rows:
        return markup.paragraph("Nobody has corrected this record.", "rw-quiet")
    return "<p><b>History</b></p>" + markup.table(("When (UTC)", "Who", "Field", "Change", "Note"), rows)
