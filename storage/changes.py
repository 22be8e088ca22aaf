"""What has changed since a reader last looked. The tables that feed verdicts only grow."""

from workbench.storage.database import Connection

_TABLES = ("reviews", "failures", "document_changes", "retrievals", "decisions")


def marks(connection: Connection) -> tuple[int, ...]:
    return tuple(connection.execute(f"SELECT coalesce(max(id), 0) FROM {table}").fetchone()[0] for table in _TABLES)


def records_since(connection: Connection, earlier: tuple[int, ...]) -> set[int]:
    return {
        row[0]
        for table, mark in zip(_TABLES, earlier, strict=True)
        for row in connection.execute(
            f"SELECT kept_id FROM {table} JOIN members USING (record_id) WHERE id > ?", (mark,)
        )
    }
