"""Importing: every file is read and checked first, then all are stored in one transaction."""

import pickle
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, count, islice
from os import PathLike
from pathlib import PurePath
from typing import IO, TYPE_CHECKING, NamedTuple, TypeAlias

from workbench.errors import InputError
from workbench.importing import formats, grids, grouping, matching
from workbench.importing.source import MAX_FIELD_CHARACTERS, MAX_RECORDS, Reading, Source
from workbench.importing.table import Choices, Table
from workbench.records import LIST_FIELDS, TEXT_FIELDS, Record, digest
from workbench.storage import imports, links, records, settings
from workbench.storage.database import Connection, Database
from workbench.storage.imports import Import, Search
from workbench.wording import plural

if TYPE_CHECKING:
    import pandas as pd

Importable: TypeAlias = "str | PathLike[str] | Source | Upload | Record | pd.DataFrame"
OnProgress: TypeAlias = Callable[[str, float | None], None]  # what is being done, and the share of it if known
BY_HAND = "Added by hand"


@dataclass
class Staged:
    """A file that has been read. Its records wait on disk, so that a large import needs little memory."""

    entry: Import
    hashes: list[str]  # of each record's content
    spool: IO[bytes]

    def records(self) -> Iterator[Record]:
        self.spool.seek(0)
        for _ in range(self.entry.records_read):
            yield pickle.load(self.spool)  # our own temporary file


@dataclass
class Upload:
    """A file with choices and a search of its own, as the app's form gives them."""

    source: Source
    choices: Choices
    search: Search


class Preview(NamedTuple):
    format: str
    header: list[str]  # empty unless the file is a table
    mapping: dict[str, str]
    records: list[Record]
    problem: str


def preview(source: Source, choices: Choices) -> Preview:
    """The first records of a file, as they would be imported."""
    opened = formats.open_source(source, choices)
    header, mapping = (opened.header, opened.mapping) if isinstance(opened, Table) else ([], {})
    try:
        return Preview(opened.format, header, mapping, list(islice(_reading(opened).records, 5)), "")
    except InputError as error:
        return Preview(opened.format, header, mapping, [], str(error))


def _reading(opened: Table | Reading) -> Reading:
    return opened.reading() if isinstance(opened, Table) else opened


def read(item: Importable) -> Iterator[Record]:
    """A list of known records, which need not have titles if it has identifiers."""
    for _, opened in _opened(item, Choices()):
        mapping = opened.mapping if isinstance(opened, Table) else {}
        if identifier := mapping.get("doi") or mapping.get("pmid"):
            mapping.setdefault("title", identifier)
        yield from _reading(opened).records


def stage(item: Importable, choices: Choices, search: Search, progress: OnProgress) -> list[Staged]:
    if isinstance(item, Upload):
        return stage(item.source, item.choices, item.search, progress)
    batch = [_stage(name, _reading(opened), search, progress) for name, opened in _opened(item, choices)]
    if hasattr(item, "dtypes"):
        batch[0].entry.dtypes = {str(name): dtype.kind for name, dtype in item.dtypes.items()}
    return batch


def _opened(item: Importable, choices: Choices) -> Iterator[tuple[str, Table | Reading]]:
    if isinstance(item, str | PathLike):
        item = Source.from_path(item)
    if isinstance(item, Source):
        for file in formats.expand(item):
            yield file.name, formats.open_source(file, choices)
    elif isinstance(item, Record):
        yield BY_HAND, Reading("Typed", iter([item]), ["authors", "year", "journal"])
    elif not isinstance(item, Upload) and hasattr(item, "itertuples"):
        yield "DataFrame", Table("The DataFrame", "DataFrame", partial(grids.frame, item), choices)
    else:
        raise InputError(f"A {type(item).__name__} cannot be imported. Give the path of a file, or a DataFrame.")


def _stage(name: str, reading: Reading, search: Search, progress: OnProgress) -> Staged:
    entry = Import(name, reading.format, replace(search, source=search.source or PurePath(name).stem))
    spool = tempfile.TemporaryFile()  # noqa: SIM115 - closed by store()
    hashes, untitled = [], 0
    try:
        for record in reading.records:
            entry.records_read += 1
            entry.with_abstract += bool(record.abstract)
            untitled += not record.title
            _check_limits(name, entry.records_read, record)
            hashes.append(digest([[getattr(record, field) for field in (*TEXT_FIELDS, *LIST_FIELDS)], record.fields]))
            pickle.dump(record, spool)
            if entry.records_read % 500 == 0:
                progress(f"Reading {name}: {entry.records_read:,} records", None)
        if not entry.records_read:
            raise InputError(f"{name} holds no records. Check the export, and that the search had results.")
    except BaseException:
        spool.close()
        raise
    entry.columns, entry.skipped, entry.warnings = reading.columns, reading.skipped, reading.warnings
    if untitled:
        entry.warnings.append(f"Kept without a title: {plural(untitled, 'record')}.")
    if not entry.with_abstract and name != BY_HAND:
        entry.warnings.append(_no_abstracts(reading))
    return Staged(entry, hashes, spool)


def _check_limits(name: str, number: int, record: Record) -> None:
    if number > MAX_RECORDS:
        raise InputError(f"{name} holds over {MAX_RECORDS:,} records. Narrow the search, or split the file.")
    if max(map(len, (record.title, record.abstract, *record.fields.values()))) > MAX_FIELD_CHARACTERS:
        raise InputError(f"Record {number} of {name} has a field of over {MAX_FIELD_CHARACTERS:,} characters. Cut it.")


def _no_abstracts(reading: Reading) -> str:
    if {"PMID", "Citation"} <= set(reading.columns):
        return 'No record has an abstract: PubMed leaves them out of CSV. In PubMed choose Save, and format "PubMed".'
    return (
        "No record has an abstract, so reviewers can exclude none of them. Export again with abstracts: format "
        '"PubMed" in PubMed, "Abstract & keywords" in Scopus, "Full Record" in Web of Science, Embase or Ovid. '
        "If the table has them under another name, say which column (--abstract-column)."
    )


class _Plan(NamedTuple):
    """Where a batch's records will go, worked out before the project is locked."""

    revision: int
    files: list[tuple[Staged, list[tuple[str, int]]]]  # each record's fingerprint and id
    pairs: list[matching.Pair]


def store(database: Database, batch: Sequence[Staged], find_duplicates: bool, progress: OnProgress) -> list[Import]:
    try:
        with database.read() as connection:
            plan = _plan(connection, batch, find_duplicates, progress)
        with database.write() as connection:
            if settings.revision(connection) != plan.revision:
                plan = _plan(connection, batch, find_duplicates, progress)
            first_id = records.next_id(connection)
            for staged, places in plan.files:
                _store_file(connection, staged, places, first_id, progress)
            if plan.files:
                progress("Building the search index", None)
                records.index_from(connection, first_id)
                links.propose(connection, plan.pairs)
                returning = [key for _, places in plan.files for _, key in places if key < first_id]
                grouping.regroup(connection, returning)
            duplicates = {entry.id: entry.duplicates for entry in imports.listing(connection)}
    finally:
        for staged in batch:
            staged.spool.close()
    return [replace(staged.entry, duplicates=duplicates.get(staged.entry.id, 0)) for staged in batch]


def _plan(connection: Connection, batch: Sequence[Staged], find_duplicates: bool, progress: OnProgress) -> _Plan:
    copies: Counter[str] = Counter()
    ids = count(records.next_id(connection))
    files: list[tuple[Staged, list[tuple[str, int]]]] = []
    for staged in batch:
        checksum = digest(staged.hashes)
        if imports.has_file(connection, checksum) or any(staged.hashes == other.hashes for other, _ in files):
            continue
        places = []
        for content in staged.hashes:
            # Numbered, so that identical rows are all kept now, and all recognised in a later search.
            copies[content] += 1
            fingerprint = f"{content}:{copies[content]}"
            places.append((fingerprint, records.find(connection, fingerprint) or next(ids)))
        files.append((staged, places))
    present = records.kept_ids(connection)
    new = {record_id for _, places in files for _, record_id in places if record_id not in present}
    pairs = []
    if new and find_duplicates:
        arriving = (record for staged, places in files for record in _numbered(staged, places) if record.id in new)
        everything = chain(records.originals(connection, present), arriving)
        progress("Looking for duplicates", 0)
        pairs = matching.find_pairs(everything, new, partial(progress, "Looking for duplicates"))
    return _Plan(settings.revision(connection), files, pairs)


def _numbered(staged: Staged, places: list[tuple[str, int]]) -> Iterator[Record]:
    for record, (_, record_id) in zip(staged.records(), places, strict=True):
        record.id = record_id
        yield record


def _store_file(
    connection: Connection, staged: Staged, places: list[tuple[str, int]], first_id: int, progress: OnProgress
) -> None:
    entry = staged.entry
    imports.begin(connection, entry, digest(staged.hashes))
    for number, record in enumerate(_numbered(staged, places)):
        if record.id >= first_id:
            records.add(connection, record, places[number][0], entry.id)
        entry.added += imports.sight(connection, record.id, entry.id)
        if number % 1000 == 0:
            progress(f"Saving {entry.file_name}", number / entry.records_read)
    imports.finish(connection, entry)


def undo(connection: Connection, import_id: int) -> None:
    before = records.placements(connection)
    imports.undo(connection, import_id)
    after = records.placements(connection)
    grouping.regroup(connection, [record_id for record_id in after if after[record_id] != before[record_id]])
