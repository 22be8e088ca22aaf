"""BibTeX as databases write it: with repeated keys and fields, spaces in names, and braces left open."""

import re
from collections.abc import Iterator

from workbench.importing import fields, latex, tagged
from workbench.importing.source import MAX_FIELD_CHARACTERS, Reading, Source
from workbench.importing.tagged import Tags
from workbench.records import Record

_ENTRY = re.compile(r"\s*@(\w+)\s*([{(])")
_KEY = re.compile(r"([^,=\n]*),|\s*([^,=\s})]*)(?=\s*[})])")
_NAME = re.compile(r"(?:[\s,]|%[^\n]*\n)*+([^=,{}\"\n]+)=\s*")
_END = re.compile(r"(?:[\s,]|%[^\n]*\n)*+[})]")
_BARE = re.compile(r"[^,#{})\n]*")
_JOIN = re.compile(r"\s*#\s*")
_SIGN = re.compile(r'\\.|[{}"]', re.S)
_FIELD_LINE = re.compile(r"^[ \t]*([A-Za-z][\w \xa0-]{0,40})=[ \t]*(?=[{\"\d])", re.M)
_TYPES = {
    "article": "Journal Article",
    "book": "Book",
    "inbook": "Book Chapter",
    "incollection": "Book Chapter",
    "inproceedings": "Conference Paper",
    "conference": "Conference Paper",
    "proceedings": "Conference Proceedings",
    "phdthesis": "Thesis",
    "mastersthesis": "Thesis",
    "thesis": "Thesis",
    "techreport": "Report",
    "report": "Report",
    "online": "Web Page",
    "unpublished": "Unpublished Work",
}


def read(source: Source, reading: Reading) -> Iterator[Record]:
    strings: dict[str, str] = {}
    for line, text, last in _blocks(source):
        position = 0
        while entry := _ENTRY.search(text, position):
            kind = entry[1].lower()
            if kind in ("comment", "preamble"):
                position = _closing(text, entry.end(), "}") or len(text)
                continue
            key = None if kind == "string" else _KEY.match(text, entry.end())
            begin = key.end() if key else entry.end()
            pairs, position = _pairs(text, begin, strings)
            if not position:
                if last and not re.search(r"(\n|[}\"],?)\s*\}\s*$", text[-200:]):
                    raise tagged.cut_short(source, line)
                pairs, position = _pairs_by_line(text[begin:]), len(text)
                if pairs:
                    reading.warnings.append(f"The entry on line {line} has unmatched braces. It was read line by line.")
            if kind == "string":
                strings.update(pairs)
            elif pairs:
                yield _record(kind, (key[1] or "") if key else "", pairs)
            else:
                reading.skipped.append((line, "An entry without fields that can be read"))
        if last and re.fullmatch(r"\s*@\w*", text[position:]):
            raise tagged.cut_short(source, line)


def _blocks(source: Source) -> Iterator[tuple[int, str, bool]]:
    """The text from each line that opens an entry up to the next, so that one bad entry cannot swallow others."""
    block: list[str] = []
    start = size = 0
    for number, line in tagged.lines(source):
        if "@" in line and _ENTRY.match(line):
            if block:
                yield start, "".join(block), False
            block, start, size = [], number, 0
        if start and not (line.startswith("%") and _ENTRY.match(line.lstrip("%"))):
            block.append(line)
            size += len(line)
            if size > 2 * MAX_FIELD_CHARACTERS:
                raise tagged.too_long(source, start)
    if block:
        yield start, "".join(block), True


def _closing(text: str, position: int, closer: str) -> int:
    """The place after the sign that ends a value, or 0 if there is none."""
    depth = 0
    for sign in _SIGN.finditer(text, position):
        if sign[0] == closer and not depth:
            return sign.end()
        depth += (sign[0] == "{") - (sign[0] == "}")
    return 0


def _pairs(text: str, position: int, strings: dict[str, str]) -> tuple[list[tuple[str, str]], int]:
    """An entry's fields and the place after it, which is 0 if the entry is malformed."""
    pairs: list[tuple[str, str]] = []
    while name := _NAME.match(text, position):
        position, value = name.end(), ""
        while True:
            if text.startswith(("{", '"'), position):
                end = _closing(text, position + 1, "}" if text[position] == "{" else '"')
                if not end:
                    return pairs, 0
                value += text[position + 1 : end - 1]
            else:
                bare = _BARE.match(text, position)
                assert bare
                value += strings.get(bare[0].strip().lower(), bare[0].strip())
                end = bare.end()
            join = _JOIN.match(text, end)
            position = join.end() if join else end
            if not join:
                break
            if len(value) > MAX_FIELD_CHARACTERS:  # strings can double one another
                return pairs, 0
        pairs.append((" ".join(name[1].lower().split()), value))
    close = _END.match(text, position)
    # More fields after the closing brace mean that a stray one ended the entry early.
    early = close and "@" not in text[close.end() :] and _FIELD_LINE.search(text, close.end())
    return pairs, close.end() if close and not early else 0


def _pairs_by_line(text: str) -> list[tuple[str, str]]:
    parts = _FIELD_LINE.split(text)[1:]
    return [
        (" ".join(name.lower().split()), value.strip('{}", \t\n'))
        for name, value in zip(parts[::2], parts[1::2], strict=True)
    ]


def _names(value: str) -> list[str]:
    """Split at "and", but not within braces: {Food and Drug Administration} is one author."""
    names: list[str] = []
    depth = 0
    for part in re.split(r"\s+and\s+", value):
        names.append(f"{names.pop()} and {part}" if depth > 0 else part)
        signs = _SIGN.findall(part)
        depth += signs.count("{") - signs.count("}")
    return [name for name in names if name != "others"]


def _record(kind: str, key: str, pairs: list[tuple[str, str]]) -> Record:
    tags = Tags()
    for name, value in pairs:
        if name in ("url", "doi", "file"):
            tags.add(name, re.sub(r"\\(?=[_%&#])|[{}]", "", value))
            continue
        for part in _names(value) if name == "author" else [value]:
            paragraphs = re.split(r"\n\s*\n", latex.plain(part))
            tags.add(name, "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs))
    tags.add("citation_key", key)
    keywords = "; ".join(tags.every("author_keywords") + tags.every("keywords", "keyword"))
    return Record(
        title=tags.one("title"),
        abstract=tags.abstract("abstract"),
        doi=tags.one("doi") or fields.linked_doi(tags.peek("url")),
        year=tags.year("year", "date"),
        journal=tags.one("journal", "journaltitle", "booktitle"),
        volume=tags.one("volume"),
        issue=tags.one("issue", "number"),
        pages=re.sub(r"\s*-+\s*", "-", tags.one("pages")),
        pmid=tags.one("pmid", "pubmed_id", "pubmed-id"),
        language=tags.one("language", "langid"),
        publication_type=tags.one("document_type", "type") or _TYPES.get(kind, ""),
        url=tags.one("url"),
        authors=tags.every("author"),
        keywords=fields.split(keywords if ";" in keywords else keywords.replace(",", ";")),
        fields=tags.rest(),
    )
