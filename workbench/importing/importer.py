"""Importing: every file is read and checked first, then all are stored in one transaction."""

import pickle
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import PurePath
from typing import IO, TYPE_CHECKING, NamedTuple, TypeAlias

from workbench.errors import InputError
from workbench.importing import formats, grids
from workbench.importing.source import MAX_FIELD_CHARACTERS, MAX_RECORDS, Reading, Source
from workbench.importing.table import Choices, Table
from workbench.records import LIST_FIELDS, TEXT_FIELDS, Record, digest
from workbench.storage import imports, records, settings
from workbench.storage.database import Connection, Database
from workbench.storage.imports import Import, Search

if TYPE_CHECKING:
    import pandas as pd

Importable: TypeAlias = "str | PathLike[str] | Source | pd.DataFrame"
OnProgress: TypeAlias = Callable[[str, float | None], None]  # what is being done, and the share of it if known


@dataclass
class Staged:
    """A file that has been read. Its records wait on disk, so that a large import needs little memory."""

    entry: Import
    checksum: str
    spool: IO[bytes]

    def records(self) -> Iterator[tuple[str, Record]]:
        self.spool.seek(0)
        for _ in range(self.entry.records_read):
            yield pickle.load(self.spool)  # our own temporary file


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


def stage(item: Importable, choices: Choices, search: Search, progress: OnProgress) -> list[Staged]:
    if isinstance(item, str | PathLike):
        item = Source.from_path(item)
    if isinstance(item, Source):
        return [_stage(item.name, _reading(formats.open_source(item, choices)), search, progress)]
    if not hasattr(item, "itertuples"):
        raise InputError(f"A {type(item).__name__} cannot be imported. Give the path of a file, or a DataFrame.")
    table = Table("The DataFrame", "DataFrame", partial(grids.frame, item), choices)
    return [_stage("DataFrame", table.reading(), search, progress)]


def _stage(name: str, reading: Reading, search: Search, progress: OnProgress) -> Staged:
    entry = Import(name, reading.format, replace(search, source=search.source or PurePath(name).stem))
    spool = tempfile.TemporaryFile()  # noqa: SIM115 - closed by store()
    hashes = []
    try:
        for record in reading.records:
            entry.records_read += 1
            entry.with_abstract += bool(record.abstract)
            _check_limits(name, entry.records_read, record)
            hashes.append(digest([[getattr(record, field) for field in (*TEXT_FIELDS, *LIST_FIELDS)], record.fields]))
            pickle.dump((hashes[-1], record), spool)
            if entry.records_read % 500 == 0:
                progress(f"Reading {name}: {entry.records_read:,} records", None)
        if not entry.records_read:
            raise InputError(f"{name} holds no records. Check the export, and that the search had results.")
    except BaseException:
        spool.close()
        raise
    entry.columns, entry.skipped, entry.warnings = reading.columns, reading.skipped, reading.warnings
    if not entry.with_abstract:
        entry.warnings.append(_no_abstracts(reading))
    return Staged(entry, digest(hashes), spool)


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


def store(database: Database, batch: Sequence[Staged], progress: OnProgress) -> list[Import]:
    try:
        with database.write() as connection:
            copies: Counter[str] = Counter()
            first_id = records.next_id(connection)
            for staged in batch:
                if not imports.has_file(connection, staged.checksum):
                    _store_file(connection, staged, copies, progress)
            progress("Building the search index", None)
            records.index_from(connection, first_id)
            if any(staged.entry.added for staged in batch):
                settings.touch(connection)
    finally:
        for staged in batch:
            staged.spool.close()
    return [staged.entry for staged in batch]


def _store_file(connection: Connection, staged: Staged, copies: Counter[str], progress: OnProgress) -> None:
    entry = staged.entry
    imports.begin(connection, entry, staged.checksum)
    for number, (content, record) in enumerate(staged.records()):
        # Numbered, so that identical rows are all kept now, and all recognised in a later search.
        copies[content] += 1
        fingerprint = f"{content}:{copies[content]}"
        record_id = records.find(connection, fingerprint) or records.add(connection, record, fingerprint, entry.id)
        entry.added += imports.sight(connection, record_id, entry.id)
        if number % 1000 == 0:
            progress(f"Saving {entry.file_name}", number / entry.records_read)
    imports.finish(connection, entry)
