"""The results table: one row for each imported record, as every export and the DataFrame have it."""

import json
from collections.abc import Collection, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from workbench.analysis.panel import Seat, Vote
from workbench.analysis.verdicts import Board, State
from workbench.protocol import Protocol
from workbench.records import Record
from workbench.storage import annotations, imports, records, reviews, settings
from workbench.storage.database import Connection

if TYPE_CHECKING:
    import pandas as pd

_LEADING = ("record_id", "title", "abstract", "doi")
_TRAILING = (
    "duplicate_of",
    "verdict",
    "decided_by",
    "priority",
    "panel_verdict",
    "human_decisions",
    "human_reason",
    "human_note",
    "human_tags",
    "flag",
)
_BATCH = 500


class Row(NamedTuple):
    record: Record
    state: State
    cells: dict[str, Any]


class Results:
    def __init__(self, connection: Connection, board: Board) -> None:
        self._connection = connection
        self._board = board
        self._outputs = {seat: _output_keys(seat, board.panel.protocol) for seat in board.panel.seats}
        self._annotations = annotations.by_group(connection, None)
        answers = [f"{seat.prefix}_{key}" for seat, keys in self._outputs.items() for key in keys]
        ours = {*_LEADING, *_TRAILING, *answers}
        # A table's own "verdict" column, say from an earlier export, is kept beside ours.
        theirs = imports.columns(connection)
        self._theirs: dict[str, str] = {}
        for column in theirs:
            name = column
            while name in ours or (name != column and name in theirs) or name in self._theirs.values():
                name = f"imported_{name}"
            self._theirs[column] = name
        self.columns = [*_LEADING, *self._theirs.values(), *_TRAILING, *answers]

    def rows(self, verdicts: Collection[str] | None = None, duplicates: bool = True) -> Iterator[Row]:
        states = self._board.states
        wanted = (
            (record_id, kept_id)
            for record_id, kept_id in records.kept_ids(self._connection).items()
            if kept_id in states
            and (duplicates or kept_id == record_id)
            and (not verdicts or states[kept_id].verdict in verdicts)
        )
        while batch := dict(islice(wanted, _BATCH)):
            votes = [vote for kept_id in batch.values() for vote in states[kept_id].panel.votes]
            bodies = reviews.answers(self._connection, [vote.review.id for vote in votes if vote.review])
            for record in records.load(self._connection, batch):
                state = states[batch[record.id]]
                yield Row(record, state, self._cells(record, state, bodies))

    def _cells(self, record: Record, state: State, bodies: dict[int, dict[str, Any]]) -> dict[str, Any]:
        cells: dict[str, Any] = dict.fromkeys(self.columns)
        cells |= {"record_id": record.id, "title": record.title, "abstract": record.abstract, "doi": record.doi}
        cells |= {name: record.value(column) for column, name in self._theirs.items()}
        annotated = self._annotations.get(state.id, [])
        notes: list[Any] = [*state.people.standing, *annotated]
        standing, priority = state.people.standing, state.panel.priority
        cells |= {
            "duplicate_of": None if state.id == record.id else state.id,
            "verdict": state.verdict,
            "decided_by": state.decided_by,
            "priority": priority,
            "panel_verdict": state.panel.verdict,
            "human_decisions": "; ".join(f"{decision.person}: {decision.verdict}" for decision in standing),
            "human_reason": "; ".join(dict.fromkeys(decision.reason for decision in standing if decision.reason)),
            "human_note": "; ".join(filter(None, (entry.note for entry in notes))),
            "human_tags": "; ".join(annotations.tags(annotated)),
            "flag": "addresses the reviewer" if state.member.flagged else "",
        }
        for vote in state.panel.votes:
            if vote.review:
                outputs, prefix = _outputs(vote, bodies[vote.review.id], self._board.panel.protocol), vote.seat.prefix
                for key in self._outputs[vote.seat]:
                    cells[f"{prefix}_{key}"] = _flat(outputs.get(key))
        return cells

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        from workbench.reporting import dtypes

        cells = [row.cells for row in self.rows()]
        frame = pd.DataFrame(cells, columns=self.columns, dtype=object).convert_dtypes()
        numbers = {"record_id": "int64", "duplicate_of": "Int64", "priority": "float64"}
        numbers |= {name: "Int64" for name in self.columns[len(_LEADING) + len(self._theirs) :] if _is_score(name)}
        texts = {name: "str" for name in frame if frame[name].dtype in (object, "string")}
        frame = frame.assign(priority=pd.to_numeric(frame["priority"])).astype(texts | numbers)
        kinds = settings.get(self._connection, "dtypes", {})
        for column, name in self._theirs.items():
            frame[name] = dtypes.restore(frame[name], kinds.get(column))
        return frame


def _is_score(column: str) -> bool:
    return column.startswith("round-") and column.endswith("_evaluation")


def _output_keys(seat: Seat, protocol: Protocol) -> list[str]:
    if seat.reviewer.kind == "column":
        return ["evaluation"]
    keys = ["evaluation", "reasoning"]
    if seat.is_llm and seat.reviewer.evidence:
        criteria = protocol.criteria_for(seat.round.stage).numbered()
        keys += ["verdict", "gate", *(f"{entry.key}_{part}" for entry in criteria for part in ("status", "quote"))]
    return keys


def _outputs(vote: Vote, body: dict[str, Any], protocol: Protocol) -> dict[str, Any]:
    outputs = body | {"verdict": vote.verdict, "gate": vote.gate}
    for key, entry in body.get("criteria", {}).items():
        check = body["checks"].get(key)
        outputs[f"{key}_status"] = entry["status"]
        if check and check["similarity"] >= protocol.gates.quote_threshold:
            outputs[f"{key}_quote"] = check["source"]  # the record's words, not the model's
    return outputs


def _flat(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value
