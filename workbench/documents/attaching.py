"""Attaching files to records: all are read first, then stored in one transaction."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date as Date
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple, TypeAlias

from workbench import deciding
from workbench.documents import dates, extraction, passages, reader
from workbench.documents.extraction import Extraction
from workbench.errors import InputError
from workbench.importing import archives
from workbench.importing.importer import OnProgress
from workbench.importing.source import Source
from workbench.instructions import addresses_reviewer
from workbench.protocol.agent import PassageSearch
from workbench.storage import documents
from workbench.storage.database import Connection
from workbench.storage.documents import Document, Signature

File: TypeAlias = str | PathLike[str] | tuple[str, bytes]
Signatures: TypeAlias = Iterable[Signature | Mapping[str, Any]]


class ReadFile(NamedTuple):
    source: Source
    checksum: str
    extraction: Extraction

    @property
    def name(self) -> str:
        return PurePosixPath(self.source.name.replace("\\", "/")).name or "document"


def _sources(file: File) -> Iterator[Source]:
    if isinstance(file, tuple):
        source = Source.from_bytes(*file)
    elif (folder := Path(file).expanduser()).is_dir():
        inside = (path.relative_to(folder).as_posix() for path in sorted(folder.rglob("*")) if path.is_file())
        for name in filter(archives.is_wanted, inside):
            for source in _sources(folder / name):
                yield replace(source, name=str(PurePosixPath(folder.resolve().name, name).parent / source.name))
        return
    else:
        source = Source.from_path(file)
    yield from archives.unpack(source) if source.name.lower().endswith(".zip") else [source]


def read(files: File | Iterable[File], progress: OnProgress | None) -> list[ReadFile]:
    single = isinstance(files, str | PathLike) or (isinstance(files, tuple) and isinstance([None, *files][-1], bytes))
    given: Iterable[Any] = [files] if single else files  # type: ignore[assignment]
    sources = [source for file in given for source in _sources(file)]
    if not sources:
        raise InputError(
            "There are no files to attach. Give PDF, DOCX, HTML or text files, or a folder or ZIP of them."
        )
    done = []
    for number, source in enumerate(sources):
        if progress:
            progress(f"Reading the documents: {source.name}", number / len(sources))
        with source.open() as stream:
            if source.size > extraction.MAX_BYTES:
                checksum = hashlib.sha256(stream.read(1 << 20) + str(source.size).encode()).hexdigest()
                done.append(ReadFile(source, checksum, Extraction("", [], extraction.TOO_LARGE)))
            else:
                content = stream.read()
                done.append(ReadFile(source, hashlib.sha256(content).hexdigest(), reader.read(source.name, content)))
    return done


def checked_signatures(given: Signatures) -> tuple[Signature, ...]:
    try:
        made = [Signature(**each) if isinstance(each, Mapping) else Signature._make(each) for each in given]
        if all(each.signer.strip() for each in made):
            return tuple(each._replace(time=dates.checked(each.time)) for each in made)
    except (TypeError, AttributeError):
        pass
    raise InputError('Give each signature as {"signer": ..., "role": ..., "time": ...}. Only the signer is needed.')


def _free_name(name: str, taken: Sequence[Document]) -> str:
    """A model cites a document by its name, so each has its own."""
    path, names = PurePosixPath("".join(filter(str.isprintable, name))[-150:] or "document"), {d.name for d in taken}
    choices = (path.name if n == 1 else f"{path.stem} ({n}){path.suffix}" for n in range(1, len(names) + 2))
    return next(choice for choice in choices if choice not in names)


def store(
    connection: Connection,
    record_id: int,
    file: ReadFile,
    date: str | Date | None = None,
    signatures: Sequence[Signature] | None = None,
) -> Document:
    kept_id = deciding.kept_id(connection, record_id)
    attached, (kind, pages, problem, _, _) = documents.by_group(connection, [kept_id])[kept_id], file.extraction
    if same := next((each for each in attached if each.checksum == file.checksum), None):
        if bool(same.problem) <= bool(problem):
            return describe(connection, same.id, date, signatures)
        documents.remove(connection, same.id)  # it ran out of time on a busy computer, and has now been read
        attached.remove(same)
    document = Document(
        id=0,
        record_id=record_id,
        name=_free_name(file.name, attached),
        format=kind,
        checksum=file.checksum,
        pages=len(pages),
        characters=sum(map(len, pages)),
        date=dates.document_date(file.name, pages) if date is None else dates.checked(date),
        signatures=tuple(dates.signatures(pages) if signatures is None else signatures),
        problem=problem,
        flagged=any(map(addresses_reviewer, pages)),
    )
    content = file.source.head(file.source.size) if file.source.size <= extraction.MAX_BYTES else None
    if content is not None and hashlib.sha256(content).hexdigest() != file.checksum:
        raise InputError(f"{file.name} changed while it was being attached. Attach it again.")
    document = document._replace(id=documents.add(connection, document, pages, content))
    if not problem:
        passages.index(connection, document.id, pages, PassageSearch().passage_size)
    return document


def existing(connection: Connection, document_id: int) -> Document:
    if document := documents.get(connection, int(document_id)):
        return document
    raise InputError(f"There is no document {document_id}. List the record's documents to see their numbers.")


def describe(
    connection: Connection, document_id: int, date: str | Date | None, signatures: Sequence[Signature] | None
) -> Document:
    before = existing(connection, document_id)
    after = before._replace(
        date=before.date if date is None else dates.checked(date),
        signatures=before.signatures if signatures is None else tuple(signatures),
    )
    if after != before:
        documents.describe(connection, after)
    return after
