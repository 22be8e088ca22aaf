"""The documents attached to records, and their pages."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from workbench.storage.database import Connection, among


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


def by_group(connection: Connection, kept_ids: Iterable[int] | None) -> dict[int, list[Document]]:
    """Each duplicate group's documents, in the order they were attached."""
    condition, parameters = among("kept_id", kept_ids)
    selected = ", ".join(f"documents.{name}" for name in Document._fields)
    groups: dict[int, list[Document]] = defaultdict(list)
    for kept_id, *row in connection.execute(
        f"SELECT kept_id, {selected} FROM documents JOIN members USING (record_id) "
        f"WHERE removed_at IS NULL AND import_id IS NOT NULL AND {condition} ORDER BY id",
        parameters,
    ):
        *start, signed, problem, flagged = row
        signatures = tuple(Signature(*entry) for entry in json.loads(signed))
        groups[kept_id].append(Document._make((*start, signatures, problem, bool(flagged))))
    return groups


def pages(connection: Connection, document_id: int) -> list[str]:
    query = "SELECT text FROM document_pages WHERE document_id = ? ORDER BY number"
    return [row[0] for row in connection.execute(query, (document_id,))]
