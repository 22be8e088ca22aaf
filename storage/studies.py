"""Which reports people have grouped as one study. Rows are only added, and the latest counts."""

from collections import defaultdict
from collections.abc import Iterable

from workbench.storage.database import Connection, insert, now


def latest_id(connection: Connection) -> int:
    return int(connection.execute("SELECT coalesce(max(id), 0) FROM study_reports").fetchone()[0])


def join(connection: Connection, record_ids: Iterable[int], person: str) -> None:
    study = latest_id(connection) + 1
    for record_id in record_ids:
        insert(connection, "study_reports", record_id=record_id, study=study, person=person, created_at=now())


def leave(connection: Connection, record_ids: Iterable[int], person: str) -> None:
    for record_id in record_ids:
        insert(connection, "study_reports", record_id=record_id, study=None, person=person, created_at=now())


def groups(connection: Connection) -> list[list[int]]:
    """The kept records of each study that has several."""
    query = "SELECT kept_id, study FROM study_reports JOIN members USING (record_id) WHERE import_id IS NOT NULL"
    found: dict[int, list[int]] = defaultdict(list)
    for kept_id, study in sorted(dict(connection.execute(f"{query} ORDER BY id")).items()):
        if study is not None:
            found[study].append(kept_id)
    return [group for group in found.values() if len(group) > 1]


def ids(connection: Connection) -> dict[int, int]:
    """Each grouped report's study, which goes by its first record's id."""
    return {kept_id: group[0] for group in groups(connection) for kept_id in group}


def history(connection: Connection) -> dict[int, list[tuple[list[int], str, str]]]:
    """For each duplicate group, oldest first: the reports that it was grouped with, by whom and when."""
    rows = connection.execute(
        "SELECT kept_id, study, person, created_at FROM study_reports JOIN members USING (record_id) ORDER BY id"
    ).fetchall()
    together: dict[int, set[int]] = defaultdict(set)
    for kept_id, study, *_ in rows:
        if study is not None:
            together[study].add(kept_id)
    found = defaultdict(list)
    for kept_id, study, person, created_at in rows:
        found[kept_id].append((sorted(together[study] - {kept_id}), person, created_at))
    return found
