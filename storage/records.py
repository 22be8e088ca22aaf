"""Records, their duplicate groups, and the search index."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict
from typing import Any, NamedTuple

from workbench.instructions import addresses_reviewer
from workbench.records import LIST_FIELDS, TEXT_FIELDS, Record, digest
from workbench.storage.database import Connection, among

_COLUMNS = (*TEXT_FIELDS, "authors", "keywords", "fields")
_SELECTED = ", ".join(f"records.{name}" for name in (*_COLUMNS, "id"))
_INSERT = f"INSERT INTO records ({', '.join(_COLUMNS)}, fingerprint, id) VALUES ({'?, ' * len(_COLUMNS)}?, ?)"
# A record whose every import was undone has no import_id; a duplicate has another record's kept_id.
_KEPT = "import_id IS NOT NULL AND kept_id = members.record_id"


class Member(NamedTuple):
    """What verdicts need to know of a record that is screened."""

    id: int
    content_hash: str
    fields_hash: str
    has_abstract: bool
    flagged: bool
    import_id: int


def find(connection: Connection, fingerprint: str) -> int | None:
    row = connection.execute("SELECT id FROM records WHERE fingerprint = ?", (fingerprint,)).fetchone()
    return row[0] if row else None


def add(connection: Connection, record: Record, fingerprint: str, import_id: int) -> None:
    authors, keywords = "\n".join(record.authors), "\n".join(record.keywords)
    values = [getattr(record, name) for name in TEXT_FIELDS]
    fields = json.dumps(record.fields, ensure_ascii=False)
    connection.execute(_INSERT, (*values, authors, keywords, fields, fingerprint, record.id))
    connection.execute(
        "INSERT INTO members VALUES (?, ?, ?, ?, ?, ?, ?)", (record.id, record.id, import_id, *_facts(record))
    )


def next_id(connection: Connection) -> int:
    return int(connection.execute("SELECT coalesce(max(id), 0) + 1 FROM records").fetchone()[0])


def index_from(connection: Connection, first_id: int) -> None:
    connection.execute(
        "INSERT INTO record_search (rowid, title, abstract, authors, doi) "
        "SELECT id, title, abstract, authors, doi FROM records WHERE id >= ?",
        (first_id,),
    )


def _facts(record: Record) -> tuple[str, str, bool, bool]:
    return digest(record.shown()), digest(record.fields), bool(record.abstract), addresses_reviewer(record.text)


def _record(row: tuple[Any, ...]) -> Record:
    *texts, authors, keywords, fields, record_id = row
    return Record(
        **dict(zip(TEXT_FIELDS, texts, strict=True)),
        authors=authors.split("\n") if authors else [],
        keywords=keywords.split("\n") if keywords else [],
        fields=json.loads(fields),
        id=record_id,
    )


def originals(connection: Connection, ids: Iterable[int]) -> Iterator[Record]:
    """Records as they were imported."""
    condition, parameters = among("id", ids)
    return map(_record, connection.execute(f"SELECT {_SELECTED} FROM records WHERE {condition}", parameters))


def load(connection: Connection, ids: Iterable[int] | None = None) -> Iterator[Record]:
    """Records as they are screened, in import order: the kept record of a group has its group's best fields."""
    condition, parameters = among("members.record_id", ids) if ids is not None else (_KEPT, ())
    rows = connection.execute(
        f"SELECT merged.record, {_SELECTED} FROM members JOIN records ON records.id = members.record_id "
        f"LEFT JOIN merged USING (record_id) WHERE {condition} ORDER BY members.record_id",
        parameters,
    )
    return (Record(**json.loads(row[0])) if row[0] else _record(row[1:]) for row in rows)


def cells(
    connection: Connection, ids: Iterable[int], columns: Collection[str], *, as_imported: bool = False
) -> dict[int, dict[str, str]]:
    """Some columns of each record, as `Record.value` gives them, without loading the rest of it."""
    standard = [name for name in (*TEXT_FIELDS, *LIST_FIELDS) if name in columns]
    condition, parameters = among("id", ids)
    rows = connection.execute(
        f"SELECT id, {'NULL' if as_imported else 'merged.record'}, {', '.join(('fields', *standard))} "
        f"FROM records LEFT JOIN merged ON record_id = id WHERE {condition} ORDER BY id",
        parameters,
    )
    found = {}
    for key, merged, fields, *texts in rows:
        if merged:
            record = Record(**json.loads(merged))
            found[key] = {name: record.value(name) for name in columns}
            continue
        known = json.loads(fields)
        for name, text in zip(standard, texts, strict=True):
            known.setdefault(name, text.replace("\n", "; ") if name in LIST_FIELDS else text)
        found[key] = {name: known.get(name, "") for name in columns}
    return found


def members(connection: Connection, ids: Iterable[int] | None = None, after: int = 0, limit: int = -1) -> list[Member]:
    condition, parameters = among("record_id", ids)
    rows = connection.execute(
        "SELECT record_id, content_hash, fields_hash, has_abstract, flagged, import_id FROM members "
        f"WHERE {_KEPT} AND record_id > ? AND {condition} ORDER BY record_id LIMIT ?",
        (after, *parameters, limit),
    )
    return list(map(Member._make, rows))


def kept_ids(connection: Connection, ids: Iterable[int] | None = None) -> dict[int, int]:
    """Each present record, in import order, with the record that stands for its group."""
    condition, parameters = among("record_id", ids)
    query = f"SELECT record_id, kept_id FROM members WHERE import_id IS NOT NULL AND {condition} ORDER BY record_id"
    return dict(connection.execute(query, parameters))


def group(connection: Connection, kept_id: int) -> list[int]:
    return [row[0] for row in connection.execute("SELECT record_id FROM members WHERE kept_id = ?", (kept_id,))]


def placements(connection: Connection) -> dict[int, tuple[int, bool]]:
    """Every record, undone ones too, with its kept record and whether it is present."""
    rows = connection.execute("SELECT record_id, kept_id, import_id IS NOT NULL FROM members")
    return {row[0]: (row[1], bool(row[2])) for row in rows}


def place(connection: Connection, record: Record, kept_id: int, merged: bool) -> None:
    """Put a record in a group. If `merged`, it holds its group's best fields and not just its own."""
    connection.execute(
        "UPDATE members SET kept_id = ?, content_hash = ?, fields_hash = ?, has_abstract = ?, flagged = ? "
        "WHERE record_id = ?",
        (kept_id, *_facts(record), record.id),
    )
    connection.execute("DELETE FROM merged WHERE record_id = ?", (record.id,))
    if merged:
        connection.execute("INSERT INTO merged VALUES (?, ?)", (record.id, json.dumps(asdict(record))))


def sources(connection: Connection, ids: Iterable[int]) -> dict[int, str]:
    condition, parameters = among("record_id", ids)
    query = "SELECT record_id, json_extract(search, '$.source') FROM members JOIN imports ON imports.id = import_id"
    return dict(connection.execute(f"{query} WHERE {condition}", parameters))


def counts(connection: Connection) -> tuple[int, int, int]:
    """Records, duplicates, and screened records that have no abstract."""
    row = connection.execute(
        "SELECT count(*), total(kept_id != record_id), total(kept_id = record_id AND NOT has_abstract) "
        "FROM members WHERE import_id IS NOT NULL"
    ).fetchone()
    return row[0], int(row[1]), int(row[2])


def best_matches(connection: Connection, query: str, limit: int) -> list[int]:
    """The kept records that best match any words of the query, best first."""
    terms = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query)[:30])
    rows = connection.execute(
        "SELECT kept_id FROM record_search JOIN members ON record_id = record_search.rowid "
        "WHERE record_search MATCH ? AND import_id IS NOT NULL ORDER BY rank LIMIT ?",
        (terms or '""', limit),
    )
    return list(dict.fromkeys(row[0] for row in rows))


def search(connection: Connection, query: str) -> set[int]:
    """Kept records that hold every word or "quoted phrase" of the query. #12 finds record 12."""
    if number := re.fullmatch(r"\s*#(\d{1,15})\s*", query):
        return set(kept_ids(connection, [int(number[1])]).values())
    # Every term is quoted: FTS5 would read COVID-19 or NOT as its own syntax.
    terms = [
        '"{}"{}'.format((phrase or word).replace('"', " ").replace("\0", " "), "*" if word.endswith("*") else "")
        for phrase, word in re.findall(r'"([^"]+)"|(\S+)', query)
        if re.search(r"\w", phrase or word)
    ]
    if not terms:
        return set()
    rows = connection.execute(
        "SELECT kept_id FROM record_search JOIN members ON record_id = record_search.rowid "
        "WHERE record_search MATCH ? AND import_id IS NOT NULL",
        (" ".join(terms),),
    )
    return {row[0] for row in rows}
