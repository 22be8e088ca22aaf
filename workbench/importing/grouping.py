"""Duplicate groups: made from links, each with one kept record. Nothing is ever deleted."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise, product

from workbench import deciding
from workbench.errors import InputError
from workbench.records import LIST_FIELDS, SHOWN_FIELDS, TEXT_FIELDS, Record
from workbench.storage import calls, links, records, settings
from workbench.storage.database import Connection
from workbench.storage.links import CERTAIN, DIFFERENT, DOUBTFUL, SAME, Link

_FULLER_IS_BETTER = ("abstract", "journal", "pages")


def _components(all_links: Sequence[Link], present: Collection[int]) -> dict[int, list[int]]:
    """Each linked record's group. A link is passed over if it would join records that a person kept apart."""
    apart = defaultdict(set)
    for link in all_links:
        if link.state == DIFFERENT:
            apart[link.first].add(link.second)
            apart[link.second].add(link.first)
    group: dict[int, list[int]] = {}
    joining = sorted((link for link in all_links if link.state in (SAME, CERTAIN)), key=lambda link: link.state != SAME)
    for link in joining:
        if link.first in present and link.second in present:
            small, large = sorted((group.setdefault(end, [end]) for end in link[:2]), key=len)
            if small is not large and not any(group.get(other) is large for one in small for other in apart[one]):
                large += small
                group |= dict.fromkeys(small, large)
    # A record of an undone import joins nothing together, but what people decided on it stays with its twin.
    for link in joining:
        for gone, twin in (link[:2], link[1::-1]):
            if gone not in present and gone not in group and twin in present:
                members = group.setdefault(twin, [twin])
                if apart[gone].isdisjoint(members):
                    members.append(gone)
                    group[gone] = members
    return group


def regroup(connection: Connection, touched: Collection[int] = ()) -> None:
    """Bring the groups level with the links. The groups of `touched` records are merged anew in any case."""
    placed = records.placements(connection)
    present = {record_id for record_id, (_, is_present) in placed.items() if is_present}
    before = defaultdict(set)
    for record_id, (kept_id, _) in placed.items():
        before[kept_id].add(record_id)
    group = _components(links.load(connection), present)
    forced = set(touched)
    for record_id, (kept_id, _) in placed.items():
        members = group.get(record_id, [record_id])
        if record_id == members[0] and (before[kept_id] != set(members) or not forced.isdisjoint(members)):
            _settle(connection, members, present)
    settings.touch(connection)


def _settle(connection: Connection, members: list[int], present: Collection[int]) -> None:
    originals = list(records.originals(connection, members))
    donors = [record for record in originals if record.id in present] or originals
    # A record that has been paid for stays the kept one, so that nothing is bought twice.
    paid = next((record for record in donors if calls.any_for(connection, record.id)), None)
    head = paid or donors[0]
    best = merge(head, donors)
    if paid:
        [seen] = records.load(connection, [paid.id])
        still_held = all(any(getattr(d, name) == value for d in donors) for name, value in seen.shown().items())
        if still_held and len(best.abstract) <= 2 * len(seen.abstract):
            for name in SHOWN_FIELDS:
                setattr(best, name, getattr(seen, name))
    for record in originals:
        records.place(connection, best if record is head else record, head.id, record is head and best != head)


def merge(head: Record, group: Sequence[Record]) -> Record:
    """The head with the best of each field: its own value, unless it has none or another's is fuller."""
    ordered = [head, *group]
    best = replace(head, fields={name: value for record in ordered[::-1] for name, value in record.fields.items()})
    for name in (*TEXT_FIELDS, *LIST_FIELDS):
        values = [value for record in ordered if (value := getattr(record, name))]
        if name == "title":
            # Some databases cut titles short, or give them in capitals.
            whole = 0.9 * max(map(len, values), default=0)
            values.sort(key=lambda title: (title.isupper(), len(title) < whole))
        elif name in _FULLER_IS_BETTER or name in LIST_FIELDS:
            values.sort(key=lambda value: -len(value))
        if values:
            setattr(best, name, values[0])
    # A table's own "journal" column must not hide the merged value.
    best.fields = {
        name: value
        for name, value in best.fields.items()
        if name not in (*TEXT_FIELDS, *LIST_FIELDS) or getattr(best, name) == getattr(head, name)
    }
    return best


def doubtful(connection: Connection) -> list[Link]:
    """One pair for any two groups that may be the same and that no person has ruled on."""
    kept = records.kept_ids(connection)
    between = [
        (frozenset((kept[link.first], kept[link.second])), link)
        for link in links.load(connection)
        if link.first in kept and link.second in kept and kept[link.first] != kept[link.second]
    ]
    ruled = {groups_ for groups_, link in between if link.state == DIFFERENT}
    waiting = {groups_: link for groups_, link in between[::-1] if link.state == DOUBTFUL and groups_ not in ruled}
    return sorted(waiting.values())


def groups(connection: Connection) -> list[list[int]]:
    found: dict[int, list[int]] = {}
    for record_id, kept_id in records.kept_ids(connection).items():
        if record_id != kept_id:
            found.setdefault(kept_id, [kept_id]).append(record_id)
    return sorted(found.values())


def link(connection: Connection, first: int, second: int) -> None:
    if first == second:
        raise InputError("Give the numbers of two different records.")
    ones, others = (records.group(connection, deciding.kept_id(connection, end)) for end in (first, second))
    crossing = {tuple(sorted(pair)) for pair in product(ones, others)}
    for earlier in links.load(connection):
        if earlier.state == DIFFERENT and earlier[:2] in crossing:
            links.put(connection, earlier.first, earlier.second, SAME, "Linked by a person")
    links.put(connection, first, second, SAME, "Linked by a person")
    regroup(connection)


def unlink(connection: Connection, record_id: int, other: int | None) -> None:
    members = records.group(connection, deciding.kept_id(connection, record_id))
    if other is None or other in members:
        kept = records.kept_ids(connection, members)
        # The rest stay together, even if this record was what joined them.
        for one, two in pairwise(member for member in kept if member != record_id):
            links.put(connection, one, two, CERTAIN, "In one group")
    else:
        members = [deciding.kept_id(connection, other)]
    for member in members:
        if member != record_id:
            links.put(connection, record_id, member, DIFFERENT, "Kept apart by a person")
    regroup(connection)
