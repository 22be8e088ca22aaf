"""The panel's side of one record: who is due, what each said, and what that adds up to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from workbench.protocol import Protocol, Reviewer, Round, Stage
from workbench.records import digest
from workbench.reviewing import evidence
from workbench.storage.protocols import StoredProtocol
from workbench.storage.records import Member
from workbench.storage.reviews import Failure, Review


@dataclass(frozen=True, eq=False, slots=True)
class Seat:
    """One reviewer in one round."""

    round: Round
    reviewer: Reviewer
    version_id: int
    is_llm: bool
    is_embedded: bool

    @property
    def prefix(self) -> str:
        return f"round-{self.round.name}_{self.reviewer.name}"


class Vote(NamedTuple):
    seat: Seat
    shown: str  # a hash of all that the reviewer is shown
    review: Review | None = None
    failure: Failure | None = None
    verdict: str | None = None  # None while there is no review, or when the reviewer abstains
    gate: str | None = None  # why the verdict is unsure though the score is not

    @property
    def state(self) -> Literal["done", "failed", "pending"]:
        return "done" if self.review else "failed" if self.failure else "pending"

    @property
    def score(self) -> float | None:
        return self.review.score if self.review else None


class Outcome(NamedTuple):
    votes: tuple[Vote, ...] = ()
    verdict: str = "pending"
    disagreement: bool = False  # voters of one round gave differing verdicts
    gap: float = 0.0  # between the highest and lowest score of such a round
    failed: bool = False
    priority: float | None = None


UNSEEN = Outcome()


def verdict_of(score: float) -> str:
    return "exclude" if score < 2.5 else "include" if score >= 3.5 else "unsure"


class Panel:
    """The rounds of one stage of a stored protocol."""

    def __init__(self, stored: StoredProtocol | None, stage: Stage = "abstract") -> None:
        self.protocol = stored.protocol if stored else Protocol()
        self.protocol_id = stored.id if stored else None
        self.stage = stage
        self.rounds = [
            (round_, [self._seat(round_, name, stored.versions[round_.name][name]) for name in round_.reviewers])
            for round_ in self.protocol.schedule
            if stored and round_.stage == stage
        ]
        self.seats = [seat for _, seats in self.rounds for seat in seats]

    def _seat(self, round_: Round, name: str, version_id: int) -> Seat:
        reviewer = self.protocol.reviewer(name)
        return Seat(round_, reviewer, version_id, reviewer.is_llm, reviewer.is_embedded)

    def label(self, seat: Seat) -> str:
        """The reviewer's name, with the round if it sits in several."""
        name = seat.reviewer.name
        repeated = sum(other.reviewer.name == name for other in self.seats) > 1
        return f"{name} ({seat.round.name})" if repeated else name

    def assess(self, member: Member, reviews: Sequence[Review], failures: Sequence[Failure]) -> Outcome:
        votes: list[Vote] = []
        verdict: str | None = None
        split = disagreement = pending = failed = False
        gap = 0.0
        for round_, seats in self.rounds:
            if round_.when != "always" or round_.sees:
                # Going on without a missing answer would mean paying for this round again once it came.
                if pending or failed:
                    break
                if not (round_.when == "always" or (split if round_.when == "disagreement" else verdict == "unsure")):
                    continue
            seen = [_identity(vote) for vote in votes if vote.seat.round.name in round_.sees]
            cast = [self._vote(seat, member, seen, reviews, failures) for seat in seats]
            votes += cast
            for vote in cast:
                if vote.review is None:
                    failed, pending = failed or bool(vote.failure), pending or not vote.failure
            if verdicts := {vote.verdict for vote in cast if vote.verdict}:
                split = len(verdicts) > 1
                verdict = "unsure" if split else verdicts.pop()
                swayed = member.flagged and any(vote.seat.is_llm for vote in votes)
                if swayed or (verdict == "exclude" and not member.has_abstract):
                    verdict = "unsure"
                if split:
                    scores = [vote.score for vote in cast if vote.verdict and vote.score is not None]
                    disagreement, gap = True, max(gap, max(scores) - min(scores))
        if not votes:
            return UNSEEN
        ranks = [vote.review.priority for vote in votes if vote.review and vote.review.priority is not None]
        priority = round(sum(ranks) / len(ranks), 6) if ranks else None
        if self.protocol.priority_cutoff is not None and priority is not None:
            verdict = _by_cutoff(member, votes, priority >= self.protocol.priority_cutoff)
        verdict = "unsure" if failed else "pending" if pending or verdict is None else verdict
        return Outcome(tuple(votes), verdict, disagreement, gap, failed, priority)

    def _vote(
        self, seat: Seat, member: Member, seen: list[object], reviews: Sequence[Review], failures: Sequence[Failure]
    ) -> Vote:
        if seat.is_embedded:
            shown = member.content_hash
            # Its scores depend on the whole set; the latest stand until they are made again.
            own = [entry for entry in reviews if entry.version_id == seat.version_id and entry.shown.startswith(shown)]
            review = max(own, default=None)
        else:
            shown = member.content_hash if seat.is_llm else member.fields_hash
            if seen and seat.is_llm:
                shown = digest([shown, seen])
            review = None
            for entry in reviews:
                if entry.version_id == seat.version_id and entry.shown == shown:
                    review = entry
        if review is None:
            failed = [entry for entry in failures if entry.version_id == seat.version_id and entry.shown == shown]
            return Vote(seat, shown, None, failed[-1] if failed else None)
        if review.score is None:
            return Vote(seat, shown, review)
        verdict = verdict_of(review.score)
        gate = evidence.gate(verdict, review.evidence, self.protocol.gates) if review.evidence else None
        return Vote(seat, shown, review, None, "unsure" if gate else verdict, gate)


def _by_cutoff(member: Member, votes: Sequence[Vote], reached: bool) -> str:
    """Whatever could not be excluded by a vote is not excluded by a cut-off either."""
    if member.flagged or not (reached or (member.has_abstract and not any(vote.gate for vote in votes))):
        return "unsure"
    return "include" if reached else "exclude"


def _identity(vote: Vote) -> object:
    """What stands for an earlier answer in the hash. Free reviews are made again, so their score does."""
    assert vote.review
    return [vote.seat.reviewer.name, vote.review.id if vote.seat.is_llm else vote.review.score]
