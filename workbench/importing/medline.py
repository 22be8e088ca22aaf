"""MEDLINE text: PubMed's own format and .nbib, and Ovid's reprint format."""

import re
from collections.abc import Iterator

from workbench.importing import fields, tagged
from workbench.importing.source import Reading, Source
from workbench.importing.tagged import Tags
from workbench.records import Record

_TAG = re.compile(r"(?=[A-Z0-9 ]{4}-|PMID +-)([A-Z][A-Z0-9]{1,3}) *-(?=\s|$)(.*)")
_OVID_NUMBER = re.compile(r"<\d+\.? ?>\s*")


def read(source: Source, reading: Reading) -> Iterator[Record]:
    found: list[list[str]] = []
    start = 0
    numbered = gap = noted = False
    sourced: bool | None = None  # whether every record so far had the SO line, which PubMed writes last
    line = ""
    for number, line in tagged.lines(source):
        match = _TAG.match(line)
        marker = not match and line.startswith("<") and bool(_OVID_NUMBER.fullmatch(line))
        numbered = numbered or marker
        opens = match and not numbered and match[1] == "PMID" and (gap or any(tag[0] == "PMID" for tag in found))
        # A record without its PMID line must not melt into the one before.
        orphan = match and gap and found and found[-1][0] == "SO" and not numbered
        if found and (marker or opens or orphan):
            tags = _tags(found)
            sourced = sourced is not False and _is_whole(tags)
            yield _record(tags)
            found = []
        if match:
            start = start if found else number
            found.append([match[1], match[2]])
            gap = noted = False
        elif marker or not line.strip():
            gap = True
        elif found and (not gap or line[0] in " \t" or found[-1][0] == "AB"):
            found[-1].append(f"\n\n{line.strip()}" if gap else line)
            gap = False
        elif not noted and not line.startswith("Link to the "):
            noted = True
            tagged.stray(reading, number, line)
    if found:
        tags = _tags(found)
        mid_line = not line.endswith("\n")
        if not numbered and not _is_whole(tags):
            if "OWN" in tags and (mid_line or sourced) or sourced and mid_line or len(tags) < 2:
                raise tagged.cut_short(source, start)
            if sourced:
                reading.warnings.append(f"The last record (line {start}) has no SO line. Check that it is complete.")
        if mid_line and "PMID-".startswith(line):
            raise tagged.cut_short(source, number)
        yield _record(tags)


def _is_whole(tags: Tags) -> bool:
    return "SO" in tags or "BTI" in tags and "AID" in tags or "BTI" in tags and "EDAT" in tags


def _tags(found: list[list[str]]) -> Tags:
    tags = Tags()
    for tag, *parts in found:
        if len(parts) > 1:
            parts = ["".join(part if part.startswith("\n\n") else f" {part.strip()}" for part in parts)]
        # A group stands among the people, in the order of the byline.
        if tag == "CN" and "FAU" in tags:
            tags.add("FAU", parts[0])
        tags.add(tag, parts[0])
    return tags


def _record(tags: Tags) -> Record:
    marked = [value for tag in ("LID", "AID") for value in tags.get(tag, ()) if value.endswith("[doi]")]
    pmid = tags.one("PMID") or (tags.one("UI") if "medline" in tags.peek("DB").lower() else "")
    title = tags.one("TI", "BTI", "TT")
    return Record(
        title=title,
        abstract=tags.abstract("AB", "OAB"),
        doi=marked[0].removesuffix("[doi]").strip() if marked else tags.one("DO"),
        year=tags.year("DP", "YR", "DEP", "SO"),
        journal=tags.one("JT", "TA", "BTI", "JN") or tags.peek("SO").split(". ")[0],
        volume=tags.one("VI"),
        issue=tags.one("IP"),
        pages=tags.one("PG"),
        pmid=pmid,
        language="; ".join(tags.every("LA", "LG")),
        publication_type="; ".join(tags.every("PT")),
        url=fields.pubmed_url(pmid),
        authors=tags.every("FAU", "AU", "CN"),
        keywords=tags.every("OT") + tags.every("KW") + tags.every("MH"),
        fields=tags.rest(),
    )
