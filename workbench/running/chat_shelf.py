"""What a chat can read: one record or all of them, with each title and abstract as a document too."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from workbench.records import Record
from workbench.reviewing.shelf import Found, Shelf
from workbench.running.shelves import Shelves
from workbench.storage import documents, records
from workbench.storage.database import Database
from workbench.storage.documents import Document
from workbench.wording import plural

_ABSTRACT = "abstract"
_MOST_RECORDS = 8  # from one search
_MOST_LISTED = 100


def _text(record: Record) -> str:
    return "\n".join(record.shown().values())


def _as_document(record: Record) -> Document:
    """It has the id 0, since it is not stored as a document."""
    return Document(0, record.id, f"record {record.id}", _ABSTRACT, "", 1, len(_text(record)), "", (), "", False)


class ChatShelf(Shelf):
    """Over a whole project, a record comes onto the shelf when it is found or named."""

    database: Database
    whole: bool

    def named(self, name: str) -> Document | None:
        number = name.removeprefix("record ")
        if self.whole and number.isdigit() and len(number) < 16 and not super().named(name):
            self.shelve([int(number)])
        return super().named(name)

    def shelve(self, ids: Sequence[int]) -> list[Found]:
        with self.database.read() as connection:
            loaded = {record.id: record for record in records.load(connection, records.kept_ids(connection, ids))}
        found = [(_as_document(loaded[key]), 1, _text(loaded[key])) for key in ids if key in loaded]
        for document, _, text in found:
            self._pages[document.name] = [text]
            if document not in self.documents:
                self.documents.insert(0, document)
        return found

    def listing(self) -> str:
        if not self.whole:
            return super().listing()
        attached = [document for document in self.documents if document.id]
        with self.database.read() as connection:
            total, duplicates, _ = records.counts(connection)
        said = f'The titles and abstracts of {plural(total - duplicates, "record")}, each named like "record 12", '
        said += f"and {plural(len(attached), 'attached document')}. Use search_documents to find them."
        return said + "".join(f"\n- {each.name}: {each.pages} pages" for each in attached[:_MOST_LISTED])

    def name_type(self) -> Any:
        return str if self.whole else super().name_type()


def for_chat(database: Database, shelves: Shelves, record: Record | None) -> Shelf:
    with database.read() as connection:
        groups = documents.by_group(connection, [record.id] if record else None)
    attached = [
        document if record else document._replace(name=f"{document.name} (record {key})")
        for key, group in groups.items()
        for document in group
    ]

    def search(query: str, among: Sequence[Document]) -> list[Found]:
        stored, abstracts = [each for each in among if each.id], [each.record_id for each in among if not each.id]
        if shelf.whole and len(among) == len(shelf.readable):
            with database.read() as connection:
                abstracts = records.best_matches(connection, query, _MOST_RECORDS)
        return [*(shelves.search(query, stored) if stored else ()), *shelf.shelve(abstracts)]

    shelf = ChatShelf(**vars(replace(shelves.of(record or Record(), attached), search=search)))
    shelf.database, shelf.whole = database, record is None
    shelf.shelve([record.id] if record else [])
    return shelf
