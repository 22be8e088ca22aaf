"""Why a report that was sought has no verdict. Rows are only added, and the latest counts."""

from collections.abc import Iterable

from workbench.storage.database import Connection, among

STATES = ("not_retrieved", "awaiting_classification", "ongoing")


def by_group(connection: Connection, kept_ids: Iterable[int] | None) -> dict[int, str]:
    """Each duplicate group's state. An empty one has been withdrawn."""
    condition, parameters = among("kept_id", kept_ids)
    query = f"SELECT kept_id, state FROM retrievals JOIN members USING (record_id) WHERE {condition} ORDER BY id"
    return dict(connection.execute(query, parameters))
