"""Rows of text cells from delimited files, workbooks and DataFrames. Nothing is ever retyped."""

import csv
import datetime
import math
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from workbench.errors import InputError
from workbench.importing.source import MAX_FIELD_CHARACTERS, MAX_FILE_BYTES, Source

if TYPE_CHECKING:
    import pandas as pd

Row = tuple[int, list[str]]  # the line that it starts on, and its cells
DELIMITERS = (",", ";", "\t", "|")

csv.field_size_limit(max(csv.field_size_limit(), MAX_FIELD_CHARACTERS))


def delimited(source: Source, delimiter: str, quoted: bool = True) -> Iterator[Row]:
    ended = False
    taken: list[str] = []  # the lines of the row being read

    def lines() -> Iterator[str]:
        nonlocal ended
        with source.text() as text:
            for physical in text:
                taken.append(physical)
                yield physical
        ended = True

    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(lines(), delimiter=delimiter, quoting=quoting, skipinitialspace=quoted)
    line = 1
    try:
        for cells in reader:
            # The reader only runs out of lines within a row when a quotation mark is still open.
            if ended:
                raise InputError(
                    f"{source.name} ends inside a quotation that opens on line {line}: the file is cut short, or "
                    "has a stray quotation mark. Export it again, or correct that line."
                )
            if len(taken) > 1 and not _well_quoted(taken, delimiter):
                raise InputError(
                    f"A quotation mark on line {line} of {source.name} is not closed properly, and would swallow the "
                    f"records down to line {reader.line_num}. Remove it, or write it twice inside a quoted cell."
                )
            taken.clear()
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"{source.name} has a cell of over {MAX_FIELD_CHARACTERS:,} characters from line {line}. "
            "Look there for a quotation mark that is never closed."
        ) from None


def _well_quoted(lines: list[str], delimiter: str) -> bool:
    try:
        list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True


def ends_mid_line(source: Source) -> bool:
    last = "\n"
    with source.text() as text:
        while chunk := text.read(1 << 20):
            last = chunk
    return not last.endswith("\n")


def sheets(source: Source) -> list[str]:
    book = _workbook(source)
    names = [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
    book.close()
    return names


def worksheet(source: Source, name: str) -> Iterator[Row]:
    book = _workbook(source)
    try:
        sheet = book[name]
        sheet.reset_dimensions()  # some exporters state a size of one cell
        for line, row in enumerate(sheet.iter_rows(), 1):
            yield line, [_sheet_text(cell) for cell in row]
    except (SyntaxError, ValueError, zipfile.BadZipFile) as error:
        raise _damaged(source) from error
    finally:
        book.close()


def _sheet_text(cell: Any) -> str:
    if isinstance(cell.value, int) and re.fullmatch("00+", cell.number_format or ""):
        return str(cell.value).zfill(len(cell.number_format))
    return cell_text(cell.value).replace("_x000D_\n", "\n").replace("_x000D_", "\n")


def _workbook(source: Source) -> Any:
    import openpyxl

    try:
        with source.open() as stream, zipfile.ZipFile(stream) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > 2 * MAX_FILE_BYTES:
                raise InputError(f"{source.name} unpacks to over 2 GB. Save it as CSV, or split it.")
        with warnings.catch_warnings(action="ignore"):
            return openpyxl.load_workbook(source.open(), read_only=True, data_only=True)
    except (KeyError, OSError, SyntaxError, ValueError, zipfile.BadZipFile) as error:
        raise _damaged(source) from error


def _damaged(source: Source) -> InputError:
    return InputError(f"{source.name} is a damaged or incomplete workbook. Download or save it again as .xlsx or CSV.")


def frame(data: "pd.DataFrame") -> Iterator[Row]:
    if any(name is not None for name in data.index.names) and not set(data.index.names) & set(data.columns):
        data = data.reset_index()
    yield 1, [str(name) for name in data.columns]
    rows = zip(data.itertuples(index=False, name=None), data.isna().to_numpy(), strict=True)
    for line, (values, gaps) in enumerate(rows, 2):
        yield line, ["" if gap else cell_text(value) for value, gap in zip(values, gaps, strict=True)]


def cell_text(value: Any) -> str:
    """A typed value as a person would write it: 2019 and not 2019.0, nothing and not "nan"."""
    if value is None or isinstance(value, float) and math.isnan(value):
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, list | tuple):
        return "; ".join(map(cell_text, value))
    return str(value)
