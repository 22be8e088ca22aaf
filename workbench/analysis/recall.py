"""Stopping and audits for each search round. An update stands alone, so old includes cannot hide new misses."""

from collections import defaultdict
from dataclasses import dataclass

from workbench.analysis import audits, bounds, stopping
from workbench.analysis.audits import Audit
from workbench.analysis.stopping import Stopping
from workbench.analysis.verdicts import Board, State
from workbench.storage import audits as stored_audits
from workbench.storage import decisions, imports, settings
from workbench.storage.database import Connection
from workbench.wording import percent, plural

SCOPE = (
    "A bound covers the retrieved records that these screeners would pass on title and abstract. It says nothing of "
    "studies that the search missed, or that the screeners got wrong."
)
DEFAULT_DRAWS = 2


@dataclass(frozen=True)
class Plan:
    """What an audit would take, said before it is drawn."""

    records: int
    pool: int
    found: int
    unread_includes: int  # the panel's, which people must read first
    target: float
    confidence: float
    draws: int
    draws_left: int

    @property
    def size(self) -> int:
        level = audits.draw_confidence(self.confidence, self.draws)
        return bounds.sample_needed(self.found, self.pool, self.target, level)

    @property
    def obstacle(self) -> str:
        if self.unread_includes:
            return (
                f"First read the panel's includes: {self.unread_includes:,} are left. A bulk decision is not reading."
            )
        if not self.pool:
            return "People have read every record, so there is nothing to audit."
        if not self.draws_left:
            return f"All {plural(self.draws, 'planned draw')} have been used. Only reading the rest can show more."
        return ""

    @property
    def statement(self) -> str:
        size = self.size
        total = self.records - self.pool + size
        saving = 1 - total / self.records
        small = " That saves little, as is usual for a small review or few includes." if saving < 0.25 else ""
        return (
            f"With {plural(self.found, 'include')} found, showing {percent(self.target)} recall at "
            f"{percent(self.confidence)} confidence takes a sample of {size:,} of the {self.pool:,} unread records, if "
            f"it holds no missed study. You would then have read {total:,} of {self.records:,}, "
            f"{percent(saving, down=True)} fewer than reading everything.{small}"
        )


@dataclass(frozen=True)
class RoundRecall:
    search_round: int
    stopping: Stopping
    audits: list[Audit]
    plan: Plan


def by_round(connection: Connection, board: Board) -> dict[int, list[State]]:
    rounds, grouped = imports.search_rounds(connection), defaultdict(list)
    for state in board.states.values():
        grouped[rounds.get(state.id, 1)].append(state)
    return dict(sorted(grouped.items()))


def goal(connection: Connection) -> tuple[float, float]:
    """The recall and the confidence that the review aims for."""
    target, confidence = settings.get(connection, "recall_goal", (0.95, 0.95))
    return target, confidence


def status(connection: Connection, board: Board, draws: int = DEFAULT_DRAWS) -> list[RoundRecall]:
    """`draws` shapes the plan of a search round that has no audit yet."""
    grouped, stored = by_round(connection, board), stored_audits.load(connection)
    target, confidence = goal(connection)
    found = []
    for search_round in sorted({*grouped, *(audit.search_round for audit in stored)}):
        states = grouped.get(search_round, [])
        own = [audit for audit in stored if audit.search_round == search_round]
        assessed = [
            audits.assess(
                audit,
                board.panel,
                states,
                decisions.by_group(connection, audit.pool[: audit.sizes[-1]]),
                audit is not own[-1],
            )
            for audit in own
        ]
        pool = [state for state in states if audits.in_pool(state)]
        # The first audit declares the error budget, and every later draw must live within it.
        budget = (own[0].target, own[0].confidence, own[0].draws) if own else (target, confidence, draws)
        plan = Plan(
            len(states),
            len(pool),
            sum(map(audits.confirmed, states)),
            sum(state.panel.verdict == "include" for state in pool),
            *budget,
            draws_left=budget[2] - sum(len(audit.sizes) for audit in own),
        )
        found.append(RoundRecall(search_round, stopping.test(states, target, confidence), assessed, plan))
    return found
