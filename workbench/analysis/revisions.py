"""What an edit of the criteria did to a review."""

from dataclasses import dataclass

from workbench.analysis import verdicts
from workbench.analysis.panel import Panel
from workbench.analysis.verdicts import Board
from workbench.storage import protocols, reviews
from workbench.storage.database import Connection


@dataclass(frozen=True)
class ChangedVerdict:
    record_id: int
    before: str
    after: str


@dataclass(frozen=True)
class OlderDecision:
    record_id: int
    verdict: str
    person: str


@dataclass(frozen=True)
class Changes:
    verdicts: list[ChangedVerdict]  # the panel's, against the last run under other criteria
    decisions: list[OlderDecision]  # they still stand


def outdated_protocols(connection: Connection) -> set[int]:
    """The protocols whose criteria differ from today's."""
    history = protocols.history(connection)
    return {
        entry.id
        for entry in history
        if entry.protocol.criteria.numbered() and entry.protocol.criteria != history[-1].protocol.criteria
    }


def changes(connection: Connection, board: Board) -> Changes:
    outdated = outdated_protocols(connection)
    changed = []
    if earlier := [key for key in protocols.were_run(connection) if key in outdated]:
        panel = Panel(protocols.load(connection, earlier[-1]))
        # The rest were pending. After a pilot, that is nearly all.
        for then in verdicts.stream(connection, panel, reviews.attempted_by(connection, panel.version_ids)):
            before, after = then.panel.verdict, board.states.get(then.id, then).panel.verdict
            if before != after and "pending" not in (before, after):
                changed.append(ChangedVerdict(then.id, before, after))
    older = [
        OlderDecision(key, decision.verdict or "", decision.person)
        for key in sorted(board.decided)
        for decision in board.states[key].people.standing
        if decision.protocol_id in outdated
    ]
    return Changes(changed, older)
