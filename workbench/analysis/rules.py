"""How the verdicts of one round's voters add up."""

from collections import Counter
from collections.abc import Sequence

from workbench.protocol.rounds import Rule


def combine(rule: Rule, verdicts: Sequence[str], scores: Sequence[float], cutoff: float, gated: bool) -> str:
    """Whatever a rule does not settle is unsure. `gated` says that a gate stopped one of the votes."""
    if rule == "majority":
        verdict, count = Counter(verdicts).most_common(1)[0]
        return verdict if 2 * count > len(verdicts) else "unsure"
    if rule == "any_include":
        return next(verdict for verdict in ("include", "unsure", "exclude") if verdict in verdicts)
    if rule == "mean":
        mean = round(sum(scores) / len(scores), 9)
        return "unsure" if gated or mean == cutoff else "include" if mean > cutoff else "exclude"
    return verdicts[0] if len(set(verdicts)) == 1 else "unsure"
