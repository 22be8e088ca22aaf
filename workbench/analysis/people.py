"""What the people who read a record have decided."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from workbench.storage.decisions import Decision

UNREAD = ("bulk", "import")  # origins of decisions that nobody made by reading the record here


class People(NamedTuple):
    standing: tuple[Decision, ...] = ()  # each person's decision that still counts
    verdict: str | None = None
    conflict: bool = False
    adjudicated: bool = False

    def decided_by(self, person: str) -> bool:
        return any(decision.person == person for decision in self.standing)

    @property
    def readings(self) -> list[Decision]:
        return [decision for decision in self.standing if decision.origin not in UNREAD] if self.standing else []

    def enough(self, needed: int) -> bool:
        return self.adjudicated or len({decision.person for decision in self.standing}) >= needed


NOBODY = People()


def standing(history: Sequence[Decision]) -> list[Decision]:
    """Each person's latest decision that was not undone or cleared."""
    undone = {decision.undoes for decision in history}
    kept: list[Decision] = []
    for decision in history:
        if decision.undoes or decision.action_id in undone:
            continue
        # A decision replaces only what its author could see: two made before a link both stand, and may clash.
        # And a ruling leaves its author's own first decision standing, as the record of what they thought.
        ruling = decision.origin == "adjudication"
        kept = [
            earlier
            for earlier in kept
            if earlier.person != decision.person
            or earlier.record_id not in decision.covers
            or (ruling and earlier.origin != "adjudication")
        ]
        if decision.verdict:
            kept.append(decision)
    return kept


def combine(history: Sequence[Decision], stage: str) -> People:
    decisions = standing([decision for decision in history if decision.stage == stage])
    if not decisions:
        return NOBODY
    rulings = [decision for decision in decisions if decision.origin == "adjudication"]
    counted: Collection[Decision] = decisions
    if rulings:
        # A ruling settles what came before it; a later decision that differs opens the conflict again.
        ruling = rulings[-1]
        counted = [entry for entry in decisions if entry.id >= ruling.id or entry.record_id not in ruling.covers]
    verdicts = {decision.verdict for decision in counted}
    conflict = len(verdicts) > 1
    return People(tuple(decisions), "unsure" if conflict else verdicts.pop(), conflict, bool(rulings) and not conflict)


def without_bulk(decided: People, stage: str) -> People:
    """What stands when bulk decisions, which say nothing of a record's text, are left out."""
    rest = [decision for decision in decided.standing if decision.origin != "bulk"]
    return decided if len(rest) == len(decided.standing) else combine(rest, stage)
