"""The passages that documents are cut into, and their keyword index. A passage is a span of its page, not a copy."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from workbench.storage.database import Connection, among


def add(connection: Connection, document_id: int, size: int, rows: Iterable[tuple[int, int, int, str]]) -> None:
    for page, start, end, text in rows:
        values = (document_id, size, page, start, end)
        key = connection.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?)", values).lastrowid
        connection.execute("INSERT INTO passage_search (rowid, text) VALUES (?, ?)", (key, text))


def uncut(connection: Connection, document_ids: Iterable[int], size: int) -> list[int]:
    condition, parameters = among("id", document_ids)
    cut = "SELECT 1 FROM passages WHERE document_id = documents.id AND size = ?"
    rows = connection.execute(f"SELECT id FROM documents WHERE {condition} AND NOT EXISTS ({cut})", (*parameters, size))
    return [row[0] for row in rows]


def ids(connection: Connection, document_ids: Iterable[int], size: int) -> list[int]:
    condition, parameters = among("document_id", document_ids)
    rows = connection.execute(f"SELECT id FROM passages WHERE {condition} AND size = ?", (*parameters, size))
    return sorted(row[0] for row in rows)


def matching(connection: Connection, terms: Sequence[str], within: Sequence[int], limit: int) -> list[int]:
    """The passages that best match any of the words or phrases, best first."""
    if not within:
        return []
    query = " OR ".join('"{}"'.format(term.replace('"', " ")) for term in terms)
    condition, parameters = among("+rowid", within)  # the + keeps FTS5 from running the query once for each id
    rows = connection.execute(
        "SELECT rowid FROM passage_search WHERE passage_search MATCH ? AND rowid BETWEEN ? AND ? "
        f"AND {condition} ORDER BY bm25(passage_search), rowid LIMIT ?",
        (query, min(within), max(within), *parameters, limit),
    )
    return [row[0] for row in rows]


def load(connection: Connection, wanted: Iterable[int]) -> dict[int, tuple[int, int, int, int, str]]:
    """Each passage's document, page, start, end and text."""

    @lru_cache(maxsize=1)
    def text(document_id: int, page: int) -> str:
        query = "SELECT text FROM document_pages WHERE document_id = ? AND number = ?"
        return str(connection.execute(query, (document_id, page)).fetchone()[0])

    condition, parameters = among("id", wanted)
    query = f"SELECT id, document_id, page, start, end FROM passages WHERE {condition} ORDER BY id"
    return {
        key: (document_id, page, start, end, text(document_id, page)[start:end])
        for key, document_id, page, start, end in connection.execute(query, parameters).fetchall()
    }
