"""Vectors already computed, so that each text is embedded once."""

from collections.abc import Iterable

from workbench.storage.database import Connection


def get(connection: Connection, model: str, text_hash: str) -> bytes | None:
    query = "SELECT vector FROM embeddings WHERE model = ? AND text_hash = ?"
    row = connection.execute(query, (model, text_hash)).fetchone()
    return row[0] if row else None


def add(connection: Connection, model: str, vectors: Iterable[tuple[str, bytes]]) -> None:
    connection.executemany("INSERT OR IGNORE INTO embeddings VALUES (?, ?, ?)", [(model, *pair) for pair in vectors])
