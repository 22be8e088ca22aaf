"""Who decided what, and when. It holds no abstract, nor any model's quote from one, so that it can be published."""

from collections.abc import Iterator
from typing import BinaryIO

from workbench.analysis import full_text, people
from workbench.analysis.verdicts import Board, State
from workbench.reporting import exports
from workbench.storage import decisions, records, retrievals, studies
from workbench.storage.database import Connection
from workbench.storage.decisions import Decision

_RECORD = ("record_id", "title", "year", "doi", "abstract_verdict", "full_text_verdict")
_ENTRY = ("stage", "origin", "person", "verdict", "status", "reason", "note", "saw_models", "protocol_version", "time")

_Entry = dict[str, object]


def _by_panel(board: Board, state: State) -> _Entry:
    votes = (
        f"{board.panel.label(vote.seat)}: {vote.verdict or ('abstained' if vote.review else vote.state)}"
        + (f" ({vote.gate})" if vote.gate and state.report else "")
        for vote in state.panel.votes
    )
    return {
        "stage": board.panel.stage,
        "origin": "advice" if state.report else "panel" if state.panel.votes else "none",
        "verdict": state.panel.verdict,
        "status": "" if state.report else "replaced" if state.people.verdict else "stands",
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


def _states(history: list[retrievals.Retrieval], report: State | None) -> Iterator[_Entry]:
    for entry in history:
        stands = entry is history[-1] and report and full_text.retrieval(report)
        yield {
            "stage": "full_text",
            "origin": "retrieval",
            "person": entry.person,
            "verdict": entry.state or "clear",
            "status": "stands" if stands else "replaced" if entry.state else "",
            "note": entry.note,
            "time": entry.created_at,
        }


def _groupings(history: list[tuple[list[int], str, str]]) -> Iterator[_Entry]:
    for others, person, time in history:
        note = f"One study with record{'s' * (len(others) > 1)} {', '.join(map(str, others))}"
        said = {"verdict": "group", "note": note} if others else {"verdict": "ungroup"}
        yield {"stage": "full_text", "origin": "study", "person": person, "time": time, **said}


def _rows(connection: Connection, board: Board, reports: Board) -> Iterator[list[object]]:
    kept, histories = records.kept_ids(connection), decisions.by_group(connection, None)
    marked, grouped = retrievals.history(connection, None), studies.history(connection)
    for record in records.load(connection, kept):
        state, report = board.states[kept[record.id]], reports.states.get(kept[record.id])
        entries: list[_Entry] = [{"origin": "duplicate", "note": f"Duplicate of record {state.id}"}]
        if record.id == state.id:
            entries = [_by_panel(board, state)] if state.panel.votes or not state.people.verdict else []
            entries += [_by_panel(reports, report)] if report and report.panel.votes else []
            entries += _by_people(histories.get(state.id, []))
            entries += [*_states(marked.get(state.id, []), report), *_groupings(grouped.get(state.id, []))]
        verdicts = (state.verdict, report.verdict if report else "")
        for entry in entries:
            yield [record.id, record.title, record.year, record.doi, *verdicts, *map(entry.get, _ENTRY)]


def write(file: BinaryIO, connection: Connection, board: Board, reports: Board) -> None:
    exports.write_table(file, (*_RECORD, *_ENTRY), _rows(connection, board, reports))
