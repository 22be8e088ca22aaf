"""Which record a file belongs to. A wrong text misleads every later step, so any doubt is left to a person."""

import re
from collections import defaultdict
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from rapidfuzz import fuzz

from workbench.documents.attaching import ReadFile
from workbench.importing.titles import fold
from workbench.records import bare_doi
from workbench.storage import documents, records
from workbench.storage.database import Connection

_DOI = re.compile(r"10\.\d{4,9}/\s?[^\s\"]+")
_REFERENCES = re.compile(r"^\W*(?:references?|bibliography|literature cited)\W*$", re.I | re.M)
_NUMBER = re.compile(r"(?:record|id|pmid)?[ _#-]*(\d{1,10})(?P<more>[ _.-].*)?", re.I)
_TOP_LINES = 30
_SHORTEST_TITLE = 20  # letters. "Introduction" identifies nothing


class Match(NamedTuple):
    name: str
    record_id: int | None  # the likeliest
    sure: bool
    reason: str
    candidates: tuple[int, ...]
    problem: str
    file: ReadFile

    def __repr__(self) -> str:
        return f"Match({self.name!r}, record_id={self.record_id}, sure={self.sure}, reason={self.reason!r})"


def _squashed(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text)))


class Matcher:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._kept: dict[int, int] = {}
        self._title_of: dict[int, str] = {}
        self._doi_of: dict[int, set[str]] = defaultdict(set)
        self._titles: dict[str, set[int]] = defaultdict(set)
        self._dois: dict[str, set[int]] = defaultdict(set)  # without punctuation, which file names replace
        self._pmids: dict[str, set[int]] = defaultdict(set)
        for record_id, kept_id, title, doi, pmid in documents.identities(connection):
            self._kept[record_id] = kept_id
            self._pmids[pmid].add(kept_id)
            if len(title := _squashed(title)) >= _SHORTEST_TITLE:
                self._titles[title].add(kept_id)
                self._title_of[kept_id] = title
            if doi := bare_doi(doi):
                self._dois[_squashed(doi)].add(kept_id)
                self._doi_of[kept_id].add(_squashed(doi))

    def match(self, file: ReadFile) -> Match:
        found = file.extraction
        stem = PurePosixPath(file.name).stem
        front = _REFERENCES.split(found.pages[0][:20_000], maxsplit=1)[0] if found.pages else ""
        lines = [_squashed(line) for line in front.split("\n")[:_TOP_LINES]]
        printed = {_squashed(doi) for doi in (found.doi, *_DOI.findall(front)) if doi}
        # A title counts where it fills its lines: "Comment on: ..." and "...: a protocol" are other papers.
        headings = {"".join(lines[start : start + size]) for start in range(len(lines)) for size in range(1, 7)}
        titles = (headings | {_squashed(stem), _squashed(found.title)}) & self._titles.keys()
        titles -= {short for short in titles for long in titles if short != long and short in long}
        by_title = {key for title in titles for key in self._titles[title]}
        by_doi = {key for doi in printed for key in self._dois.get(doi, ())}
        by_number, loosely = self._numbered(file)
        clues = {
            "its name": by_number | self._dois.get(_squashed(unquote(stem)), set()),
            "its DOI": by_doi if len(printed) == 1 else by_doi & (by_title | by_number | loosely),
            "its title": by_title,
        }
        clues = {clue: keys for clue, keys in clues.items() if keys}
        agreed = set.intersection(*clues.values()) if clues else set()
        said = " and ".join(clues)
        if len(agreed) == 1:
            [key] = agreed
            other_doi = (
                len(clues) == 1 and by_title and printed and self._doi_of[key] and not printed & self._doi_of[key]
            )
            reason = "Its title fits, but it shows another DOI." if other_doi else f"Matched by {said}."
            return Match(file.source.name, key, not other_doi, reason, (key,), found.problem, file)
        pointed = sorted(agreed or set().union(*clues.values()))
        likely = list(dict.fromkeys([*pointed, *self._alike(stem, front), *sorted(by_doi), *loosely]))[:10]
        if pointed:
            reason = f"By {said}, it could belong to several records."
        else:
            reason = "It resembles a record, but not surely." if likely else "No record has its DOI, title or number."
        return Match(file.source.name, next(iter(likely), None), False, reason, tuple(likely), found.problem, file)

    def _numbered(self, file: ReadFile) -> tuple[set[int], set[int]]:
        """Records that the file or its folder is named after, and those whose number only begins its name."""
        path = PurePosixPath(file.source.name.replace("\\", "/"))
        exactly: set[int] = set()
        loosely: set[int] = set()
        for name in (path.stem, path.parent.name):
            if (found := _NUMBER.fullmatch(name)) and not exactly:
                number = int(found[1])
                keys = self._pmids.get(found[1], set()) | ({self._kept[number]} if number in self._kept else set())
                a_year = name != path.stem and name.isdigit() and 1900 <= number <= 2100
                (loosely if (found["more"] and name[0].isdigit()) or a_year else exactly).update(keys)
        return exactly, loosely

    def _alike(self, stem: str, front: str) -> list[int]:
        scores: dict[int, float] = {}
        for text in (stem, front[:400], front[150:1000]):
            if len(squashed := _squashed(text)) >= _SHORTEST_TITLE:
                for key in records.best_matches(self._connection, text.replace("_", " "), 10):
                    scores[key] = max(scores.get(key, 0), fuzz.partial_ratio(self._title_of.get(key, ""), squashed))
        return sorted((key for key in scores if scores[key] >= 80), key=lambda key: -scores[key])
