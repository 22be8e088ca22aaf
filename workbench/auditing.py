"""Drawing and extending an audit's sample."""

import random
import secrets

from workbench.analysis import audits, recall
from workbench.analysis.recall import RoundRecall
from workbench.analysis.verdicts import Board
from workbench.errors import InputError
from workbench.storage import audits as stored
from workbench.storage.database import Connection


def chosen(rounds: list[RoundRecall], search_round: int | None) -> RoundRecall:
    """By default the latest."""
    for entry in reversed(rounds):
        if search_round in (None, entry.search_round):
            return entry
    raise InputError(f"There are no records{f' in search round {search_round}' if search_round else ''}. Import some.")


def start(connection: Connection, board: Board, size: int | None, search_round: int | None, draws: int) -> None:
    if not 1 <= draws <= 10:
        raise InputError("Plan from 1 to 10 draws.")
    current = chosen(recall.status(connection, board, draws), search_round)
    plan = current.plan
    if plan.obstacle:
        raise InputError(plan.obstacle)
    size = max(1, plan.size) if size is None else size
    if not 1 <= size <= plan.pool:
        raise InputError(f"The sample must be from 1 to {plan.pool:,} records, the number that are unread.")
    states = recall.by_round(connection, board)[current.search_round]
    pool = [state.id for state in states if audits.in_pool(state)]
    # The seed is reported but never chosen, or a sample could be rehearsed on a copy of the project.
    seed = secrets.randbelow(10**9)
    random.Random(seed).shuffle(pool)
    frozen = (pool, audits.scope_hash(states), audits.criteria_hash(board.panel))
    audit = stored.StoredAudit(0, current.search_round, seed, *frozen, plan.target, plan.confidence, plan.draws, [], "")
    stored.add_draw(connection, stored.add(connection, audit), size)


def extend(connection: Connection, board: Board, size: int | None, search_round: int | None) -> None:
    current = chosen(recall.status(connection, board), search_round)
    if not current.audits:
        raise InputError("There is no audit to extend. Start one first.")
    audit = current.audits[-1]
    if audit.void:
        raise InputError(f"The audit cannot be extended, because {audit.void}. Start a new one.")
    if not audit.finished:
        raise InputError("Screen the sample that was drawn before you extend it.")
    if not current.plan.draws_left:
        raise InputError("Every planned draw has been used. Only reading the rest can show more.")
    size = audit.needed if size is None else size
    if not audit.sampled < size <= audit.pool:
        raise InputError(f"The whole sample must be larger than {audit.sampled:,}, and at most {audit.pool:,}.")
    stored.add_draw(connection, audit.stored.id, size)
