"""RIS, in the dialects of the databases and reference managers."""

import re
from collections.abc import Iterator

from workbench.importing import fields, tagged
from workbench.importing.source import Reading, Source
from workbench.importing.tagged import Tags
from workbench.records import Record

INDENT = "   "  # before a line that goes on from the last: dropped, so that such a line may look like a tag
TYPES = {
    "JOUR": "Journal Article",
    "EJOUR": "Journal Article",
    "JFULL": "Journal",
    "ABST": "Abstract",
    "BOOK": "Book",
    "EBOOK": "Book",
    "EDBOOK": "Edited Book",
    "CHAP": "Book Chapter",
    "ECHAP": "Book Chapter",
    "CPAPER": "Conference Paper",
    "CONF": "Conference Proceedings",
    "THES": "Thesis",
    "RPRT": "Report",
    "GOVDOC": "Government Document",
    "ELEC": "Web Page",
    "WEB": "Web Page",
    "BLOG": "Blog Post",
    "NEWS": "Newspaper Article",
    "MGZN": "Magazine Article",
    "INPR": "Article in Press",
    "UNPB": "Unpublished Work",
    "MANSCPT": "Manuscript",
    "PAT": "Patent",
    "DATA": "Dataset",
    "COMP": "Software",
    "SER": "Serial",
    "STAND": "Standard",
    "ENCYC": "Encyclopedia Entry",
    "PCOMM": "Personal Communication",
    "VIDEO": "Video",
}
_STRICT = re.compile(r"([A-Z][A-Z0-9]{1,4})[ \xa0]{2}[-–—](.*)")  # word processors lengthen the dash
_LOOSE = re.compile(r"\s*([A-Z][A-Z0-9])[ \t\xa0]+[-–—](?=\s|$)(.*)")
_BARE_END = re.compile(r"ER\s*-?\s*")
# What Ovid, Wiley and others write between records.
_FURNITURE = re.compile(
    r"\s*(<?\d+\s*[.>]?\s*$|[-=_*~\s\x1a]*$|EF\s*$|Record #\d|Link to the |(Provider|Content|Database|Tagformat):)",
    re.I,
)
_TOTAL = re.compile(r"Record #\d+ of (\d+)")
_PUBMED_LINK = re.compile(r"(?:pubmed\.ncbi\.nlm\.nih\.gov|ncbi\.nlm\.nih\.gov/pubmed)/(\d+)")
_NOT_A_TYPE = re.compile(r"\[\d+\]|10\.\d{4,9}/|https?:")  # M3 also carries subject codes and DOIs


def read(source: Source, reading: Reading) -> Iterator[Record]:
    endings = tagged.Endings()
    found: list[list[str]] = []  # each field of the open record: its tag, then its lines
    pattern = _STRICT
    start = stated = unclosed = 0
    typed = noted = False
    line = ""

    def close(ended: bool) -> Iterator[Record]:
        tags = _tags(found, ended)
        if tags.keys() - {"TY"}:
            endings.learn(tags, found[-1][0])
            yield _record(tags)
        else:
            reading.skipped.append((start, "An empty record"))
        found.clear()

    for number, line in tagged.lines(source):
        match = pattern.match(line)
        # One space before the dash is taken for a tag only in a record that opens so: "UK - based" may be prose.
        if not match and (not found or line.startswith("TY")):
            match = _LOOSE.match(line)
            if match and match[1] != "TY":
                match = None
        if match and match[1] != "ER":
            if match[1] == "TY" and found and typed:
                unclosed += 1
                yield from close(ended=False)
            if not found:
                start, typed, noted = number, False, False
            if match[1] == "TY":
                typed, pattern = True, _STRICT if _STRICT.match(line) else _LOOSE
            found.append([match[1], match[2]])
        elif match or line.startswith("ER") and _BARE_END.fullmatch(line):
            if found:
                yield from close(ended=True)
            # Files that were joined without a line ending between them.
            if match and (joined := _LOOSE.match(match[2].replace("\ufeff", ""))):
                start, typed = number, joined[1] == "TY"
                found.append([joined[1], joined[2]])
        elif found:
            found[-1].append(line.removesuffix("\n").removeprefix(INDENT))
        elif total := _TOTAL.match(line):
            stated = int(total[1])
        elif not noted and not _FURNITURE.match(line):
            noted = True
            tagged.stray(reading, number, line)
    if found:
        if endings.is_cut(_tags(found, ended=False), found[-1][0], line):
            raise tagged.cut_short(source, start)
        reading.warnings.append(tagged.unended(start))
        yield from close(ended=False)
    elif not line.endswith("\n") and line.rstrip() in ("T", "TY"):
        raise tagged.cut_short(source, number)
    if unclosed:
        reading.warnings.append(f"{unclosed:,} of the records had no end mark (ER). Each was read up to the next TY.")
    if stated > endings.count:
        reading.warnings.append(
            f"The file speaks of {stated:,} records but holds {endings.count:,}. Check that all were exported."
        )


def _tags(found: list[list[str]], ended: bool) -> Tags:
    while not ended and len(found[-1]) > 2 and _FURNITURE.match(found[-1][-1]):
        found[-1].pop()
    tags = Tags()
    for entry in found:
        tags.add(entry[0], entry[1] if len(entry) == 2 else "\n".join(entry[1:]))
    return tags


def _record(tags: Tags) -> Record:
    pmid = _pmid(tags)
    code = tags.peek("TY")
    title = tags.one("TI", "T1", "CT") or (tags.one("BT") if code == "BOOK" else "") or tags.one("TT", "ST")
    return Record(
        title=title,
        abstract=tags.abstract("AB", "N2"),
        doi=_doi(tags),
        year=tags.year("PY", "Y1", "DA", "YR", "PD"),
        journal=tags.one("JF", "T2", "JO", "JA", "J2", "J1", "BT", "SO"),
        volume=tags.one("VL", "VO"),
        issue=tags.one("IS", "IP", "CP"),
        pages=fields.pages(tags.one("SP", "PG"), tags.one("EP")),
        pmid=pmid,
        language=tags.one("LA", "LG"),
        publication_type=_kind(tags) or TYPES.get(code.upper(), code if not code.isupper() else ""),
        url=_url(tags),
        authors=fields.split("\n".join(tags.every("AU") + tags.every("A1"))),
        keywords=fields.split("\n".join(tags.every("KW"))),
        fields=tags.rest(),
    )


def _url(tags: Tags) -> str:
    if "\n" in tags.peek("UR"):  # EndNote lists several under one tag
        tags["UR"] = [url.strip() for value in tags["UR"] for url in value.split("\n") if url.strip()]
    return tags.one("UR")


def _kind(tags: Tags) -> str:
    tag = "M3" if "M3" in tags and not _NOT_A_TYPE.search(tags.peek("M3")) else "PT"
    return "; ".join(fields.split("\n".join(tags.every(tag)))) if len(tags.peek(tag)) > 1 else ""


def _doi(tags: Tags) -> str:
    doi, more = fields.run_on(tags.one("DO", "DOI", "DI"))
    for tag, value in more.items():
        tags.add(tag, value)
    if doi:
        return doi
    for tag in ("L3", "M3", "L2", "UR"):
        for value in tags.get(tag, ()):
            if doi := fields.linked_doi(value):
                return doi
    return ""


def _pmid(tags: Tags) -> str:
    origin = f"{tags.peek('DB')} {tags.peek('DP')}".lower()
    places = ["PMID", "PM"]
    if "embase" in origin:
        places.append("C5")
    elif re.search("pubmed|medline|nlm|cmedm|mdc", origin):
        places += ["AN", "ID"] if "ovid" in origin else ["AN"]
    if "scopus" in origin:
        places.append("C2")
    for tag in places:
        if (value := tags.peek(tag).removeprefix("NLM")).isdecimal() and len(value) <= 9:
            return value
    found = re.search(r"PUBMED (\d+)", tags.peek("C3")) or _PUBMED_LINK.search(" ".join(tags.get("UR", ())))
    return found[1] if found else ""
