"""Bringing in known includes and earlier decisions, marked as imported."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from workbench import deciding
from workbench.analysis import people
from workbench.errors import InputError
from workbench.records import Record, bare_doi
from workbench.reviewing import columns
from workbench.storage import decisions, imports, records
from workbench.storage.database import Connection


class Brought(NamedTuple):
    decisions: int
    not_found: list[str]  # titles with no single match: a known include here was missed by the search


def bring_in(connection: Connection, listed: Sequence[Record] | None, column: str | None, by: str) -> Brought:
    kept = records.kept_ids(connection)
    missing: list[str] = []
    if listed is None:
        if column not in imports.columns(connection):
            known = ", ".join(imports.columns(connection)[:30]) or "there are none"
            raise InputError(
                f"Name a file of known includes, or a column of the records that holds verdicts ({known})."
            )
        chosen = columns.verdicts(column, {r.id: r.value(column) for r in records.originals(connection, kept)})
    else:
        chosen, missing = _match(connection, kept, listed, column)
    by_group: dict[int, set[str]] = defaultdict(set)
    for record_id, verdict in chosen.items():
        by_group[kept[record_id]].add(verdict)
    history, person = decisions.by_group(connection, by_group), deciding.person(by)
    choices = []
    for kept_id, verdicts in by_group.items():
        verdict = verdicts.pop() if len(verdicts) == 1 else "unsure"  # its duplicates were labelled both ways
        own = [entry for entry in people.combine(history[kept_id], "abstract").standing if entry.person == person]
        # Never over a decision that the person made here.
        if all(entry.origin == "import" and entry.verdict != verdict for entry in own):
            choices.append((kept_id, verdict))
    note = f"Imported from the column {column}" if column else "Imported as a known include"
    deciding.record(connection, choices, by=by, note=note, origin="import", saw_models=False)
    return Brought(len(choices), missing)


def _keys(record: Record) -> list[str]:
    named = {"doi": bare_doi(record.doi), "pmid": record.pmid, "title": re.sub(r"[\W_]", "", record.title.casefold())}
    return [f"{name}:{value}" for name, value in named.items() if value]


def _match(
    connection: Connection, kept: dict[int, int], listed: Sequence[Record], column: str | None
) -> tuple[dict[int, str], list[str]]:
    if column and not any(record.value(column) for record in listed):
        raise InputError(f'The file has no verdicts in a column "{column}". Check the column\'s name.')
    cells = {number: record.value(column) if column else "include" for number, record in enumerate(listed, 1)}
    index = defaultdict(set)
    for record in records.originals(connection, kept):
        for key in _keys(record):
            index[key].add(kept[record.id])
    chosen: dict[int, str] = {}
    missing = []
    for number, verdict in columns.verdicts(column or "", cells).items():
        record = listed[number - 1]
        # Every key that finds something must agree: chapters share DOIs, and editorials share titles.
        hits = [index[key] for key in _keys(record) if key in index]
        found = set.intersection(*hits) if hits else set()
        if len(found) == 1:
            record_id = found.pop()
            chosen[record_id] = verdict if chosen.get(record_id, verdict) == verdict else "unsure"
        else:
            missing.append(record.title or record.doi)
    return chosen, missing
