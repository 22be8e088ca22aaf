"""The types of a DataFrame's columns. A table's own are stored as text, exactly as written, and get theirs back."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import pandas as pd

from workbench.importing.grids import cell_text

_IDENTIFIER = re.compile(r"(^|[\W_])(id|key|no|pui|eid)$|pmid|isbn|issn|number|accession|volume|issue|page|#", re.I)


def frame(rows: list[list[Any]], columns: Sequence[str], known: Mapping[str, str | None]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=list(columns), dtype=object)
    return pd.DataFrame({name: _typed(table[name], known.get(name)) for name in columns})


def _typed(column: "pd.Series[Any]", dtype: Any) -> "pd.Series[Any]":
    # A correction outlives an edit of its field's type, and is then kept as it was given.
    strays = dtype == "Int64" and any(isinstance(cell, float) and not cell.is_integer() for cell in column)
    if dtype and not strays:
        with suppress(ValueError, TypeError, OverflowError):
            return column.astype(dtype)
    with suppress(OverflowError):
        column = column.convert_dtypes()
    return column.astype("str") if column.dtype in (object, "string") else column


def restore(column: "pd.Series[str]", imported_as: str | None) -> "pd.Series":
    """A DataFrame's column gets its type again. A file's becomes numbers if that changes no cell and it is no id."""
    cells = column.where(column != "")
    with suppress(ValueError, TypeError, OverflowError):
        if imported_as == "b":
            return cells.map(lambda cell: {"True": True, "False": False}.get(cell, cell)).astype("boolean")
        if imported_as == "M":
            return pd.to_datetime(cells, format="ISO8601")
        guess = imported_as is None and cells.notna().any() and not _IDENTIFIER.search(str(column.name))
        if imported_as in ("i", "u", "f") or guess:
            numbers = pd.to_numeric(cells, dtype_backend="numpy_nullable")
            if not guess or all(cell_text(n) == cell for n, cell in zip(numbers.dropna(), cells.dropna(), strict=True)):
                return numbers.astype("float64") if imported_as == "f" else numbers
    return column
