"""The stopping test: whether the queue "Most likely first" has run dry."""

from collections.abc import Sequence
from dataclasses import dataclass

from workbench.analysis import bounds
from workbench.analysis.verdicts import State
from workbench.wording import percent, plural

LIKELY = "likely"  # the only queue whose order the test may rely on
ASSUMPTION = (
    "The test assumes that the unread records are no richer in includes than those read last. It is a guide to when "
    "to stop; only an audit gives a bound."
)


@dataclass(frozen=True)
class Stopping:
    target: float
    confidence: float
    in_order: list[bool]  # for each record read in order, whether it was kept
    found: int  # includes and unsures among all that people read here
    unread: int  # the panel's exclusions and bulk decisions are among them
    unread_without_abstract: int
    p: float

    @property
    def met(self) -> bool:
        return bool(self.in_order and self.found) and not self.unread_without_abstract and self.p < 1 - self.confidence

    @property
    def statement(self) -> str:
        goal = f"{percent(self.target)} recall at {percent(self.confidence)} confidence"
        if not self.in_order:
            return 'The stopping test was not used: no record was read in the queue "Most likely first".'
        read = f"{plural(len(self.in_order), 'record')} read in order, with {self.unread:,} unread"
        if self.met:
            return f"The stopping test for {goal} is met (p = {self.p:.3f}; {read}). {ASSUMPTION}"
        if not self.found:
            return f"The stopping test cannot be computed until an include is found ({read})."
        if self.p < 1 - self.confidence:
            waiting = plural(self.unread_without_abstract, "record")
            return f"The stopping test for {goal} waits until people have read {waiting} without an abstract ({read})."
        return f"The stopping test for {goal} is not met (p = {self.p:.2f}; {read}): more includes may be unread."


def test(states: Sequence[State], target: float, confidence: float) -> Stopping:
    in_order: list[tuple[int, bool]] = []
    found = unread = no_abstract = 0
    for state in states:
        read = state.people.readings
        if not read:
            # An imported decision is neither: it was not read here, and the queue will not bring it up.
            if not (standing := state.people.standing) or all(decision.origin != "import" for decision in standing):
                unread += 1
                no_abstract += not state.member.has_abstract
            continue
        kept = state.verdict != "exclude"
        found += kept
        # Records without an abstract rank low whatever they are, so they say nothing about the ranking.
        if read[0].queue == LIKELY and read[0].origin == "queue" and state.member.has_abstract:
            in_order.append((read[0].id, kept))
    labels = [kept for _, kept in sorted(in_order)]
    p = bounds.stopping_p(labels, len(labels) + unread, target, found - sum(labels)) if labels else 1.0
    return Stopping(target, confidence, labels, found, unread, no_abstract, p)
