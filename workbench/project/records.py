"""Project's methods for records, imports and duplicates."""

from collections.abc import Iterable, Sequence
from typing import Any

from workbench.errors import InputError
from workbench.importing import earlier, grouping, importer, table
from workbench.importing.importer import Importable, OnProgress
from workbench.importing.table import Choices
from workbench.project.base import ProjectFile
from workbench.records import Record
from workbench.storage import annotations, imports, links, records
from workbench.storage.imports import Import, Search


class Records(ProjectFile):
    def import_records(
        self,
        records: "Importable | Sequence[Importable]",
        *,
        search: Search | None = None,
        keep_duplicates: bool = False,
        title_column: str | None = None,
        abstract_column: str | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        progress: OnProgress | None = None,
    ) -> list[Import]:
        """Import files or DataFrames: all of them or, on an error, none."""
        report = progress or (lambda activity, share: None)
        choices = Choices(title_column, abstract_column, sheet, encoding)
        items: Any = records if isinstance(records, list | tuple) else [records]
        batch = [staged for item in items for staged in importer.stage(item, choices, search or Search(), report)]
        return importer.store(self._database, batch, not keep_duplicates, report)

    def add_record(
        self, title: str, abstract: str = "", *, authors: str = "", year: str = "", journal: str = "", doi: str = ""
    ) -> Import:
        """Add one record that was found by another method, such as a reference list."""
        if not title.strip():
            raise InputError("Give the record a title.")
        cells = {"title": title, "abstract": abstract, "authors": authors, "year": str(year), "journal": journal}
        record = table.to_record(cells | {"doi": doi}, {name: name for name in (*cells, "doi")})
        return self.import_records(record, search=Search(kind="other"))[0]

    def describe_import(self, import_id: int, search: Search) -> None:
        with self._database.write() as connection:
            imports.describe(connection, import_id, search)

    def undo_import(self, import_id: int) -> None:
        """Set an import's records aside. Importing the file again brings back their reviews and decisions."""
        with self._database.write() as connection:
            importer.undo(connection, import_id)

    def import_decisions(
        self, file: "Importable | None" = None, *, column: str | None = None, by: str = "Imported"
    ) -> earlier.Brought:
        """Bring in decisions from a column of the records, or from a file: with no column, of known includes."""
        listed = None if file is None else list(importer.read(file))
        with self._database.write() as connection:
            return earlier.bring_in(connection, listed, column, by)

    def imports(self) -> list[Import]:
        with self._database.read() as connection:
            return imports.listing(connection)

    def doubtful_pairs(self) -> list[links.Link]:
        """Possible duplicates that wait for a person."""
        with self._database.read() as connection:
            return grouping.doubtful(connection)

    def duplicate_groups(self) -> list[list[int]]:
        """The record ids of each group, the kept record first."""
        with self._database.read() as connection:
            return grouping.groups(connection)

    def link(self, first: int, second: int) -> None:
        """Say that two records are the same."""
        with self._database.write() as connection:
            grouping.link(connection, int(first), int(second))

    def unlink(self, record_id: int, other: int | None = None) -> None:
        """Take a record out of its group, or say that it is not the same as `other`."""
        with self._database.write() as connection:
            grouping.unlink(connection, int(record_id), other and int(other))

    def columns(self) -> list[str]:
        """The columns that came with the data, besides title, abstract and DOI."""
        with self._database.read() as connection:
            return imports.columns(connection)

    def records(self, ids: Iterable[int]) -> list[Record]:
        wanted = list(ids)
        with self._database.read() as connection:
            found = {record.id: record for record in records.load(connection, wanted)}
        return [found[record_id] for record_id in wanted if record_id in found]

    def search(self, query: str, *, viewer: str | None = None) -> set[int]:
        """The screened records that hold every word of the query, or that match #12 or tag:name."""
        with self._database.read() as connection:
            if query.lower().startswith("tag:"):
                return annotations.tagged(connection, query[4:], viewer)
            return records.search(connection, query)
