"""The panel's side of one record: who is due, what each said, and what that adds up to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from workbench.analysis import rules
from workbench.analysis.gating import Gatekeeper
from workbench.protocol import Gates, Protocol, Reviewer, Round, Stage, outputs
from workbench.protocol.filters import Filter
from workbench.protocol.rounds import SO_FAR, Output
from workbench.records import digest
from workbench.reviewing import answers
from workbench.reviewing.columns import SCORE_OF
from workbench.storage.protocols import StoredProtocol
from workbench.storage.records import Member
from workbench.storage.reviews import Failure, Review

Cells = Mapping[str, str]
_make = tuple.__new__  # a named tuple from all its fields, in half the time that its constructor takes


@dataclass(frozen=True, eq=False, slots=True)
class Seat:
    """One reviewer in one round."""

    round: Round
    reviewer: Reviewer
    version_id: int
    gates: Gates
    is_llm: bool
    is_embedded: bool
    votes: bool
    columns: tuple[str, ...]  # those that it is shown besides the usual
    advises: bool  # it is of the evidence kind
    maps: bool  # it has its own mapping from answer to verdict

    @property
    def prefix(self) -> str:
        return f"round-{self.round.name}_{self.reviewer.name}"


class Vote(NamedTuple):
    seat: Seat
    shown: str  # a hash of all that the reviewer is shown
    review: Review | None = None
    failure: Failure | None = None
    verdict: str | None = None  # None while there is no review, or when the reviewer abstains or has no vote
    gate: str | None = None  # why the verdict is unsure though the score is not
    score: float | None = None  # 1 to 5

    @property
    def state(self) -> Literal["done", "failed", "pending"]:
        return "done" if self.review else "failed" if self.failure else "pending"

    @property
    def values(self) -> dict[str, Any]:
        """The outputs that a filter can compare."""
        return answers.values(self.seat.reviewer, self.review, self.seat.gates) if self.review else {}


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


class _Entry(NamedTuple):
    """How records enter a round."""

    filter: Filter | None
    outputs: dict[str, Output]
    waits: bool  # for the rounds before it
    decides: bool  # it, or a later round, has a voter


class Panel:
    """The rounds of one stage of a stored protocol."""

    def __init__(self, stored: StoredProtocol | None, stage: Stage = "abstract") -> None:
        self.protocol = protocol = stored.protocol if stored else Protocol()
        self.protocol_id = stored.id if stored else None
        self.stage = stage
        self.before = Panel(stored) if stage == "full_text" else None
        # With no reviewer of abstracts, there would be no includes to take.
        self.takes_all = bool(self.before and stored and not self.before.seats)
        self.rounds = [
            (round_, [self._seat(round_, name, stored.versions[round_.name][name]) for name in round_.reviewers])
            for round_ in protocol.schedule
            if stored and round_.stage == stage
        ]
        self.seats: list[Seat] = [seat for _, seats in self.rounds for seat in seats]
        self.version_ids = {seat.version_id for seat in self.seats}
        self.gatekeeper = Gatekeeper(protocol.gates)
        self._steps = [
            (round_, seats, round_.rule or protocol.rule, self._entry(number))
            for number, (round_, seats) in enumerate(self.rounds)
        ]
        self._cutoff = None if self.before else protocol.priority_cutoff
        # The cells that `assess` needs. Most panels need none, and then no record is loaded.
        self.columns = {column for seat in self.seats for column in seat.columns}
        self.columns.update(column for round_, _ in self.rounds for column in protocol.filter_columns(round_))

    def _seat(self, round_: Round, name: str, version_id: int) -> Seat:
        reviewer = self.protocol.seated(round_, name)
        columns = tuple(reviewer.chosen_columns) if reviewer.is_llm else ()
        facts = (reviewer.is_llm, reviewer.is_embedded, reviewer.votes, columns)
        return Seat(
            round_, reviewer, version_id, self.protocol.gates, *facts, reviewer.kind == "evidence", bool(reviewer.vote)
        )

    def _entry(self, number: int) -> _Entry:
        round_ = self.rounds[number][0]
        chooses = round_.filter
        reads_answers = bool(chooses and set(chooses.names).difference(self.protocol.filter_columns(round_)))
        decides = any(seat.votes for _, seats in self.rounds[number:] for seat in seats)
        known = self.protocol.outputs_before(round_) if reads_answers else {}
        return _Entry(chooses, known, reads_answers or bool(round_.sees), decides)

    def label(self, seat: Seat) -> str:
        """The reviewer's name, with the round if it sits in several."""
        name = seat.reviewer.name
        repeated = sum(other.reviewer.name == name for other in self.seats) > 1
        return f"{name} ({seat.round.name})" if repeated else name

    def assess(self, member: Member, reviews: Sequence[Review], failures: Sequence[Failure], cells: Cells) -> Outcome:
        # This runs for every record when a project is opened, so the usual case builds as little as it can.
        votes: list[Vote] = []
        missing: list[Vote] = []
        voters: list[Vote] = []  # of the last round that had any
        verdict: str | None = None
        disagreement = held_up = False
        gap = 0.0
        for round_, seats, rule, entry in self._steps:
            if missing and entry.waits:
                # Going on without a missing answer would mean paying for this round again once it came.
                held_up = entry.decides
                break
            if entry.filter and not entry.filter.holds(_SoFar(entry.outputs, votes, voters, verdict, cells).get):
                continue
            seen = [_identity(vote) for vote in votes if vote.seat.round.name in round_.sees] if round_.sees else None
            voting, said = [], []
            for seat in seats:
                votes.append(vote := self._vote(seat, member, seen, reviews, failures, cells))
                if vote.verdict:
                    voting.append(vote)
                    said.append(vote.verdict)
                elif vote.review is None:
                    missing.append(vote)
            if voting:
                voters, verdict = voting, said[0]
                split = said.count(verdict) < len(said)
                if split or rule == "mean":
                    scores, gated = [vote.score or 0 for vote in voting], any(vote.gate for vote in voting)
                    verdict = rules.combine(rule, said, scores, self.protocol.mean_cutoff, gated)
                    if split:
                        disagreement, gap = True, max(gap, max(scores) - min(scores))
                swayed = member.flagged and any(vote.seat.is_llm for vote in votes)
                if swayed or (verdict == "exclude" and not member.has_abstract):
                    verdict = "unsure"
        if not votes:
            return UNSEEN
        priority = _priority(votes)
        if self._cutoff is not None and priority is not None:
            verdict = _by_cutoff(member, votes, priority >= self._cutoff)
        if missing and (awaited := [vote for vote in missing if held_up or vote.seat.votes]):
            verdict = "unsure" if any(vote.failure for vote in awaited) else None
        failed = bool(missing) and any(vote.failure for vote in missing)
        return _make(Outcome, (tuple(votes), verdict or "pending", disagreement, gap, failed, priority))

    def _vote(
        self,
        seat: Seat,
        member: Member,
        seen: list[object] | None,
        reviews: Sequence[Review],
        failures: Sequence[Failure],
        cells: Cells,
    ) -> Vote:
        if seat.is_embedded:
            shown = member.content_hash
            # Its scores depend on the whole set; the latest stand until they are made again.
            own = [entry for entry in reviews if entry.version_id == seat.version_id and entry.shown.startswith(shown)]
            review = max(own, default=None)
        else:
            shown = member.content_hash if seat.is_llm else member.fields_hash
            if seat.columns:
                shown = digest([shown, [cells[column] for column in seat.columns]])
            if seen and seat.is_llm:
                shown = digest([shown, seen])
            review = None
            for entry in reviews:
                if entry.version_id == seat.version_id and entry.shown == shown:
                    review = entry
        if review is None:
            failed = [entry for entry in failures if entry.version_id == seat.version_id and entry.shown == shown]
            return Vote(seat, shown, None, failed[-1] if failed else None)
        if seat.advises:
            return _advised(Vote(seat, shown, review))
        score = _mapped(seat, review) if seat.maps else review.score
        if score is None:
            return Vote(seat, shown, review)
        verdict = verdict_of(score)
        gate = self.gatekeeper.read(review.evidence).gates[verdict] if review.evidence else None
        return _make(Vote, (seat, shown, review, None, "unsure" if gate else verdict, gate, score))


class _SoFar(NamedTuple):
    """What a round's filter can read."""

    outputs: dict[str, Output]
    votes: list[Vote]
    voters: list[Vote]
    verdict: str | None
    cells: Cells

    def get(self, name: str) -> Any:
        if name in SO_FAR:
            scores = [vote.score or 0 for vote in self.voters]
            match name:
                case "verdict" | "unsure":
                    return self.verdict if name == "verdict" else self.verdict == "unsure"
                case "disagreement":
                    return len({vote.verdict for vote in self.voters}) > 1
                case "priority":
                    return _priority(self.votes)
            return None if not scores else sum(scores) / len(scores) if name == "mean" else max(scores) - min(scores)
        if not (wanted := self.outputs.get(name)):
            return self.cells[name]
        # A name without a round means the reviewer's latest answer.
        any_round = name == f"{wanted.reviewer}.{wanted.key}"
        for vote in reversed(self.votes):
            if vote.seat.reviewer.name == wanted.reviewer and (any_round or vote.seat.round.name == wanted.round):
                return ({"verdict": vote.verdict} | vote.values).get(wanted.key)
        return None


def _advised(vote: Vote) -> Vote:
    said = vote.values
    if not vote.seat.votes or said["gate"] == "no_documents":
        return vote._replace(gate=said["gate"])
    verdict = {"pass": "include", "fail": "exclude"}.get(said["status"], "unsure")
    return vote._replace(verdict=verdict, gate=said["gate"], score=SCORE_OF[verdict])


def _mapped(seat: Seat, review: Review) -> float | None:
    """The score from 1 to 5 that a reviewer's own mapping gives its answer."""
    reviewer = seat.reviewer
    assert reviewer.vote
    value = answers.values(reviewer, review, seat.gates).get(
        reviewer.vote.output or outputs.comparable(reviewer, ())[0]
    )
    if value is None and not seat.is_llm:
        return None  # a blank cell abstains
    verdict = reviewer.vote.verdict(value)
    return review.score if review.score and verdict_of(review.score) == verdict else SCORE_OF[verdict]


def _priority(votes: Sequence[Vote]) -> float | None:
    ranks = []
    for vote in votes:
        if not (review := vote.review):
            continue
        if review.priority is not None:
            ranks.append(review.priority)
        elif vote.score and review.score is None:
            ranks.append((vote.score - 1) / 4)
    return round(sum(ranks) / len(ranks), 6) if ranks else None


def _by_cutoff(member: Member, votes: Sequence[Vote], reached: bool) -> str:
    """Whatever could not be excluded by a vote is not excluded by a cut-off either."""
    if member.flagged or not (reached or (member.has_abstract and not any(vote.gate for vote in votes))):
        return "unsure"
    return "include" if reached else "exclude"


def _identity(vote: Vote) -> object:
    """What stands for an earlier answer in the hash. Free reviews are made again, so their score does."""
    assert vote.review
    return [vote.seat.reviewer.name, vote.review.id if vote.seat.is_llm else vote.review.score]
