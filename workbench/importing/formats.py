"""Telling a file's format from its content, because people misname files."""

from dataclasses import replace

from workbench.errors import InputError
from workbench.importing import table
from workbench.importing.source import MAX_FILE_BYTES, Reading, Source
from workbench.importing.table import Choices, Table


def open_source(source: Source, choices: Choices) -> Table | Reading:
    if source.size > MAX_FILE_BYTES:
        raise InputError(f"{source.name} is larger than 1 GB. Export the search in several parts.")
    source = replace(source, encoding=choices.encoding)
    head = source.head()
    if not head.strip():
        raise InputError(f"{source.name} is empty. Export the records again.")
    if head.startswith(b"PK"):
        return table.from_workbook(source, choices)
    return table.from_text(source, choices)
