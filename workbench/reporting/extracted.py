"""One reviewer's extracted data as a table."""

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from workbench.analysis import extraction
from workbench.analysis.verdicts import Board
from workbench.protocol import Reviewer
from workbench.reporting import output_types
from workbench.storage import records
from workbench.storage.database import Connection

if TYPE_CHECKING:
    import pandas as pd

_LEADING = ("record_id", "title", "review")
_BATCH = 500


class ExtractedTable:
    def __init__(self, connection: Connection, board: Board, reviewer: Reviewer) -> None:
        self._connection, self._board, self._reviewer = connection, board, reviewer
        self._parts = ["quote", "check"] if reviewer.quotes else ["check"]
        self._parts += ["document", "page"] if reviewer.quotes and reviewer.full_text else []
        keys = [key for name in reviewer.fields for key in (name, *(f"{name}_{part}" for part in self._parts))]
        # A field may well be called "title".
        self.columns = [*(f"_{name}" if name in keys else name for name in _LEADING), *keys]

    def rows(self) -> Iterator[list[Any]]:
        ids = extraction.covered(self._connection, self._board, self._reviewer)
        found = extraction.rows(self._connection, self._board, self._reviewer, ids)
        while batch := {row.record_id: row for row in islice(found, _BATCH)}:
            for record in records.load(self._connection, batch):
                row = batch[record.id]
                cells = [record.id, record.title, row.state]
                for entry in row.values.values():
                    cells += [output_types.cell(entry.value), *(getattr(entry, part) for part in self._parts)]
                yield cells

    def frame(self) -> "pd.DataFrame":
        from workbench.reporting import dtypes

        known = {name: output_types.dtype(self._reviewer, name) for name in self._reviewer.fields}
        return dtypes.frame(list(self.rows()), self.columns, {self.columns[0]: "int64", **known})
