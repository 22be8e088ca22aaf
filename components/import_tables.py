"""Imports and duplicates as HTML, for the app and the notebook."""

from collections.abc import Sequence

from workbench.components import markup
from workbench.records import Record
from workbench.storage.imports import Import
from workbench.wording import plural

ACCEPTED = "RIS, PubMed, EndNote XML, Web of Science, BibTeX, CSV, Excel or JSON Lines files, or a ZIP of them"
_COMPARED = ("title", "authors", "year", "journal", "volume", "issue", "pages", "doi", "abstract")


def totals(counts: tuple[int, int, int]) -> str:
    total, linked, no_abstract = counts
    return markup.facts(
        {"Records": total, "Duplicates": linked, "To screen": total - linked, "Without an abstract": no_abstract}
    )


def outcome(entry: Import) -> str:
    if not entry.id:
        return f"{entry.file_name} was imported before. Nothing was added."
    return f"{entry.file_name}: {plural(entry.added, 'record')} added."


def preview(records: Sequence[Record]) -> str:
    rows = [(markup.shorten(r.title, 160), markup.shorten(r.abstract, 200) or "(none)", r.year) for r in records[:3]]
    return markup.table(("Title", "Abstract", "Year"), rows)


def listing(entries: Sequence[Import]) -> str:
    header = ("Source", "File", "Search round", "Read", "With abstract", "Here already", "Duplicates", "Skipped")
    rows = [
        (
            *(entry.search.source, f"{entry.file_name} ({entry.format})", entry.search.round, entry.records_read),
            *(entry.with_abstract, entry.records_read - entry.added, entry.duplicates, len(entry.skipped)),
        )
        for entry in entries
    ]
    parts = [markup.table(header, rows)]
    for entry in entries:
        parts += ["<br>" + markup.notice(f"{entry.file_name}: {warning}", "warning") for warning in entry.warnings]
        if entry.skipped:
            parts.append(
                markup.details(f"Skipped in {entry.file_name}", markup.table(("Line", "Why"), entry.skipped[:500]))
            )
    return "".join(parts)


def side_by_side(compared: Sequence[tuple[Record, str]]) -> str:
    rows = []
    for name in _COMPARED:
        values = [getattr(record, name) for record, _ in compared]
        texts = ["; ".join(value) if isinstance(value, list) else value for value in values]
        differs = len({text.casefold().strip(". ") for text in texts if text}) > 1
        label = "DOI" if name == "doi" else name.capitalize()
        if any(texts):
            cells = [markup.text(markup.shorten(text, 420)) for text in texts]
            rows.append([f"<b>{label}</b>&nbsp;(differs)" if differs else label, *cells])
    return markup.raw_table(("Field", *(f"Record {record.id}, from {source}" for record, source in compared)), rows)
