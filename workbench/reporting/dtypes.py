"""Giving a table's own columns their types back in a DataFrame. They are stored as text, exactly as written."""

import re
from contextlib import suppress

import pandas as pd

from workbench.importing.grids import cell_text

_IDENTIFIER = re.compile(r"(^|[\W_])(id|key|no|pui|eid)$|pmid|isbn|issn|number|accession|volume|issue|page|#", re.I)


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
