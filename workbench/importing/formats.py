"""Telling a file's format from its content, because people misname files."""

import re
from dataclasses import replace

from workbench.errors import InputError
from workbench.importing import archives, bibtex, endnote_xml, markup, medline, pubmed_xml, ris, table, tagged, wos
from workbench.importing.jsonl import JsonTable
from workbench.importing.source import MAX_FILE_BYTES, Reading, Source
from workbench.importing.table import Choices, Table

_AGAIN = "Export the records as RIS or CSV."
_PACKED = "is packed in a format other than ZIP. Unpack it, and import the files."
_REFUSED = {
    b"%PDF-": f"is a PDF, not a list of records. {_AGAIN}",
    b"\xd0\xcf\x11\xe0": "is an old Office file (.xls, .doc), or has a password. Save it as .xlsx or CSV, without one.",
    b"{\\rtf": f"is formatted text (RTF). {_AGAIN}",
    b"SQLite format 3": f"is a database or a project, not an export. {_AGAIN}",
    b"\x1f\x8b": _PACKED,
    b"7z\xbc\xaf": _PACKED,
    b"Rar!\x1a": _PACKED,
}
_TAGGED: tuple[tuple[str, tagged.Reader, str], ...] = (
    ("RIS", ris.read, r"^[ \t]*TY[ \t\xa0]+[-–—](?!\S)|^TY  -"),
    ("MEDLINE", medline.read, r"^PMID *- *\d|^<\d+\.? ?>\s*\n[A-Z]{2}  - "),
    ("Web of Science", wos.read, r"^FN .*\nVR \d|^PT [A-Z] *\n[A-Z][A-Z0-9] "),
    ("BibTeX", bibtex.read, r"^[ \t]*@[A-Za-z]+[ \t]*[{(]"),
)
_XML_ROOT = re.compile(r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*+(?:\[.*?\]\s*)?>)*+<([\w:.-]+)[\s>/]", re.S | re.I)
_HTML = {"html", "head", "body", "script", "meta", "title", "div", "table", "form", "h1", "p", "link", "style"}


def expand(source: Source) -> list[Source]:
    """The files of a ZIP, or else the file itself."""
    _check_size(source)
    return archives.unpack(source) if archives.kind(source) == "archive" else [source]


def open_source(source: Source, choices: Choices) -> Table | Reading:
    _check_size(source)
    source = replace(source, encoding=choices.encoding)
    head = source.head().lstrip()
    for magic, reason in _REFUSED.items():
        if head.startswith(magic):
            raise InputError(f"{source.name} {reason}")
    match archives.kind(source):
        case "workbook":
            return table.from_workbook(source, choices)
        case "archive":
            raise InputError(f"{source.name} is an archive of files. Import it whole, or unzip it to look at one.")
        case "document":
            raise InputError(f"{source.name} is an office document, but not an .xlsx. Save it as .xlsx or CSV.")
    with source.text() as stream:
        start = stream.read(1 << 18).lstrip("\ufeff \t\n")
    if not start:
        raise InputError(f"{source.name} is empty. Export the records again.")
    if start.startswith("<") and (reading := _from_markup(source, start)):
        return reading
    if re.match(r'\{\s*["}]|\[\s*[{\]]', start):
        first = start.partition("\n")[0].strip()
        return JsonTable(source, choices, one_a_line=first[0] == "{" and first[-1] == "}" and first != start.strip())
    found = [(mark.start(), name, read) for name, read, sign in _TAGGED if (mark := re.search(sign, start, re.M))]
    if not found and re.search(r"^ER  -", start, re.M) and (mark := re.search(r"^T[I1]  - ", start, re.M)):
        found = [(mark.start(), "RIS", ris.read)]
    if not found:
        if re.match(r"%0 \w", start):
            raise InputError(f"{source.name} is in EndNote's tagged format (.enw). Export it as RIS or EndNote XML.")
        return table.from_text(source, choices)
    place, name, read = min(found, key=lambda entry: entry[0])
    # An odd number of quotation marks before the mark: it may be a citation pasted into a table's cell.
    if start.count('"', 0, place) % 2 and (grid := table.from_text(source, choices)).merit[0]:
        return grid
    return tagged.reading(name, read, source)


def _check_size(source: Source) -> None:
    if source.size > MAX_FILE_BYTES:
        raise InputError(f"{source.name} is larger than 1 GB. Export the search in several parts.")


def _from_markup(source: Source, start: str) -> Reading | None:
    root = _XML_ROOT.match(start)
    if "<!ENTITY" in start[: root.end() if root else None]:
        raise markup.declares_entities(source)
    if root and root[1].lower() in _HTML or start[:14].lower() == "<!doctype html":
        raise InputError(
            f"{source.name} is a web page (HTML), not an export: often a login page, saved when the session had run "
            "out. Sign in to the database again, and export the records as RIS or CSV."
        )
    if not root and not start.startswith(("<?xml", "<!DOCTYPE")):
        return None
    if re.search(r"<(PubmedArticle|PubmedBookArticle|MedlineCitation)(Set)?[\s>/]", start):
        return tagged.reading("PubMed XML", pubmed_xml.read, source)
    if root and root[1] in ("xml", "records"):
        return tagged.reading("EndNote XML", endnote_xml.read, source)
    raise InputError(f"{source.name} is XML, but not a whole export from PubMed or EndNote. {_AGAIN}")
