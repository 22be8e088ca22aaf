"""Writing the results to a file, whole or not at all."""

import csv
import io
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from workbench.errors import InputError
from workbench.records import TEXT_FIELDS, guard
from workbench.reporting.results import Row
from workbench.reporting.ris import entry as ris_entry

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_EXCEL_CELL_LIMIT = 32_767
_CUT = " [cut to fit Excel: the CSV export has it whole]"


def write_table(file: BinaryIO, columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    # The byte-order mark is what makes Excel read UTF-8.
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    writer = csv.writer(text)
    writer.writerow(map(guard, columns))
    writer.writerows(
        [guard(cell) if isinstance(cell, str) and not cell[:1].isalnum() else cell for cell in row] for row in rows
    )
    text.detach()


def _write_csv(file: BinaryIO, columns: Sequence[str], rows: Iterable[Row]) -> None:
    write_table(file, columns, (row.cells.values() for row in rows))


def _write_xlsx(file: BinaryIO, columns: Sequence[str], rows: Iterable[Row]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Results")
    sheet.freeze_panes = "A2"

    def cell(value: Any) -> Any:
        if not isinstance(value, str) or not value:
            return None if value == "" else value
        text = _NOT_IN_XML.sub(" ", value)
        if len(text) > _EXCEL_CELL_LIMIT:
            text = text[: _EXCEL_CELL_LIMIT - len(_CUT)] + _CUT
        made = WriteOnlyCell(sheet, text)
        made.data_type = "s"
        if guard(text) != text:
            made.quotePrefix = True  # stays text even when someone edits the cell
        return made

    sheet.append([cell(name) for name in columns])
    for row in rows:
        sheet.append([cell(value) for value in row.cells.values()])
    book.save(file)


def _write_jsonl(file: BinaryIO, columns: Sequence[str], rows: Iterable[Row]) -> None:
    for row in rows:
        standard = {name: value for name in TEXT_FIELDS if (value := getattr(row.record, name))}
        lists = {"authors": row.record.authors, "keywords": row.record.keywords}
        line = json.dumps(
            row.cells | {k: v for k, v in standard.items() if k not in row.cells} | lists, ensure_ascii=False
        )
        # Legal in JSON, but many readers take these for line ends.
        file.write(re.sub("[\x85\u2028\u2029]", lambda odd: f"\\u{ord(odd[0]):04x}", line).encode() + b"\n")


def _write_ris(file: BinaryIO, columns: Sequence[str], rows: Iterable[Row]) -> None:
    for record, state, cells in rows:
        by = {"human": f", decided by {cells['human_decisions']}", "panel": ", decided by the panel"}
        notes = [f"Review Workbench record {record.id}. Verdict: {state.verdict}{by.get(state.decided_by, '')}"]
        keywords = [f"Verdict: {state.verdict}"]
        if cells["human_reason"]:
            keywords.append(f"Reason: {cells['human_reason']}")
            notes.append(keywords[-1])
        if cells["human_note"]:
            notes.append(f"Note: {cells['human_note']}")
        if verdict := cells["full_text_verdict"]:
            said = [f"Full text: {(cells['full_text_state'] or verdict).replace('_', ' ')}"]
            said += [f"Full-text reason: {cells['full_text_reason']}"] if cells["full_text_reason"] else []
            keywords += said
            notes += [*said, f"Study {cells['study_id']}"]
            notes += [f"Full text decided by {cells['full_text_decisions']}"] if cells["full_text_decisions"] else []
        for vote in state.panel.votes:
            if vote.verdict:
                reasoning = cells.get(f"{vote.seat.prefix}_reasoning") or ""
                notes.append(f"Reviewer {vote.seat.reviewer.name}: {vote.verdict}. {reasoning}".strip())
        if cells["duplicate_of"]:
            notes.append(f"Duplicate of record {state.id}")
            keywords.append("Duplicate")
        file.write(ris_entry(record, notes, keywords).encode())


Writer = Callable[[BinaryIO, Sequence[str], Iterable[Row]], None]
WRITERS: dict[str, Writer] = {".csv": _write_csv, ".xlsx": _write_xlsx, ".ris": _write_ris, ".jsonl": _write_jsonl}


def writer_for(path: Path) -> Writer:
    if path.suffix.lower() not in WRITERS:
        raise InputError(f"{path.name} has an ending that cannot be exported. Use one of: {', '.join(WRITERS)}.")
    return WRITERS[path.suffix.lower()]


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        try:
            with draft.open("wb") as file:
                yield file
            draft.replace(path)
        finally:
            if draft.exists():
                draft.unlink()
    except OSError as error:
        raise InputError(
            f"{path} cannot be written ({error.strerror}). Check the folder, and close the file if it is open."
        ) from None
