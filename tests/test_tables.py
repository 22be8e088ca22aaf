import csv
import io

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import read_csv

from workbench import InputError
from workbench.importing import formats
from workbench.importing.source import Source
from workbench.importing.table import Choices

CLEAN = 'Title,Abstract,DOI,id\nCafé “study”,"One; two.\n\nThree",10.1000/1.10,007\nNA,,,NA\n'


def read(content, **choices):
    source = Source.from_bytes("file", content.encode() if isinstance(content, str) else content)
    return list(formats.open_source(source, Choices(**choices)).reading().records)


def test_nothing_is_retyped():
    first, second = read(CLEAN)
    assert (first.doi, first.fields, first.abstract) == ("10.1000/1.10", {"id": "007"}, "One; two.\n\nThree")
    assert (second.title, second.abstract, second.fields) == ("NA", "", {"id": "NA"})


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")),
        *(CLEAN.replace("\n", ending) for ending in ("\r\n", "\r")),
        *(CLEAN.replace(",", delimiter) for delimiter in ";\t"),
        "My search\nQuery,stroke:ti\n-----\n\n" + CLEAN + "\n,,,\n---\n",
        "sep=,\n" + CLEAN.replace("Title,Abstract", "ARTICLE TITLE,Abstract Note"),
        CLEAN.replace("Title,Abstract", "TI,AB").rstrip(),
    ],
)
def test_files_as_people_save_them(content):
    assert read(content) == read(CLEAN)


cells = st.text(st.characters(exclude_categories=("Cc", "Cs"), include_characters="\n\t"), max_size=30).map(
    "a{}z".format
)


@given(st.lists(st.tuples(cells, cells, cells), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_any_text_survives(rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("title", "abstract", "other"), *rows])
    assert [(r.title, r.abstract, r.fields["other"]) for r in read(text.getvalue())] == rows


def test_quotation_marks_in_an_unquoted_tab_file_are_text():
    records = read('TI\tAB\tPY\n"Big" data\t"Open, never closed\t2020\nNext\tFine\t2021\n')
    assert [(r.title, r.abstract) for r in records] == [('"Big" data', '"Open, never closed'), ("Next", "Fine")]


def test_an_unnamed_column_and_a_short_last_row_are_kept():
    first, last = read("title,abstract,year,\na,b,2020,extra\nc,d\n")
    assert (first.fields["column 4"], last.abstract) == ("extra", "d")


def test_a_frame_is_not_changed_and_gaps_are_not_nan(empty):
    frame = pd.DataFrame({"title": ["a", "b"], "abstract": [None, "text"], "year": [2019.0, float("nan")]})
    before = frame.copy()
    empty.import_records(frame)
    assert [record.shown() for record in empty.records([1, 2])] == [
        {"title": "a", "year": "2019"},
        {"title": "b", "abstract": "text"},
    ]
    pd.testing.assert_frame_equal(frame, before)


def test_several_sheets_need_a_choice(empty, tmp_path):
    with pd.ExcelWriter(tmp_path / "two.xlsx") as book:
        pd.DataFrame({"title": ["a"]}).to_excel(book, sheet_name="PubMed", index=False)
        pd.DataFrame({"title": ["b"], "n": [12]}).to_excel(book, sheet_name="Embase", index=False)
    with pytest.raises(InputError, match="PubMed, Embase.*--sheet"):
        empty.import_records(tmp_path / "two.xlsx")
    empty.import_records(tmp_path / "two.xlsx", sheet="Embase")
    assert empty.records([1])[0].fields == {"n": "12"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (bytes(range(256)) * 9, "not a text file"),
        (b"PK\x03\x04 half a workbook", "damaged"),
        (b"name,text\na,b\n", "no title column.*name, text.*--title-column"),
        (b"title,abstract\n", "holds no records"),
        (b'title,abstract\na,b\nc,"cut off in the mid', "line 3"),
        (b"title,abstract,year\na,b,2020\nc,cut off in the mid", "cut short"),
        (b'title,abstract\n"Never closed,b\nc,d\ne,"f"\n', "line 2 .* would swallow"),
        (b"title,abstract\na,b, and more\n", "Line 2"),
    ],
)
def test_a_bad_file_imports_nothing_not_even_its_good_neighbour(empty, content, message):
    with pytest.raises(InputError, match=message):
        empty.import_records([Source.from_bytes("good.csv", CLEAN.encode()), Source.from_bytes("bad.csv", content)])
    assert empty.status()["records"] == 0
    assert not empty.imports()


def test_formulas_stay_text_in_both_exports_and_come_back_unchanged(empty, tmp_path):
    titles = ["=1+1 a", "+b", "-c", "@SUM(A1)", "'=d", "plain"]
    empty.import_records(pd.DataFrame({"title": titles, "=head": "x", "verdict": "theirs"}), keep_duplicates=True)
    rows = read_csv(empty.export(tmp_path / "out.csv"))
    assert [row["title"] for row in rows] == ["'=1+1 a", "'+b", "'-c", "'@SUM(A1)", "''=d", "plain"]
    assert (rows[0]["'=head"], rows[0]["imported_verdict"], rows[0]["verdict"]) == ("x", "theirs", "pending")
    column = openpyxl.load_workbook(empty.export(tmp_path / "out.xlsx")).active["B"][1:]
    assert [(cell.value, cell.data_type) for cell in column] == [(title, "s") for title in titles]
    for name in ("out.csv", "out.xlsx"):
        assert [record.title for record in read((tmp_path / name).read_bytes())] == titles
