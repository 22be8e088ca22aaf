"""Project's methods for the documents of records."""

import warnings
from collections.abc import Iterable
from datetime import date as Date
from typing import TYPE_CHECKING

from workbench import deciding
from workbench.documents import attaching
from workbench.documents.attaching import File, Signatures
from workbench.documents.matching import Match, Matcher
from workbench.errors import InputError
from workbench.importing.importer import OnProgress
from workbench.project.base import ProjectFile
from workbench.protocol.agent import PassageSearch
from workbench.storage import documents
from workbench.storage.documents import Document

if TYPE_CHECKING:
    from workbench.documents.search import Passage

_STORED_AT_ONCE = 20  # so that people who are deciding do not wait for a large folder


class Documents(ProjectFile):
    def attach(
        self,
        record_id: int,
        files: File | Iterable[File],
        *,
        date: str | Date | None = None,
        signatures: Signatures | None = None,
        progress: OnProgress | None = None,
    ) -> list[Document]:
        """Attach paths, or pairs of a name and bytes. A file that cannot be read is kept, with its `problem`."""
        with self._database.read() as connection:
            deciding.kept_id(connection, int(record_id))
        signed = None if signatures is None else attaching.checked_signatures(signatures)
        read = attaching.read(files, progress)
        with self._database.write() as connection:
            return [attaching.store(connection, int(record_id), file, date, signed) for file in read]

    def match_documents(self, files: File | Iterable[File], progress: OnProgress | None = None) -> list[Match]:
        """Say which record each file belongs to, by DOI, title or id. Nothing is attached yet."""
        read = attaching.read(files, progress)
        with self._database.read() as connection:
            return list(map(Matcher(connection).match, read))

    def attach_matches(self, pairs: Iterable[tuple[Match, int]], progress: OnProgress | None = None) -> list[Document]:
        """Attach each matched file to the record that is given with it."""
        chosen = [(match.file, int(record_id)) for match, record_id in pairs]
        with self._database.read() as connection:
            for _, record_id in chosen:
                deciding.kept_id(connection, record_id)
        attached: list[Document] = []
        for start in range(0, len(chosen), _STORED_AT_ONCE):
            if progress:
                progress("Indexing the documents", start / len(chosen))
            with self._database.write() as connection:
                batch = chosen[start : start + _STORED_AT_ONCE]
                attached += [attaching.store(connection, record_id, file) for file, record_id in batch]
        return attached

    def documents(self, record_id: int | None = None) -> list[Document]:
        """The documents of a record and its duplicates, or of all records."""
        with self._database.read() as connection:
            wanted = None if record_id is None else [deciding.kept_id(connection, int(record_id))]
            return [document for group in documents.by_group(connection, wanted).values() for document in group]

    def detach(self, document_id: int) -> None:
        """Take a document off its record. The project keeps its text, which paid reviews may quote."""
        with self._database.write() as connection:
            documents.remove(connection, attaching.existing(connection, document_id).id)

    def describe_document(
        self, document_id: int, *, date: str | Date | None = None, signatures: Signatures | None = None
    ) -> Document:
        """Correct a document's date or signatures. An empty date takes it off."""
        signed = None if signatures is None else attaching.checked_signatures(signatures)
        with self._database.write() as connection:
            return attaching.describe(connection, document_id, date, signed)

    def document_pages(self, document_id: int) -> list[str]:
        with self._database.read() as connection:
            return documents.pages(connection, attaching.existing(connection, document_id).id)

    def document_file(self, document_id: int) -> bytes:
        """The file as it was attached."""
        with self._database.read() as connection:
            document = attaching.existing(connection, document_id)
            content = documents.content(connection, document.checksum)
        if content is None:
            raise InputError(f"{document.name} was too large to keep in the project. Open your own copy.")
        return content

    def search_documents(
        self,
        query: str,
        record_id: int | None = None,
        *,
        files: Iterable[str] | None = None,
        settings: PassageSearch | None = None,
    ) -> "list[Passage]":
        """The passages that best match, in one record's documents or in all, or only in the `files` named."""
        from workbench.documents.search import Searcher  # it loads numpy

        among = self.documents(record_id)
        if files is not None:
            names = {files} if isinstance(files, str) else set(files)
            if unknown := names - {document.name for document in among}:
                raise InputError(f'There is no document named "{min(unknown)}". documents() gives the names.')
            among = [document for document in among if document.name in names]
        return Searcher(self._database, settings or PassageSearch(), warnings.warn).search(query, among)
