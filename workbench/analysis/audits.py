"""What an audit shows: the only source of a bound on recall."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from workbench.analysis import bounds
from workbench.analysis.panel import Panel
from workbench.analysis.people import UNREAD
from workbench.analysis.verdicts import State
from workbench.records import digest
from workbench.reviewing.evidence import findings
from workbench.storage.audits import StoredAudit
from workbench.storage.decisions import Decision
from workbench.wording import percent, plural


def in_pool(state: State) -> bool:
    """No person has read it here. Bulk decisions and imported exclusions are not reading; a known include is found."""
    if not state.people.standing:
        return True
    known = state.verdict == "include" and any(decision.origin == "import" for decision in state.people.standing)
    return not (state.people.readings or known)


def confirmed(state: State) -> bool:
    return not in_pool(state) and state.verdict == "include"


def scope_hash(states: Sequence[State]) -> str:
    return digest([(state.id, state.member.content_hash) for state in states])


def criteria_hash(panel: Panel) -> str:
    return digest(panel.protocol.criteria.settings())


def draw_confidence(confidence: float, draws: int) -> float:
    """Each draw gets an equal share of the error, so the bound holds whichever of them is reported."""
    return 1 - (1 - confidence) / draws


@dataclass(frozen=True)
class Audit:
    stored: StoredAudit
    found: int
    screened: int  # of the sample
    rescued: list[tuple[int, str]]  # each hit, with what lost it
    bulk_in_pool: int
    seen_with_models: int
    hits_undone: int
    void: str  # why it can give no bound, if it cannot

    @property
    def pool(self) -> int:
        return len(self.stored.pool)

    @property
    def sampled(self) -> int:
        return self.stored.sizes[-1]

    @property
    def hits(self) -> int:
        return len(self.rescued)

    @property
    def finished(self) -> bool:
        return self.screened == self.sampled

    @property
    def level(self) -> float:
        return draw_confidence(self.stored.confidence, self.stored.draws)

    @property
    def bound(self) -> float | None:
        if self.void or not self.finished or not self.found + self.hits:
            return None
        return bounds.recall_bound(self.found, self.pool, self.sampled, self.hits, self.level)

    @property
    def needed(self) -> int:
        """The sample that would show the target, if it held no further include."""
        return bounds.sample_needed(self.found, self.pool, self.stored.target, self.level, self.hits)

    @property
    def statement(self) -> str:
        stored, bound = self.stored, self.bound
        steps = f" (extended from {', '.join(map(str, stored.sizes[:-1]))})" if stored.sizes[1:] else ""
        parts = [
            f"Audit {stored.id}, started {stored.started_at[:10]} with seed {stored.seed}, drew "
            f"{self.sampled:,}{steps} of {plural(self.pool, 'unread record')} at random."
        ]
        if self.hits:
            parts.append(f"It found studies that had been missed: {self.hits:,} of the {self.screened:,} screened.")
        elif self.screened:
            parts.append(f"It found no missed study among the {self.screened:,} screened.")
        if self.void:
            parts.append(f"It gives no bound, because {self.void}.")
        elif not self.finished:
            parts.append(f"It is unfinished, with {self.sampled - self.screened:,} left to screen, and gives no bound.")
        elif bound is None:
            parts.append("Recall cannot be computed, because no include has been found.")
        else:
            more = bounds.most_in_pool(self.pool, self.sampled, self.hits, self.level) - self.hits
            parts.append(
                f"With {plural(self.found + self.hits, 'include')} found, at most {more:,} more are among the unread, "
                f"so recall is at least {percent(bound, down=True)} ({percent(stored.confidence)} confidence, with the "
                f"error shared over {plural(stored.draws, 'planned draw')})."
            )
            if bound < stored.target - 1e-12:
                cause = "This does not show" if self.hits else "This sample is too small to show"
                parts.append(
                    f"{cause} {percent(stored.target)} recall: that needs {self.needed:,} with no further hit."
                )
        notes = {
            "Decided in bulk, and so counted as unread": self.bulk_in_pool,
            "Screened with model output visible": self.seen_with_models,
            "Marked as a hit and then undone": self.hits_undone,
        }
        return " ".join(parts + [f"{label}: {count:,}." for label, count in notes.items() if count])


def assess(
    stored: StoredAudit,
    panel: Panel,
    states: Sequence[State],
    history: Mapping[int, Sequence[Decision]],
    replaced: bool,
) -> Audit:
    """`states` are those of the audit's search round, and `history` holds the decisions on its sample."""
    pool, by_id = set(stored.pool), {state.id: state for state in states}
    outside = [state for state in states if state.id not in pool]
    rescued, screened, seen, undone_hits = [], 0, 0, 0
    for state in filter(None, map(by_id.get, stored.pool[: stored.sizes[-1]])):
        undone = {decision.undoes for decision in history.get(state.id, ())}
        # A hit stays a hit if someone later excludes it. Only an undo, for a slip of the finger, removes it.
        hits = [
            decision
            for decision in history.get(state.id, ())
            if decision.stage == "abstract"
            and decision.verdict in ("include", "unsure")
            and decision.origin not in UNREAD
        ]
        if any(decision.action_id not in undone for decision in hits):
            rescued.append((state.id, _lost_by(panel, state)))
        else:
            undone_hits += bool(hits)
        screened += bool(state.people.readings)
        seen += any(decision.saw_models for decision in state.people.readings[:1])
    void = ""
    if replaced:
        void = "a later audit replaced it"
    elif stored.criteria_hash != criteria_hash(panel):
        void = "the criteria have changed since it was drawn"
    elif stored.scope_hash != scope_hash(states):
        void = "records have been added, removed or linked since it was drawn"
    elif any(map(in_pool, outside)):
        void = "decisions made before it was drawn have been withdrawn, which changes its pool"
    bulk = sum(in_pool(state) and any(d.origin == "bulk" for d in state.people.standing) for state in states)
    return Audit(stored, sum(map(confirmed, outside)), screened, rescued, bulk, seen, undone_hits, void)


def _lost_by(panel: Panel, state: State) -> str:
    if state.panel.verdict != "exclude":
        return f"The panel's verdict was {state.panel.verdict}, and nobody had read it"
    failed = {
        finding.key
        for vote in state.panel.votes
        if vote.review and vote.review.evidence
        for finding in findings(vote.review.evidence)
        if finding.fails
    }
    reasons = [entry.reason for entry in panel.protocol.criteria.numbered() if entry.key in failed]
    return "; ".join(reasons) or "Low scores from reviewers who name no criterion"
