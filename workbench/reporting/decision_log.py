"""Who decided what, and when. It holds no abstract, nor any model's quote from one, so that it can be published."""

from collections.abc import Iterator
from typing import BinaryIO

from workbench.analysis import people
from workbench.analysis.verdicts import Board, State
from workbench.reporting import exports
from workbench.storage import decisions, records
from workbench.storage.database import Connection
from workbench.storage.decisions import Decision

_RECORD = ("record_id", "title", "year", "doi", "abstract_verdict")
_ENTRY = ("stage", "origin", "person", "verdict", "status", "reason", "note", "saw_models", "protocol_version", "time")

_Entry = dict[str, object]


def _by_panel(board: Board, state: State) -> _Entry:
    votes = (
        f"{board.panel.label(vote.seat)}: {vote.verdict or ('abstained' if vote.review else vote.state)}"
        for vote in state.panel.votes
    )
    return {
        "stage": "abstract",
        "origin": "panel" if state.panel.votes else "none",
        "verdict": state.panel.verdict,
        "status": "replaced" if state.people.verdict else "stands",
        "note": "; ".join(votes),
        "protocol_version": board.panel.protocol_id,
    }


def _by_people(history: list[Decision]) -> Iterator[_Entry]:
    undone = {decision.undoes for decision in history}
    stages = {decision.stage for decision in history}
    standing = {decision.id for stage in stages for decision in people.combine(history, stage).standing}
    for decision in history:
        status = "undone" if decision.action_id in undone else "stands" if decision.id in standing else "replaced"
        yield decision._asdict() | {
            "verdict": decision.verdict or ("undo" if decision.undoes else "clear"),
            "status": status if decision.verdict or status == "undone" else "",
            "saw_models": "yes" if decision.saw_models else "no",
            "protocol_version": decision.protocol_id,
            "time": decision.created_at,
        }


def _rows(connection: Connection, board: Board) -> Iterator[list[object]]:
    kept, histories = records.kept_ids(connection), decisions.by_group(connection, None)
    for record in records.load(connection, kept):
        state = board.states[kept[record.id]]
        entries: list[_Entry] = [{"origin": "duplicate", "note": f"Duplicate of record {state.id}"}]
        if record.id == state.id:
            entries = [_by_panel(board, state)] if state.panel.votes or not state.people.verdict else []
            entries += _by_people(histories.get(state.id, []))
        for entry in entries:
            yield [record.id, record.title, record.year, record.doi, state.verdict, *map(entry.get, _ENTRY)]


def write(file: BinaryIO, connection: Connection, board: Board) -> None:
    exports.write_table(file, (*_RECORD, *_ENTRY), _rows(connection, board))
