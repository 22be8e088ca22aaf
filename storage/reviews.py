"""Reviews, their answers, and the reviews that failed."""

import json
from collections.abc import Iterable
from itertools import repeat
from typing import Any, NamedTuple

from workbench.storage.database import Connection, among, insert


class Review(NamedTuple):
    id: int
    record_id: int
    version_id: int
    shown: str
    score: float | None
    priority: float | None
    evidence: str | None
    outputs: str | None


class Failure(NamedTuple):
    id: int
    record_id: int
    version_id: int
    shown: str
    run_id: int
    cause: str
    message: str


class Answer(NamedTuple):
    """What a reviewer said of one record, before any gate."""

    body: dict[str, Any]
    score: float | None = None
    priority: float | None = None  # 0 to 1: higher is likelier to be included
    evidence: str | None = None  # the criteria's statuses and quote checks, packed for the gates
    outputs: str | None = None  # as JSON, what votes and filters compare, where the score does not say it all


def add(connection: Connection, run_id: int, record_id: int, version_id: int, shown: str, answer: Answer) -> None:
    cursor = connection.execute(
        "INSERT INTO reviews (record_id, version_id, shown, score, priority, evidence, outputs, run_id) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        (record_id, version_id, shown, answer.score, answer.priority, answer.evidence, answer.outputs, run_id),
    )
    if cursor.rowcount:
        insert(connection, "answers", review_id=cursor.lastrowid, body=json.dumps(answer.body))


def add_failure(
    connection: Connection, run_id: int, record_id: int, version_id: int, shown: str, cause: str, message: str
) -> None:
    subject = {"record_id": record_id, "version_id": version_id, "shown": shown}
    insert(connection, "failures", run_id=run_id, cause=cause, message=message, **subject)


def load(connection: Connection, record_ids: Iterable[int] | None, version_ids: Iterable[int]) -> list[Review]:
    condition, parameters = among("record_id", record_ids)
    # The plus makes SQLite walk a record's reviews once, and not search again for each version.
    by_version, versions = among("+version_id", version_ids)
    query = f"SELECT {', '.join(Review._fields)} FROM reviews WHERE {condition} AND {by_version}"
    return list(
        map(tuple.__new__, repeat(Review), connection.execute(query, (*parameters, *versions)))
    )  # a quick _make


def failures(connection: Connection, record_ids: Iterable[int] | None) -> list[Failure]:
    condition, parameters = among("record_id", record_ids)
    query = f"SELECT {', '.join(Failure._fields)} FROM failures WHERE {condition} ORDER BY id"
    return list(map(Failure._make, connection.execute(query, parameters)))


def answers(connection: Connection, review_ids: Iterable[int]) -> dict[int, dict[str, Any]]:
    condition, parameters = among("review_id", review_ids)
    rows = connection.execute(f"SELECT review_id, body FROM answers WHERE {condition}", parameters)
    return {review_id: json.loads(body) for review_id, body in rows}


def reviewed_by(connection: Connection, name: str, record_ids: Iterable[int]) -> set[int]:
    """Those of these records that any version of a reviewer has reviewed."""
    condition, parameters = among("record_id", record_ids)
    query = (
        f"SELECT record_id FROM reviews WHERE {condition} AND +version_id IN (SELECT id FROM versions WHERE name = ?)"
    )
    return {row[0] for row in connection.execute(query, (*parameters, name))}


def attempted_by(connection: Connection, version_ids: Iterable[int]) -> set[int]:
    """The records that these reviewer versions have reviewed or failed on."""
    condition, parameters = among("version_id", version_ids)
    queries = (f"SELECT DISTINCT record_id FROM {table} WHERE {condition}" for table in ("reviews", "failures"))
    return {row[0] for query in queries for row in connection.execute(query, parameters)}


def latest_shown(connection: Connection, version_id: int) -> dict[int, str]:
    """The hash of each record's latest review by one reviewer version."""
    return dict(
        connection.execute("SELECT record_id, shown FROM reviews WHERE version_id = ? ORDER BY id", (version_id,))
    )
