"""Web of Science's plain text. Its tab files are tables."""

import re
from collections.abc import Iterator

from workbench.importing import fields, tagged
from workbench.importing.source import Reading, Source
from workbench.importing.tagged import Tags
from workbench.records import Record

_TAG = re.compile(r"([A-Z][A-Z0-9])(?: (.*)|$)")
_ONE_A_LINE = {"AU", "AF", "BA", "BF", "BE", "CA", "GP", "C1", "CR", "AB"}  # other tags' lines are only wrapped
_TYPES = {"J": "Journal Article", "B": "Book", "S": "Book in Series", "C": "Conference Paper", "P": "Patent"}


def read(source: Source, reading: Reading) -> Iterator[Record]:
    endings = tagged.Endings()
    found: list[list[str]] = []
    start = 0
    awaits_end = False
    line = ""
    for number, line in tagged.lines(source):
        match = _TAG.match(line)
        tag = match[1] if match else ""
        if found and tag in ("ER", "EF", "PT", "FN") and (tag != "PT" or any(entry[0] == "PT" for entry in found)):
            tags = _tags(found)
            endings.learn(tags, found[-1][0])
            yield _record(tags)
            found = []
        if tag in ("FN", "EF"):
            awaits_end = tag == "FN"
        elif match and tag not in ("ER", "VR"):
            start = start if found else number
            found.append([tag, match[2] or ""])
        elif found and not match:
            found[-1].append(line.strip())
        elif not match and line.strip() and not line.startswith("EF"):
            tagged.stray(reading, number, line)
    if found:
        tags = _tags(found)
        if endings.is_cut(tags, found[-1][0], line):
            raise tagged.cut_short(source, start)
        reading.warnings.append(tagged.unended(start))
        yield _record(tags)
    elif awaits_end:
        reading.warnings.append("The file lacks Web of Science's closing line (EF). Check the number of records.")


def _tags(found: list[list[str]]) -> Tags:
    tags = Tags()
    for tag, *parts in found:
        tags.add(tag, ("\n" if tag in _ONE_A_LINE else " ").join(parts))
    return tags


def _record(tags: Tags) -> Record:
    return Record(
        title=tags.one("TI"),
        abstract=tags.abstract("AB"),
        doi=tags.one("DI"),
        year=tags.year("PY", "EA", "PD"),
        journal=tags.one("SO"),
        volume=tags.one("VL"),
        issue=tags.one("IS"),
        pages=fields.pages(tags.one("BP"), tags.one("EP")),
        pmid=tags.one("PM"),
        language=tags.one("LA"),
        publication_type=tags.one("DT") or _TYPES.get(tags.peek("PT"), ""),
        url=tags.one("UR"),
        authors=fields.split("\n".join(tags.every("AF", "AU", "CA", "GP"))),
        keywords=fields.split("\n".join(tags.every("DE"))),
        fields=tags.rest(),
    )
