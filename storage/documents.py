"""The documents attached to records, and their pages."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from workbench.storage.database import Connection, among, now


class Signature(NamedTuple):
    signer: str
    role: str = ""
    time: str = ""  # ISO 8601, as exact as the document is
    page: int | None = None
    source: str = ""  # the document's own words


class Document(NamedTuple):
    id: int
    record_id: int
    name: str
    format: str
    checksum: str
    pages: int
    characters: int
    date: str  # ISO 8601, or empty
    signatures: tuple[Signature, ...]
    problem: str  # why it cannot be read, with the cure. Empty if it can
    flagged: bool  # its text seems to give orders to a reviewer


_SELECTED = ", ".join(f"documents.{name}" for name in Document._fields)


def _document(row: Sequence[Any]) -> Document:
    *start, signed, problem, flagged = row
    return Document._make((*start, tuple(Signature(*entry) for entry in json.loads(signed)), problem, bool(flagged)))


def add(connection: Connection, document: Document, texts: Sequence[str], file: bytes | None) -> int:
    values = document._asdict() | {"id": None, "signatures": json.dumps(document.signatures), "created_at": now()}
    query = f"INSERT INTO documents ({', '.join(values)}) VALUES ({', '.join(f':{name}' for name in values)})"
    key = connection.execute(query, values).lastrowid
    assert key
    rows = ((key, number, text) for number, text in enumerate(texts, 1))
    connection.executemany("INSERT INTO document_pages VALUES (?, ?, ?)", rows)
    if file is not None:
        connection.execute("INSERT OR IGNORE INTO document_files VALUES (?, ?)", (document.checksum, file))
    return key


def describe(connection: Connection, document: Document) -> None:
    values = (document.date, json.dumps(document.signatures), document.id)
    connection.execute("UPDATE documents SET date = ?, signatures = ? WHERE id = ?", values)


def remove(connection: Connection, document_id: int) -> None:
    connection.execute("UPDATE documents SET removed_at = ? WHERE id = ?", (now(), document_id))


def get(connection: Connection, document_id: int) -> Document | None:
    condition, parameters = among("id", [document_id])
    query = f"SELECT {_SELECTED} FROM documents WHERE {condition} AND removed_at IS NULL"
    row = connection.execute(query, parameters).fetchone()
    return _document(row) if row else None


def content(connection: Connection, checksum: str) -> bytes | None:
    row = connection.execute("SELECT content FROM document_files WHERE checksum = ?", (checksum,)).fetchone()
    return row[0] if row else None


def identities(connection: Connection) -> Iterator[tuple[int, int, str, str, str]]:
    """What a file can be matched by: each record's id, its group, title, DOI and PubMed id."""
    query = "SELECT id, kept_id, title, doi, pmid FROM records JOIN members ON record_id = id"
    return iter(connection.execute(f"{query} WHERE import_id IS NOT NULL"))


def by_group(connection: Connection, kept_ids: Iterable[int] | None) -> dict[int, list[Document]]:
    """Each duplicate group's documents, in the order they were attached."""
    condition, parameters = among("kept_id", kept_ids)
    groups: dict[int, list[Document]] = defaultdict(list)
    for kept_id, *row in connection.execute(
        f"SELECT kept_id, {_SELECTED} FROM documents JOIN members USING (record_id) "
        f"WHERE removed_at IS NULL AND import_id IS NOT NULL AND {condition} ORDER BY id",
        parameters,
    ):
        groups[kept_id].append(_document(row))
    return groups


def pages(connection: Connection, document_id: int) -> list[str]:
    query = "SELECT text FROM document_pages WHERE document_id = ? ORDER BY number"
    return [row[0] for row in connection.execute(query, (document_id,))]
