import contextlib
import csv
import gc
import io
import json
import tempfile
import zipfile
from dataclasses import replace
from xml.sax.saxutils import escape

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import REAL_DATA, needs_real_data

from workbench import InputError
from workbench.importing import archives, formats
from workbench.importing.source import Source
from workbench.importing.table import Choices, Table
from workbench.records import Record
from workbench.reporting.ris import entry

seeded = settings(derandomize=True, max_examples=40, deadline=None)


def source(content):
    return Source.from_bytes("file", content.encode() if isinstance(content, str) else content)


def reading(content):
    opened = formats.open_source(content if isinstance(content, Source) else source(content), Choices())
    result = opened.reading() if isinstance(opened, Table) else opened
    result.records = list(result.records)
    return result


def read(content):
    return reading(content).records


def core(records):
    return [(r.title, r.abstract, r.authors, r.year, r.doi) for r in records]


def as_ris(records):
    return "".join(entry(record, [], []) for record in records).replace("\r\n", "\n")


def as_medline(records):
    return "\n".join(
        f"PMID- {n}\nOWN - NLM\nDP  - {r.year} Mar\nTI  - {r.title}\nAB  - "
        + r.abstract.replace(" ", " \n      ")
        + "".join(f"\nFAU - {name}" for name in r.authors)
        + f"\nAID - {r.doi} [doi]\nSO  - A journal.\n"
        for n, r in enumerate(records, 1)
    )


def as_wos(records):
    body = "".join(
        "PT J\nAU " + "\n   ".join(r.authors) + "\nTI " + r.title.replace(" ", "\n   ")
        + f"\nAB {r.abstract}\nPY {r.year}\nDI {r.doi}\nUT WOS:1\nER\n\n"
        for r in records
    )  # fmt: skip
    return f"FN Web of Science\nVR 1.0\n{body}EF\n"


def as_bibtex(records):
    def tex(text):
        return text.replace("{", r"\{").replace("}", r"\}").replace("&", r"\&")

    return "".join(
        f"@article{{same,\n title = {{{tex(r.title)}}},\n abstract = {{{tex(r.abstract)}}},\n year = {r.year},\n"
        f' author = {{{" and ".join(map(tex, r.authors))}}},\n doi = "{r.doi}"\n}}\n'
        for r in records
    )


def as_pubmed_xml(records):
    body = "".join(
        f"<PubmedArticle><MedlineCitation><Article><Journal><JournalIssue><PubDate><Year>{r.year}</Year></PubDate>"
        f"</JournalIssue></Journal><ArticleTitle><i>{escape(r.title[0])}</i>{escape(r.title[1:])}</ArticleTitle>"
        f'<ELocationID EIdType="doi">{r.doi}</ELocationID><Abstract><AbstractText>{escape(r.abstract)}</AbstractText>'
        "</Abstract><AuthorList>"
        + "".join(f"<Author><CollectiveName>{escape(name)}</CollectiveName></Author>" for name in r.authors)
        + "</AuthorList></Article></MedlineCitation></PubmedArticle>\n"
        for r in records
    )
    doctype = '<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" "absent.dtd">'
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{doctype}\n<PubmedArticleSet>{body}</PubmedArticleSet>\n'


def as_endnote_xml(records):
    body = "".join(
        f"<record><titles><title><style>{escape(r.title)}</style></title></titles><contributors><authors>"
        + "".join(f"<author>{escape(name)}</author>" for name in r.authors)
        + f"</authors></contributors><dates><year>{r.year}</year></dates><abstract>{escape(r.abstract)}</abstract>"
        f"<electronic-resource-num>{r.doi}</electronic-resource-num></record>"
        for r in records
    )
    return f"<xml><records>{body}</records></xml>"


def objects(records):
    return [
        {"title": r.title, "abstract": r.abstract, "authors": r.authors, "year": int(r.year), "doi": r.doi}
        for r in records
    ]


def as_jsonl(records):
    return "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in objects(records))


def as_json(records):
    return json.dumps(objects(records), indent=1)


WRITERS = [as_ris, as_medline, as_wos, as_bibtex, as_pubmed_xml, as_endnote_xml, as_jsonl, as_json]
STUDIES = [
    Record(f"Café “study” {n}", "We walked far & wide.", f"10.1000/A{n}", "2020", authors=["Müller, A", "Trial Group"])
    for n in range(4)
]
letters = st.characters(categories=("L", "N"), include_characters="<>&\"'{}%@=,-")
phrases = st.lists(st.text(letters, min_size=1, max_size=8), min_size=1, max_size=4).map(lambda w: f"x{' x'.join(w)}")
studies = st.builds(
    Record,
    title=phrases,
    abstract=phrases,
    doi=st.integers(0, 999).map("10.1000/A{}".format),
    year=st.integers(1900, 2030).map(str),
    authors=st.lists(phrases, min_size=1, max_size=3),
)


@pytest.mark.parametrize("write", WRITERS)
@seeded
@given(records=st.lists(studies, min_size=1, max_size=3))
def test_any_records_survive(write, records):
    assert core(read(write(records))) == core(records)


@pytest.mark.parametrize("write", WRITERS)
@seeded
@given(start=st.integers(0, 900), length=st.integers(0, 900), noise=st.text('{}<>@"\\\n -ERTY[],=', max_size=4))
def test_damage_gives_records_or_a_refusal_and_never_a_crash(write, start, length, noise):
    text = write(STUDIES)
    with contextlib.suppress(InputError):
        read(text[:start] + noise + text[start + length :])


@pytest.mark.parametrize("write", WRITERS)
def test_files_as_people_save_them(write):
    text = write(STUDIES)
    saved = [text.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")]
    for content in (*saved, text.replace("\n", "\r\n"), text.replace("\n", "\r"), f"\n\n{text}", text.rstrip()):
        assert read(content) == read(text)


@pytest.mark.parametrize("write", WRITERS)
def test_a_file_cut_inside_a_record_is_refused(write):
    text = write(STUDIES)
    with pytest.raises(InputError, match="cut short"):
        read(text[: text.rindex("walked") + 3])


def test_ris_with_text_between_records_odd_tags_and_missing_ends():
    result = reading(
        "My search\n\n1.\nTY  - JOUR\nT1  - Two\n   lines\nN2  - One.\n\nUK - based.\nZZ  - a\nZZ  - b\nVL  -\nER  -\n"
        "Link to the Ovid Full Text\n2.\nTY  - CHAP\nAU  - Trial Group\nAB  - [No abstract available]\n\n3.\n"
        "TY - JOUR\nTI - Last\nAB - Copyright of A is the property of B.\n"
    )
    first, second, third = result.records
    assert (first.title, first.abstract, first.fields["ZZ"]) == ("Two lines", "One.\n\nUK - based.", "a\nb")
    assert (second.title, second.abstract, second.publication_type) == ("", "", "Book Chapter")
    assert (third.title, third.abstract) == ("Last", "")
    assert result.skipped == [(1, "Text outside any record: My search")]
    assert len(result.warnings) == 2


def test_ris_that_went_through_a_word_processor():
    assert read(as_ris(STUDIES).replace("TI  -", "TI  –")) == read(as_ris(STUDIES))


def test_ris_without_its_last_end_or_joined_to_another():
    text = as_ris(STUDIES)
    assert read(text[: text.rindex("\nER")]) == read(text)
    assert read(f"{text.rstrip()}\ufeff{text}") == read(f"{text}\ufeff{text}") == read(text) * 2


awkward = st.lists(
    st.sampled_from(["ER  - ", "ER", "TY  - JOUR", "TY - x", "AU  - x", "DOI  -1", "", "   set in", "1.", "Plain. "])
).map(lambda lines: "\n".join(["First.", *lines, "Last."]))


@seeded
@given(studies, awkward)
def test_an_abstract_cannot_break_its_ris_record(record, abstract):
    record = replace(record, abstract=abstract, journal="J", pages="1-9", pmid="7", publication_type="Review")
    text = entry(record, ["Verdict: include\nER  - "], ["include"])
    assert "\n" not in text.replace("\r\n", "")
    extra = {"TY": "JOUR", "AN": "7", "DB": "PubMed", "N1": "Verdict: include ER  -"}
    assert read(text * 2) == [replace(record, keywords=["include"], fields=extra)] * 2
    (theirs,) = pytest.importorskip("rispy").loads(text)
    assert (theirs["title"], theirs["authors"], theirs["year"]) == (record.title, record.authors, record.year)
    assert (theirs["abstract"].split(), theirs["doi"]) == (abstract.split(), record.doi)


def test_a_pubmed_chapter_with_sections_and_references():
    (record,) = read(
        "<PubmedArticleSet><PubmedBookArticle><BookDocument><PMID>5</PMID><Book><BookTitle>Reviews</BookTitle>"
        "<PubDate><Year>1993</Year></PubDate></Book><ArticleTitle>CO<sub>2</sub></ArticleTitle><Abstract>"
        '<AbstractText Label="AIM">One.</AbstractText><AbstractText Label="RESULT">Two.</AbstractText></Abstract>'
        '<ReferenceList><Reference><ArticleIdList><ArticleId IdType="doi">10.1000/other</ArticleId></ArticleIdList>'
        "</Reference></ReferenceList></BookDocument></PubmedBookArticle></PubmedArticleSet>"
    )
    assert (record.title, record.abstract, record.doi) == ("CO2", "AIM: One.\nRESULT: Two.", "")
    assert (record.journal, record.year, record.pmid) == ("Reviews", "1993", "5")


def test_bibtex_with_latex_strings_and_a_brace_left_open():
    result = reading(
        '@string{j = "Stroke"}\n@comment{x}\n@article{a,\ntitle={Open { brace},\nyear={2020},\n}\n'
        '@article{b, title={{DNA} in \\textit{E. coli}, 5\\%}, journal=j # " Care", pages={1--9},\n'
        'author={M{\\"u}ller, A and {Food and Drug Group}}, funding\xa0text 1={x}}\n'
    )
    first, second = result.records
    assert (first.year, len(result.warnings)) == ("2020", 1)
    assert (second.title, second.journal, second.pages) == ("DNA in E. coli, 5%", "Stroke Care", "1-9")
    assert (second.authors, second.fields["funding text 1"]) == (["Müller, A", "Food and Drug Group"], "x")


def test_json_lines_keep_other_keys_and_name_a_bad_line():
    row = {"record_id": 1, "title": "=A", "abstract": None, "authors": ["Food and Drug Group"], "score": 0.5}
    result = reading(f'{json.dumps(row)}\n{{oops\n{{"title": "B", "late": "x"}}\n')
    first = result.records[0]
    assert (first.title, first.abstract, first.authors, first.fields["score"]) == ("=A", "", row["authors"], "0.5")
    assert result.columns == ["record_id", "authors", "score", "late"]
    assert result.skipped == [(2, "Not valid JSON")]


def test_embase_with_one_field_a_row():
    block = '"TITLE","Walking"\n"AUTHOR NAMES","Aa B.","Cc D."\n"PUBLICATION YEAR","2020"\n'
    records = read(f'"SEARCH QUERY","walk"\n\n{block}\n{block}"ABSTRACT","Far."\n')
    assert core(records) == [("Walking", text, ["Aa B.", "Cc D."], "2020", "") for text in ("", "Far.")]


def test_a_citation_in_a_cell_does_not_hide_the_table():
    assert reading('title,cite\nA,"x\n@article{a, title={B}}\nTY  - JOUR"\n').format == "CSV"


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("%PDF-1.7\n", "is a PDF"),
        ("\n<!DOCTYPE html>\n<html><title>Sign in</title>", "login page"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", r"\.xls"),
        ('<!DOCTYPE xml [<!ENTITY a "b">]><xml><records>&a;</records></xml>', "entities"),
        (f'<!DOCTYPE xml [<!--{" " * 300_000}--><!ENTITY a "b">]><xml/>', "PubMed or EndNote"),
        ('<?xml version="1.0"?><feed/>', "PubMed or EndNote"),
        ("<xml><records><record></records></xml>", "damaged XML"),
        (zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "office document"),
        ("TY  - JOUR\nAB  - " + "a" * 10_000_200, "field of over"),
    ],
    ids=range(9),
)
def test_bad_input_names_its_cause(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_an_archive_gives_its_files_and_leaves_nothing_behind(tmp_path, monkeypatch):
    book, sheet = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["title"])
    book.active.append(["A"])
    book.save(sheet)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    inner = zipped({"b.xlsx": sheet.getvalue()})
    files = formats.expand(source(zipped({"a.ris": as_ris(STUDIES), "in.zip": inner, "__MACOSX/a": "x", "d/.x": "x"})))
    assert [(file.name, len(read(file))) for file in files] == [("file/a.ris", 4), ("file/in.zip/b.xlsx", 1)]
    assert formats.expand(files[1]) == [files[1]]
    del files
    gc.collect()
    assert not list(tmp_path.iterdir())


def patched(content, offset, value):
    place = content.index(b"PK\x01\x02") + offset
    return content[:place] + value + content[place + len(value) :]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"a": "x" * 20_000}), "unpacks to over"),
        (patched(zipped({"a": "x" * 20_000}), 24, b"\x01\0\0\0"), "damaged"),  # says that it holds one byte
        (patched(zipped({"a": "x"}), 8, b"\x01"), "encrypted"),
        (zipped({"a": "x"})[:-30], "damaged"),
        (zipped({".hidden": "x"}), "no files"),
        (zipped({str(n): "" for n in range(1001)}), "over 1,000 files"),
        (zipped({"a": zipped({"b": zipped({"c": zipped({"d": "x"})})})}), "nested"),
    ],
    ids=range(7),
)
def test_bad_archives(content, message, monkeypatch):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 10_000)
    with pytest.raises(InputError, match=message):
        formats.expand(source(content))


@needs_real_data
def test_real_exports_are_read_and_survive_ris():
    folder = REAL_DATA / "exports"
    for row in csv.DictReader((folder / "expected.tsv").read_text("utf-8").splitlines(), delimiter="\t"):
        records = read(Source.from_path(folder / row["file"]))
        found = (str(len(records)), str(sum(bool(record.abstract) for record in records)), records[0].title)
        assert found == (row["records"], row["with_abstract"], row["first_title"]), row["file"]
        assert core(read(as_ris(records))) == core(records), row["file"]
