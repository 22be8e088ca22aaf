"""Finding the pairs of records that describe one publication, without comparing each with every other."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

from workbench.importing.citation import Citation, cite
from workbench.importing.evidence import Match, clash, compare
from workbench.records import Record

_SMALL_BLOCK = 20  # up to here, every member is compared with every other
_WINDOW = 3  # in a larger block, with this many on each side in sorted order
_VARIANTS = 60  # more ways of citing one paper than this are not believed
_DOUBTS = 5  # the most doubtful pairs that one record raises
_AMBIGUOUS = Match(False, "A close match, but it also matches a different publication")

# Records that share any of these are compared. The narrow ones still work when thousands share a title or a DOI.
_KEYS: tuple[Callable[[Citation], tuple[Hashable, ...]], ...] = (
    lambda c: (c.doi,),
    lambda c: (c.pmid,),
    lambda c: (c.title.key,),
    lambda c: (c.title.key[:24],),
    lambda c: (c.title.key[-24:],),
    lambda c: (c.volume, c.page),
    lambda c: (c.sketch[:8],),
    lambda c: (c.title.key, c.sketch[:4]),
    lambda c: (c.title.key, c.volume, c.page),
    lambda c: (c.title.key, c.year, c.authors[:1]),
    lambda c: (c.volume, c.page, c.authors[:1]),
)


class Pair(NamedTuple):
    first: int
    second: int
    certain: bool
    reason: str


def find_pairs(records: Iterable[Record], new: Collection[int], progress: Callable[[float], None]) -> list[Pair]:
    """Pairs with a record in `new`, enough to connect each group. `progress` is told the share that is done."""
    new = set(new)
    citations, ids, pairs = _distinct(records, new, progress)
    blocks = _blocks(citations)
    doubts: dict[int, int] = defaultdict(int)
    seen: set[int] = set()
    for start in range(len(citations)):
        if start % 500 == 0:
            progress(0.5 + 0.5 * start / len(citations))
        if start in seen or ids[start] not in new:
            continue
        for i, j, match in _explore(start, citations, blocks, seen):
            first, second = sorted((ids[i], ids[j]))
            if first not in new and second not in new:
                continue
            if not match.certain:
                if min(doubts[i], doubts[j]) >= _DOUBTS:
                    continue
                doubts[i] += 1
                doubts[j] += 1
            pairs.append(Pair(first, second, *match))
    progress(1.0)
    return sorted(pairs)


def _distinct(
    records: Iterable[Record], new: set[int], progress: Callable[[float], None]
) -> tuple[list[Citation], list[int], list[Pair]]:
    """Citations in an order of their own, each one's record, and the links that stand for exact copies."""
    copies: dict[Citation, list[int]] = defaultdict(list)
    for count, record in enumerate(records):
        copies[cite(record)].append(record.id)
        if count % 500 == 0:
            progress(0.5 * count / (count + len(new) + 1))  # the stream's length is not known
    citations, ids, pairs = [], [], []
    for citation in sorted(copies):
        members = sorted(copies[citation], key=lambda id_: (id_ in new, id_))
        match = compare(citation, citation) if len(members) > 1 else None
        if match and match.certain:
            head = members[0]
            pairs += [Pair(min(head, id_), max(head, id_), *match) for id_ in members[1:] if id_ in new]
            members = [head]
        citations += [citation] * len(members)
        ids += members
    return citations, ids, pairs


def _blocks(citations: list[Citation]) -> list[list[list[int]]]:
    """For each citation, the short lists of those that it is compared with."""
    blocks: list[list[list[int]]] = [[] for _ in citations]
    for key in _KEYS:
        sharing: dict[Hashable, list[int]] = defaultdict(list)
        for index, citation in enumerate(citations):
            if all(value := key(citation)):
                sharing[value].append(index)
        for members in sharing.values():
            if len(members) > _SMALL_BLOCK:
                for place, index in enumerate(members):
                    blocks[index].append(members[max(0, place - _WINDOW) : place + _WINDOW + 1])
            elif len(members) > 1:
                for index in members:
                    blocks[index].append(members)
    return blocks


def _explore(
    start: int, citations: list[Citation], blocks: list[list[list[int]]], seen: set[int]
) -> Iterator[tuple[int, int, Match]]:
    """The matches of all that certain links reach from one citation, earlier records included."""
    group, reached, found = [start], {start}, []
    for i in group:
        seen.add(i)
        for j in sorted(set().union(*blocks[i])):
            if j not in seen and (match := compare(citations[i], citations[j])):
                found.append((i, j, match))
                if match.certain and j not in reached:
                    reached.add(j)
                    group.append(j)
    # A sparse record can match two different papers. Then only links that cannot be such a bridge stay certain.
    variants = {citations[i]._replace(sketch=b"", figures=0) for i in group} if len(group) > 2 else set()
    mixed = len(variants) > _VARIANTS or any(clash(a, b) for a, b in combinations(variants, 2))
    for i, j, match in found:
        bridge = mixed and match.certain and not _inseparable(citations[i], citations[j])
        yield i, j, _AMBIGUOUS if bridge else match


def _inseparable(a: Citation, b: Citation) -> bool:
    if a.title.key != b.title.key or a.doi != b.doi:
        return False
    return bool(a.doi) or (a.pmid == b.pmid and bool(a.pmid or a.page) and (a.volume, a.page) == (b.volume, b.page))
