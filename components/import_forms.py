"""What a person is asked when records come in, for the app and the notebook."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from workbench.components import forms, import_tables, markup
from workbench.components.forms import Field, Values
from workbench.errors import InputError
from workbench.importing import importer
from workbench.importing.earlier import Brought
from workbench.importing.source import Source
from workbench.importing.table import Choices, SheetNeeded
from workbench.storage.imports import Import, Search
from workbench.wording import plural

_KINDS = {"database": "A database", "register": "A trial register", "other": "Another method"}
SEARCH_FIELDS = (
    Field("source", "Source", example="MEDLINE"),
    Field("platform", "Platform", example="Ovid"),
    Field("kind", "Kind", "choice", options=_KINDS),
    Field("date", "Date of the search", example="2026-03-31"),
    Field("round", "Search round (2 for the first update)", "whole"),
    Field("strategy", "Search strategy", "lines"),
)
RECORD_FIELDS = (
    Field("title", "Title"),
    Field("abstract", "Abstract", "lines"),
    Field("authors", "Authors, separated by ;"),
    Field("year", "Year"),
    Field("journal", "Journal"),
    Field("doi", "DOI"),
)
ABOUT_THE_SEARCH = "About this search (optional, for the journal)"
SOME_UNREADY = "Correct or remove the files with a problem. Then all are imported together."
BY_HAND = "For a record found another way, such as in a reference list."
EARLIER = "Bring in decisions made elsewhere, or studies that you know belong. They are marked as imported."
LINKED = "Only the first record of each group is screened. The others show its verdict."


def search_of(values: Values) -> Search:
    given = {key: value.strip() if isinstance(value, str) else value for key, value in values.items()}
    typed = forms.given(SEARCH_FIELDS, given)
    if not isinstance(typed.get("round", 1), int):
        raise InputError("The search round must be a whole number, such as 1.")
    return Search(**typed)


def new_search(entries: Sequence[Import]) -> Search:
    return Search(round=max((entry.search.round for entry in entries), default=1))


class Look(NamedTuple):
    """A file as it would be read, with what there is to choose from."""

    sheets: Sequence[str]
    header: Sequence[str]
    choices: Choices
    html: str
    ready: bool


def look(source: Source, sheet: str | None = None, title: str | None = None, abstract: str | None = None) -> Look:
    """What is not given is guessed. An `abstract` of "" says that there is none."""
    sheets: Sequence[str] = ()
    try:
        try:
            seen, sheet = importer.preview(source, Choices()), None
        except SheetNeeded as needed:
            sheets, sheet = needed.sheets, sheet or needed.sheets[0]
            seen = importer.preview(source, Choices(sheet=sheet))
        choices = Choices(sheet=sheet)
        if seen.header:
            title = title or seen.mapping.get("title")
            choices = Choices(title, seen.mapping.get("abstract", "") if abstract is None else abstract, sheet)
            if title is None:
                advice = markup.notice("We could not tell which column holds the titles. Choose it above.", "warning")
                return Look(sheets, seen.header, choices, advice, False)
            seen = importer.preview(source, choices)
    except InputError as error:
        return Look(sheets, (), Choices(sheet=sheet), markup.notice(str(error), "error"), False)
    if seen.problem:
        return Look(sheets, seen.header, choices, markup.notice(seen.problem, "error"), False)
    caption = markup.paragraph(f"Read as {seen.format}. The first records:", "rw-quiet")
    return Look(sheets, seen.header, choices, caption + import_tables.preview(seen.records), True)


def undone(entry: Import) -> str:
    return f"{entry.file_name} is undone. Import it again to get back its reviews and decisions."


def added(entry: Import) -> str:
    return "The record is added." if entry.added > entry.duplicates else "The project has it already."


def same_report(reason: str, pairs: int) -> str:
    return markup.paragraph(f"Are these the same report? {reason}. {plural(pairs, 'pair')} left.")


def brought_in(brought: Brought) -> str:
    said = markup.notice(f"Brought in {plural(brought.decisions, 'decision')}.", "success")
    if not brought.not_found:
        return said
    warning = "These match no single record. If they belong, your search may have missed them."
    rows: list[list[Any]] = [[title] for title in brought.not_found[:200]]
    return said + markup.notice(warning, "warning") + markup.table(("Not found",), rows)
