"""The little of a record that duplicate matching needs, in one form whatever the database."""

import re
import sys
from array import array
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from workbench.importing import titles
from workbench.importing.titles import Title, fold, tokens
from workbench.records import Record, bare_doi

_AUTHORS = 6  # databases cut long lists at different points
_SKETCH = 32
_SUBSTANTIAL = 150  # characters of abstract
_BRIEF = 25  # a shorter abstract says nothing; between the two, it counts only if it is the same to the letter
_NOT_NAMES = frozenset(re.findall(r"\w+", "anonymous anon unknown no authors listed et al jr van von der den de del"))
_PARTICLES = frozenset(re.findall(r"\w+", "al da de del di el la le van von"))
_JOURNAL_FILLERS = frozenset(re.findall(r"\w+", "the of and for in on de d des du la le et y und fur der di e"))
_JOURNAL_NOTE = re.compile(r"\(.*?\)|\[.*?\]|\.\s*conference\b.*| : .*|\bofficial (?:journal|organ|publication).*")
_PAGES = re.compile(r"([a-z]*)0*(\d{1,12})[a-z]?(?:\s*[-‐‑–—]+\s*[a-z]*(\d{1,12}))?")
_SPREADSHEET_DATE = re.compile(r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\b")
_NUMBER = re.compile(r"\d+")
_RIGHTS = re.compile(r"©|\(c\) ?\d{4}|\bcopyright\b|\(psyc(?:info|articles) database|\[abstract from")
_BREAK = re.compile(rf"([{titles.UNSPACED}])|[^\w\x00-\x7f]")
_NO_PUNCTUATION = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))
_NOT_DIGITS = bytes(byte for byte in range(256) if byte not in b"0123456789")
_MEETING = re.compile(r"conference|meeting|congress|\bconf\b|\bcpaper\b|poster|\babstract", re.I)
_NOTICE = re.compile(r"errat|correction|retraction|comment|preprint", re.I)


class Citation(NamedTuple):
    title: Title
    doi: str
    pmid: str
    year: int
    authors: tuple[tuple[str, ...], ...]  # each one's names, without initials
    journal: tuple[str, ...]
    volume: str
    issue: str
    section: str  # the S of page S12
    page: int
    last_page: int
    form: str  # "meeting" or "notice" where the record says so: these reuse a paper's title
    sketch: bytes  # a sample of the abstract's phrases
    figures: int  # a checksum of the abstract's numbers


def cite(record: Record) -> Citation:
    pmid = re.fullmatch(r"(?:pmid:?\s*)?0*([1-9]\d{0,8})(?:\.0)?", record.pmid.strip().lower())
    year = re.search(r"\d{4}", record.year)
    return Citation(
        titles.parse(record.title),
        bare_doi(record.doi),
        pmid[1] if pmid else "",
        int(year[0]) if year else 0,
        tuple(names for author in record.authors[:_AUTHORS] if (names := _names(author[:200]))),
        _journal(record.journal[:300]),
        _number(record.volume),
        _issue(record.issue),
        *_pages(record.pages[:100].lower()),
        _form(record),
        *_abstract(record.abstract),
    )


def abstract_overlap(a: Citation, b: Citation) -> float:
    """An estimate of the share of phrases that two abstracts have in common."""
    first, second = set(array("I", a.sketch)), set(array("I", b.sketch))
    sample = sorted(first | second)[:_SKETCH]
    return len(first.intersection(second, sample)) / len(sample) if sample else 0.0


def _names(author: str) -> tuple[str, ...]:
    """Family names where a comma marks them; else every name, as their order cannot be told."""
    family, _, given = author.partition(",")
    parts = family.split()
    if family.lower() in _PARTICLES:  # "Le, Quintrec M."
        parts += given.split()
    if "," not in author and len(parts) > 1:
        parts = [part for part in parts if not (part.isupper() and len(part) <= 3)] or parts[:1]
    words = tokens(fold(" ".join(parts)))
    if words and all(len(word) == 1 and not word.isascii() for word in words):
        return ("".join(words),)
    return tuple(sys.intern(word) for word in words if len(word) > 1 and word not in _NOT_NAMES)


@lru_cache(maxsize=20_000)
def _journal(name: str) -> tuple[str, ...]:
    return tuple(word for word in tokens(_JOURNAL_NOTE.sub(" ", fold(name))) if word not in _JOURNAL_FILLERS)


def _number(text: str) -> str:
    found = _NUMBER.search(text)
    return sys.intern(found[0].lstrip("0")) if found else ""


def _issue(text: str) -> str:
    """Only an issue within its year: databases disagree about running numbers."""
    number = _number(text)
    return number if len(number) <= 2 else ""


def _pages(text: str) -> tuple[str, int, int]:
    found = _PAGES.search(text)
    if not found or _SPREADSHEET_DATE.search(text):
        return "", 0, 0
    section, first, last = found[1], found[2], found[3] or found[2]
    return section, int(first), int(first[: max(0, len(first) - len(last))] + last)  # 742-8 ends on 748


def _form(record: Record) -> str:
    if _MEETING.search(f"{record.publication_type} {record.journal}") or "[abstract" in record.title.lower():
        return "meeting"
    if "sup" in f"{record.volume} {record.issue}".lower() or re.search(r"\b[Ss]\d", f"{record.issue} {record.pages}"):
        return "meeting"
    return "notice" if _NOTICE.search(record.publication_type) else ""


def _abstract(text: str) -> tuple[bytes, int]:
    text = fold(text[:5000])
    if rights := _RIGHTS.search(text, len(text) // 2):
        text = text[: rights.start()]
    elif _RIGHTS.match(text):
        text = text.partition(". ")[2]
    if len(text) < _SUBSTANTIAL:
        return b"", crc32(text.encode(errors="ignore")) if len(text) >= _BRIEF else 0
    # On bytes, because abstracts are most of the text and this is faster.
    plain = (text if text.isascii() else _BREAK.sub(r" \1 ", text)).encode(errors="ignore")
    words = plain.translate(_NO_PUNCTUATION).split()
    phrases = set(map(crc32, map(bytes.__add__, words, words[1:])))
    figures = crc32(plain.translate(None, _NOT_DIGITS))
    return array("I", sorted(phrases)[:_SKETCH]).tobytes(), figures
