"""The steps that a notebook reaches through Workbench's tabs."""

import io

import ipywidgets as w
import pandas as pd
import pytest
from clicking import choose, click, find, text, upload, visit
from support import studies

from workbench.widgets import Workbench


@pytest.fixture(autouse=True)
def closed():
    yield
    w.Widget.close_all()


def test_files_are_settled_named_imported_and_undone(empty):
    sheets = io.BytesIO()
    with pd.ExcelWriter(sheets) as book:
        studies(1).to_excel(book, sheet_name="Old", index=False)
        studies(2, first=7).set_axis(["title", "gist"], axis=1).to_excel(book, sheet_name="New", index=False)
    bench = Workbench(empty)
    upload(bench, "Upload search results", {"blank.csv": b"", "search.xlsx": sheets.getvalue()})
    assert 'role="alert"' in text(bench) and "blank.csv" in text(bench)
    assert find(bench, "Import 2 files").disabled
    click(bench, "Remove")
    choose(bench, "Which sheet holds the records?", "New")
    choose(bench, "Abstract column", "gist")
    choose(bench, "Source", "<b>Embase")
    choose(bench, "Date of the search", "March")
    click(bench, "Import 1 file")
    assert "is not a date" in text(bench) and not empty.imports()
    choose(bench, "Date of the search", "2026-03-31")
    click(bench, "Import 1 file")
    [entry] = empty.imports()
    assert (entry.search.source, entry.search.date, entry.with_abstract) == ("<b>Embase", "2026-03-31", 2)
    choose(bench, "Platform", "Ovid")
    click(bench, "Save the details")
    assert empty.imports()[0].search.platform == "Ovid"
    click(bench, "Undo this import")
    assert not empty.counts()[0]


def test_duplicates_are_settled_and_records_and_decisions_added(empty):
    title = "Treadmill training for walking after stroke: a randomised trial"
    empty.import_records(pd.DataFrame({"title": [title, title], "old": ["include", ""]}))
    bench = Workbench(empty)
    assert "Possible duplicates to check: 1 pair" in text(bench)
    visit(bench, "Duplicates")
    click(bench, "Same: link them")
    assert empty.duplicate_groups() == [[1, 2]]
    click(bench, "Unlink record 2")
    assert not empty.duplicate_groups() and "No possible duplicates" in text(bench)
    visit(bench, "Add by hand")
    choose(bench, "Title", "Found in a reference list")
    click(bench, "Add the record")
    assert empty.counts()[0] == 3 and not find(bench, "Title").value
    visit(bench, "Earlier decisions")
    choose(bench, "Column with the verdicts", "old")
    click(bench, "Bring them in")
    assert empty.results().verdict[0] == "include"
    click(bench, "Undo their latest decisions")
    assert "Took back 1 decision" in text(bench)
