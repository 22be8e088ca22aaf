"""The ledger: one row for every request to a model."""

from typing import NamedTuple

from workbench.protocol import Price
from workbench.storage.database import Connection, insert, now

SENT = "sent"  # no answer yet; after a crash, none ever
RECEIVED = "received"  # answered, and not rejected: it is used again rather than bought again


class Subject(NamedTuple):
    """The review that a call is for."""

    record_id: int | None
    version_id: int
    shown: str | None = None  # None outside a run


class Usage(NamedTuple):
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None
    reasoning_tokens: int | None = None
    cost: float | None = None


class Spending(NamedTuple):
    """One reviewer's calls, over all its versions."""

    reviewer: str
    calls: int
    input_tokens: int
    output_tokens: int
    cached_tokens: int
    reasoning_tokens: int
    cost_usd: float  # of the calls whose cost is known
    unpriced_calls: int
    unanswered_calls: int  # timed out or cut off: the provider may have charged for them


def open_call(connection: Connection, run_id: int | None, subject: Subject, request: str) -> int:
    values = {"run_id": run_id, "request_hash": request, **subject._asdict()}
    return insert(connection, "calls", outcome=SENT, sent_at=now(), **values)


def receive(connection: Connection, call_id: int, body: str, served_model: str, usage: Usage) -> None:
    connection.execute(
        "UPDATE calls SET outcome = ?, served_model = ?, input_tokens = ?, output_tokens = ?, cached_tokens = ?, "
        "reasoning_tokens = ?, cost = ? WHERE id = ?",
        (RECEIVED, served_model, *usage, call_id),
    )
    insert(connection, "replies", call_id=call_id, body=body)


def reject(connection: Connection, call_id: int, cause: str, message: str, free: bool = False) -> None:
    connection.execute(
        "UPDATE calls SET outcome = ?, message = ?, cost = CASE WHEN ? THEN 0 ELSE cost END WHERE id = ?",
        (cause, message, free, call_id),
    )


def saved_reply(connection: Connection, subject: Subject, request: str) -> tuple[int, str] | None:
    row = connection.execute(
        "SELECT id, body FROM calls JOIN replies ON call_id = id "
        "WHERE record_id IS ? AND version_id = ? AND request_hash = ? AND outcome = ?",
        (subject.record_id, subject.version_id, request, RECEIVED),
    ).fetchone()
    return (row[0], row[1]) if row else None


def replies_to(connection: Connection, subject: Subject) -> list[tuple[str | None, float | None]]:
    """Each attempt at a review, oldest first: its reply and its cost, where known. A run reuses those of a trial."""
    return connection.execute(
        "SELECT body, cost FROM calls LEFT JOIN replies ON call_id = id "
        "WHERE record_id = ? AND version_id = ? AND coalesce(shown = ?, 1) ORDER BY id",
        subject,
    ).fetchall()


def tool_result(connection: Connection, call_id: int, position: int) -> str | None:
    query = "SELECT body FROM tool_results WHERE call_id = ? AND position = ?"
    return next((row[0] for row in connection.execute(query, (call_id, position)).fetchall()), None)


def keep_tool_result(connection: Connection, call_id: int, position: int, body: str) -> None:
    connection.execute("INSERT OR IGNORE INTO tool_results VALUES (?, ?, ?)", (call_id, position, body))


def any_for(connection: Connection, record_id: int) -> bool:
    query = "SELECT 1 FROM calls WHERE record_id = ? AND outcome = ?"
    return bool(connection.execute(query, (record_id, RECEIVED)).fetchone())


def tokens_by_record(connection: Connection, version_id: int, limit: int = 500) -> list[tuple[int, int]]:
    """The input and output tokens that each of some records took, repairs included."""
    query = "SELECT sum(input_tokens), sum(output_tokens) FROM calls WHERE version_id = ? AND input_tokens IS NOT NULL"
    return connection.execute(f"{query} AND record_id GROUP BY record_id LIMIT ?", (version_id, limit)).fetchall()


def spending(connection: Connection) -> list[Spending]:
    rows = connection.execute(
        "SELECT name, count(*), coalesce(sum(input_tokens), 0), coalesce(sum(output_tokens), 0), "
        "coalesce(sum(cached_tokens), 0), coalesce(sum(reasoning_tokens), 0), total(cost), "
        "sum(cost IS NULL AND served_model IS NOT NULL), sum(cost IS NULL AND served_model IS NULL) "
        "FROM calls JOIN versions ON versions.id = version_id GROUP BY name ORDER BY min(calls.id)"
    )
    return list(map(Spending._make, rows))


def apply_price(connection: Connection, name: str, model: str, price: Price) -> None:
    """Give a cost to a reviewer's earlier calls that had none."""
    connection.create_function("cost_of", 3, price.cost)
    connection.execute(
        "UPDATE calls SET cost = cost_of(input_tokens, output_tokens, coalesce(cached_tokens, 0)) "
        "WHERE cost IS NULL AND input_tokens IS NOT NULL AND output_tokens IS NOT NULL AND version_id IN "
        "(SELECT id FROM versions WHERE name = ? AND json_extract(spec, '$.reviewer.model') = ? "
        "AND json_extract(spec, '$.stand_ins') IS NULL)",
        (name, model),
    )
