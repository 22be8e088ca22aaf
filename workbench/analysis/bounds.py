"""Hypergeometric statistics of what was missed. SciPy is imported late: it takes a second."""

import math
from bisect import bisect_left
from collections.abc import Sequence

from workbench.errors import InputError


def check_share(name: str, value: float) -> None:
    if not 0 < value < 1:
        raise InputError(f"The {name} must lie between 0 and 1, such as 0.95.")


def most_in_pool(pool: int, sampled: int, hits: int, confidence: float) -> int:
    """The largest number of includes in the pool that the sample does not rule out."""
    from scipy.stats import hypergeom

    if not sampled:
        return pool
    possible = range(hits, pool - (sampled - hits) + 1)
    ruled_out = bisect_left(
        possible, True, key=lambda count: bool(hypergeom.cdf(hits, pool, count, sampled) <= 1 - confidence)
    )
    return hits + ruled_out - 1


def recall_bound(found: int, pool: int, sampled: int, hits: int, confidence: float = 0.95) -> float:
    """The exact one-sided lower bound on recall.

    `found` includes were confirmed outside a `pool` of unread records. A random sample of `sampled` from the pool
    held `hits` more, which then count as found.
    """
    check_share("confidence", confidence)
    if not (found >= 0 and 0 <= hits <= sampled <= pool and all(n % 1 == 0 for n in (found, pool, sampled, hits))):
        raise InputError("The counts must be whole numbers, with 0 <= hits <= sampled <= pool and found >= 0.")
    most = found + most_in_pool(int(pool), int(sampled), int(hits), confidence)
    return float((found + hits) / most) if most else 1.0


def sample_needed(found: int, pool: int, target: float, confidence: float, hits: int = 0) -> int:
    """The smallest sample that shows the target recall, if it holds no more than `hits` includes."""
    sizes = range(hits, pool + 1)
    return hits + bisect_left(
        sizes, True, key=lambda n: recall_bound(found, pool, n, hits, confidence) >= target - 1e-12
    )


def stopping_p(labels: Sequence[bool], total: int, target: float, found_before: int = 0) -> float:
    """Callaghan and Müller-Hansen's p-value for "recall is below the target", from labels in the order read.

    `total` counts those records and all that are unread. `found_before` includes were found outside both.
    """
    import numpy as np
    from scipy.stats import hypergeom

    if not len(labels):
        return 0.0 if not total else 1.0
    found = found_before + sum(labels)
    # Each stretch that ends at the latest record is treated as a random sample of what was unread when it began.
    hits = np.cumsum(np.asarray(labels, dtype=int)[::-1])
    sizes = np.arange(1, len(labels) + 1)
    # Of the stretches with the same number of includes the longest says most, so the others need no computing.
    longest = np.append(hits[1:] != hits[:-1], True)
    hits, sizes = hits[longest], sizes[longest]
    fewest_missed = math.floor(found / target + 1e-9) + 1 - found
    if fewest_missed > total - len(labels):
        return 0.0
    return float(hypergeom.cdf(hits, total - len(labels) + sizes, fewest_missed + hits, sizes).min())
