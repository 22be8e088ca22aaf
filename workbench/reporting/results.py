"""The results table: one row for each imported record, as every export and the DataFrame have it."""

from collections.abc import Collection, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from workbench.analysis import extraction
from workbench.analysis.panel import Seat
from workbench.analysis.verdicts import Board, State
from workbench.protocol import outputs
from workbench.records import Record
from workbench.reporting import output_types
from workbench.storage import annotations, imports, records, settings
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
_BATCH = 50  # a larger one lives long enough to make the garbage collector walk the whole board


class Row(NamedTuple):
    record: Record
    state: State
    cells: dict[str, Any]


class Results:
    def __init__(self, connection: Connection, board: Board) -> None:
        self._connection = connection
        self._board = board
        criteria = board.panel.protocol.criteria_for(board.panel.stage).numbered()
        self._outputs = {
            seat: {key: f"{seat.prefix}_{key}" for key in outputs.keys(seat.reviewer, criteria)}
            for seat in board.panel.seats
        }
        self._annotations = annotations.by_group(connection, None)
        answers = [column for columns in self._outputs.values() for column in columns.values()]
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
        self._blank: dict[str, Any] = dict.fromkeys(self.columns)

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
            kept = [states[kept_id] for kept_id in batch.values()]
            given = extraction.outputs_of(self._connection, self._board.panel, kept, self._outputs)
            for record in records.load(self._connection, batch):
                state = states[batch[record.id]]
                yield Row(record, state, self._cells(record, state, given))

    def _cells(self, record: Record, state: State, given: dict[tuple[int, Seat], dict[str, Any]]) -> dict[str, Any]:
        cells = self._blank.copy()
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
        answered = {vote.seat: vote for vote in state.panel.votes if vote.review}
        for seat, columns in self._outputs.items():
            said = given.get((state.id, seat), {})
            if vote := answered.get(seat):
                # A reviewer that does not vote may have an output of its own named "verdict".
                said = said | {"verdict": vote.verdict} if seat.reviewer.votes else said
                said = said | {"gate": vote.gate} if seat.reviewer.kind == "screening" else said
            for key, column in columns.items():
                if (value := said.get(key)) is not None:
                    cells[column] = value if type(value) is str else output_types.cell(value)
        return cells

    def frame(self) -> "pd.DataFrame":
        from workbench.reporting import dtypes

        known: dict[str, str | None] = {"record_id": "int64", "duplicate_of": "Int64", "priority": "float64"}
        for seat, columns in self._outputs.items():
            known |= {column: output_types.dtype(seat.reviewer, key) for key, column in columns.items()}
        frame = dtypes.frame([list(row.cells.values()) for row in self.rows()], self.columns, known)
        kinds = settings.get(self._connection, "dtypes", {})
        for column, name in self._theirs.items():
            frame[name] = dtypes.restore(frame[name], kinds.get(column))
        return frame
