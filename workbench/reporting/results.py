"""The results table: one row for each imported record, as every export and the DataFrame have it."""

from collections.abc import Collection, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from workbench.analysis import extraction, full_text
from workbench.analysis.panel import Seat
from workbench.analysis.verdicts import Board, State
from workbench.protocol import outputs
from workbench.records import Record
from workbench.reporting import output_types
from workbench.storage import annotations, imports, records, settings, studies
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
    "full_text_verdict",
    "full_text_reason",
    "full_text_state",
    "full_text_decisions",
    "full_text_note",
    "study_id",
)
_BATCH = 50  # a larger one lives long enough to make the garbage collector walk the whole board


class Row(NamedTuple):
    record: Record
    state: State
    cells: dict[str, Any]


Columns = dict[Seat, dict[str, str]]  # each output's column
Given = dict[tuple[int, Seat], dict[str, Any]]


def _columns(board: Board) -> Columns:
    criteria = board.panel.protocol.criteria_for(board.panel.stage).numbered()
    return {
        seat: {key: f"{seat.prefix}_{key}" for key in outputs.keys(seat.reviewer, criteria)}
        for seat in board.panel.seats
    }


def _decisions(state: State) -> str:
    return "; ".join(f"{decision.person}: {decision.verdict}" for decision in state.people.standing)


def _add_answers(cells: dict[str, Any], state: State, seats: Columns, given: Given) -> None:
    answered = {vote.seat: vote for vote in state.panel.votes if vote.review}
    for seat, columns in seats.items():
        said = given.get((state.id, seat), {})
        if vote := answered.get(seat):
            # A reviewer that does not vote may have an output of its own named "verdict".
            said = said | {"verdict": vote.verdict} if seat.votes else said
            said = said | {"gate": vote.gate} if seat.reviewer.kind == "screening" else said
        for key, column in columns.items():
            if (value := said.get(key)) is not None:
                cells[column] = value if type(value) is str else output_types.cell(value)


class Results:
    def __init__(self, connection: Connection, board: Board, reports: Board) -> None:
        """`reports` is the full-text stage's board."""
        self._connection = connection
        self._board, self._reports = board, reports
        self._screening, self._reading = _columns(board), _columns(reports)
        self._outputs = self._screening | self._reading
        self._criteria, self._studies = full_text.criteria_of(reports), studies.ids(connection)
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
        self._blank |= {name: "" for name in _TRAILING if name.startswith(("human_", "full_text_"))}

    def rows(
        self, verdicts: Collection[str] | None = None, duplicates: bool = True, at_full_text: Collection[str] = ()
    ) -> Iterator[Row]:
        states, reports = self._board.states, self._reports.states
        wanted = (
            (record_id, kept_id)
            for record_id, kept_id in records.kept_ids(self._connection).items()
            if kept_id in states
            and (duplicates or kept_id == record_id)
            and (not verdicts or states[kept_id].verdict in verdicts)
            and (not at_full_text or (kept_id in reports and reports[kept_id].verdict in at_full_text))
        )
        while batch := dict(islice(wanted, _BATCH)):
            given: Given = {}
            for board, seats in ((self._board, self._screening), (self._reports, self._reading)):
                if seats and (kept := [board.states[key] for key in batch.values() if key in board.states]):
                    given |= extraction.outputs_of(self._connection, board.panel, kept, seats)
            for record in records.load(self._connection, batch):
                state = states[batch[record.id]]
                cells = self._cells(record, state)
                _add_answers(cells, state, self._screening, given)
                if report := reports.get(state.id):
                    cells |= self._full_text(report)
                    _add_answers(cells, report, self._reading, given)
                yield Row(record, state, cells)

    def _cells(self, record: Record, state: State) -> dict[str, Any]:
        cells = self._blank.copy()
        for column, name in self._theirs.items():
            cells[name] = record.value(column)
        key, standing = state.id, state.people.standing
        cells.update(record_id=record.id, title=record.title, abstract=record.abstract, doi=record.doi)
        cells.update(
            duplicate_of=None if key == record.id else key,
            verdict=state.verdict,
            decided_by=state.decided_by,
            priority=state.panel.priority,
            panel_verdict=state.panel.verdict,
            flag="addresses the reviewer" if state.member.flagged else "",
            study_id=self._studies.get(key),
        )
        annotated = self._annotations.get(key, [])
        if standing or annotated:
            notes: list[Any] = [*standing, *annotated]
            cells.update(
                human_decisions=_decisions(state),
                human_reason="; ".join(dict.fromkeys(decision.reason for decision in standing if decision.reason)),
                human_note="; ".join(filter(None, (entry.note for entry in notes))),
                human_tags="; ".join(annotations.tags(annotated)),
            )
        return cells

    def _full_text(self, report: State) -> dict[str, Any]:
        return {
            "full_text_verdict": report.verdict,
            "full_text_reason": full_text.primary_reason(report, self._criteria),
            "full_text_state": full_text.retrieval(report),
            "full_text_decisions": _decisions(report),
            "full_text_note": "; ".join(decision.note for decision in report.people.standing if decision.note),
            "study_id": self._studies.get(report.id, report.id),
        }

    def frame(self) -> "pd.DataFrame":
        from workbench.reporting import dtypes

        known: dict[str, str | None] = {"record_id": "int64", "duplicate_of": "Int64", "priority": "float64"}
        known["study_id"] = "Int64"
        for seat, columns in self._outputs.items():
            known |= {column: output_types.dtype(seat.reviewer, key) for key, column in columns.items()}
        frame = dtypes.frame([list(row.cells.values()) for row in self.rows()], self.columns, known)
        kinds = settings.get(self._connection, "dtypes", {})
        for column, name in self._theirs.items():
            frame[name] = dtypes.restore(frame[name], kinds.get(column))
        return frame
