"""Putting a record's documents within a reviewer's reach."""

from collections.abc import Callable, Sequence
from zoneinfo import ZoneInfo

from workbench.protocol import Protocol, Reviewer
from workbench.records import Record
from workbench.reviewing.shelf import Found, Shelf
from workbench.storage import documents
from workbench.storage.database import Database
from workbench.storage.documents import Document


class Shelves:
    """One reviewer's, so that its search models are loaded once."""

    def __init__(
        self,
        database: Database,
        protocol: Protocol,
        reviewer: Reviewer,
        warn: Callable[[str], None] = lambda text: None,
    ) -> None:
        from workbench.documents.search import Searcher  # it loads numpy

        self._database = database
        self._zone = ZoneInfo(protocol.time_zone)
        self._searcher = Searcher(database, reviewer.agent.search, warn)

    def of(self, record: Record, attached: Sequence[Document]) -> Shelf:
        from workbench.documents.citations import locate
        from workbench.documents.dates import dated_lines

        # Duplicates that were linked can each have brought a file of the same name.
        names = [document.name for document in attached]
        unique = [
            each._replace(name=f"{each.name} ({each.id})") if names.count(each.name) > 1 else each for each in attached
        ]
        return Shelf(record, unique, self._zone, self.pages, self.search, locate, dated_lines)

    def pages(self, document: Document) -> list[str]:
        with self._database.read() as connection:
            return documents.pages(connection, document.id)

    def search(self, query: str, among: Sequence[Document]) -> list[Found]:
        named = {document.id: document for document in among}
        return [(named[found.document.id], found.page, found.text) for found in self._searcher.search(query, among)]
