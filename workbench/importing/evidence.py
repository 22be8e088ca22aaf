"""Whether two citations are one publication, judged on the two alone.

A comparison of one field gives True, False, or None where either record is silent.
"""

from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from workbench.importing.citation import Citation, abstract_overlap
from workbench.importing.titles import Likeness, likeness

_CLOSE = (Likeness.SAME, Likeness.MISSPELT)


class Match(NamedTuple):
    certain: bool
    reason: str


def compare(a: Citation, b: Citation) -> Match | None:
    doi, pmid = _same(a.doi, b.doi), _same(a.pmid, b.pmid)
    identifier = "PubMed ID" if pmid else "DOI" if doi else ""
    if not (a.title.key and b.title.key):
        if identifier or (_same_place(a, b) and _authors(a, b)):
            return Match(False, f"Same {identifier or 'authors, volume and page'}, but a title is missing")
        return None
    title = likeness(a.title, b.title)
    if title is Likeness.DISTINCT:
        return Match(False, "Same PubMed ID, but the titles differ") if pmid else None
    if a.title.generic or b.title.generic:
        located = identifier or (_same_place(a, b) and _journal(a, b))
        if title is Likeness.SAME and located and not clash(a, b) and False not in (_authors(a, b), _page(a, b)):
            return Match(False, f"Same {identifier or 'journal, volume and page'}, but a title that many share")
        return None
    if doi is False or pmid is False:
        if title in _CLOSE and (identifier or (_same_place(a, b) and _authors(a, b))):
            return Match(False, f"Same title and source, but different {'DOIs' if doi is False else 'PubMed IDs'}")
        return None
    if identifier:
        return _with_identifier(a, b, title, identifier)
    return _with_same_title(a, b, title) if title in _CLOSE else _with_other_title(a, b, title)


def clash(a: Citation, b: Citation) -> bool:
    """Whether the two must not end up in one group by way of a third record."""
    doi, pmid = _same(a.doi, b.doi), _same(a.pmid, b.pmid)
    if doi is False or pmid is False:
        return True
    title = likeness(a.title, b.title)
    if title is Likeness.DISTINCT:
        return True
    if pmid or (doi and title in _CLOSE):
        return False
    if _elsewhere(a, b):
        return True
    if title not in _CLOSE:
        return not (_same_article_pages(a, b) or (title is Likeness.EXTENDED and (doi or _same_place(a, b))))
    if _same_place(a, b):
        return _authors(a, b) is False and not _same_article_pages(a, b)
    if _authors(a, b) is False or _updated(a, b) or (_described(a) and _described(b) and not _same_form(a, b)):
        return True
    return not _same(a.volume, b.volume) and False in (_journal(a, b), _same(a.year, b.year))


def _with_identifier(a: Citation, b: Citation, title: Likeness, identifier: str) -> Match | None:
    authors, page = _authors(a, b), _page(a, b)
    if identifier == "PubMed ID":
        if title in _CLOSE or title is Likeness.EXTENDED or (authors and title is not Likeness.ALTERED):
            return Match(True, "Same PubMed ID, and the title or authors agree")
        return Match(False, "Same PubMed ID, but the titles differ")
    # A book or a supplement can give one DOI to all that it holds.
    if title in _CLOSE:
        if authors is False and (page is False or a.title.size < 3):
            return Match(False, "Same DOI and title, but other authors")
        if title is Likeness.SAME or (authors is not False and page is not False):
            return Match(True, "Same DOI and title")
    if authors is False or page is False:
        return None
    if title is not Likeness.ALTERED:
        if _same_abstract(a, b) and title is not Likeness.UNLIKE:
            return Match(True, "Same DOI and abstract, and a similar title")
        if authors and _same_article_pages(a, b):
            return Match(True, "Same DOI, authors and pages")
    if title is Likeness.EXTENDED or (authors and (page or title is not Likeness.ALTERED)) or _same_abstract(a, b):
        return Match(False, "Same DOI, but the titles differ")
    return None


def _with_same_title(a: Citation, b: Citation, title: Likeness) -> Match | None:
    authors, journal, year = _authors(a, b), _journal(a, b), _same(a.year, b.year)
    volume, page = _same(a.volume, b.volume), _page(a, b)
    long = min(a.title.size, b.title.size) >= 5
    overlap = abstract_overlap(a, b) if a.sketch and b.sketch else None
    if not _elsewhere(a, b) and not _updated(a, b):
        if volume and page:
            if authors and (journal or year or _same_article_pages(a, b)):
                return Match(True, "Same title, authors, volume and page")
            # Letters on one page share their title, so other authors are never overlooked.
            if authors is None and long and journal is not False and year and (journal or _same_article_pages(a, b)):
                return Match(True, "Same title, year, volume and page")
        elif page and authors and journal and year:
            return Match(True, "Same title, authors, journal, year and page")
        if _same(a.issue, b.issue) is not False and (overlap is None or overlap >= 0.5):
            agreed = False not in (authors, journal, year) and (a.form == b.form or not all(map(_described, (a, b))))
            same_brief = long and not (a.sketch or b.sketch) and _same(a.figures, b.figures)
            if title is Likeness.SAME and agreed and (same_brief or _same_abstract(a, b)):
                return Match(True, "Same title and abstract")
            one_team = len(a.authors) > 2 and a.authors == b.authors
            if authors and _same_form(a, b) and (title is Likeness.SAME or (one_team and volume)):
                if journal and ((year and (long or (volume and a.title.size >= 3))) or (volume and long and one_team)):
                    return Match(True, f"Same title, authors, journal and {'year' if year else 'volume'}")
                if long and volume and year and a.form == b.form == "meeting" and one_team:
                    return Match(True, "Same title, authors, volume and year of a meeting")
    if overlap is not None and overlap >= 0.6:
        return Match(False, "Same title and a similar abstract")
    if authors is False:
        return Match(False, "Same title, volume and page, but other authors") if volume and page else None
    if _years_apart(a, b) > 1 and not (volume and page):
        return None
    if not (long or (authors and journal) or (volume and page) or (overlap is None and _bare(a, b))):
        return None
    if journal is False and not (volume or page):
        return Match(False, "Same title and year, but another journal") if year and authors else None
    if _elsewhere(a, b):
        return Match(False, "Same title, but another volume or page: perhaps an abstract and its paper")
    return Match(False, "Same title, but too little else agrees to be sure")


def _with_other_title(a: Citation, b: Citation, title: Likeness) -> Match | None:
    if _elsewhere(a, b):
        return None
    authors = _authors(a, b)
    if _same_place(a, b) and authors is not False and _journal(a, b) is not False:
        # One page can hold several abstracts by one team; a run of pages holds one article.
        if authors and _same(a.year, b.year) and _journal(a, b) and _one_item(a, b, title):
            return Match(True, "Same authors, journal, volume and pages, and a similar title")
        if _same_article_pages(a, b) or title is Likeness.EXTENDED or (authors and title is not Likeness.UNLIKE):
            return Match(False, "Same volume and page, but the titles differ")
    if title is Likeness.EXTENDED and authors and _same(a.year, b.year) and _journal(a, b) is not False:
        return Match(False, "Same authors and year, but one title is longer")
    related = authors or (authors is None and title is not Likeness.UNLIKE)
    if related and title is not Likeness.ALTERED and _same_abstract(a, b):
        return Match(False, "Same abstract, but the titles differ")
    return None


def _same(a: object, b: object) -> bool | None:
    return a == b if a and b else None


def _years_apart(a: Citation, b: Citation) -> int:
    return abs(a.year - b.year) if a.year and b.year else 0


def _bare(a: Citation, b: Citation) -> bool:
    return a.title.size >= 3 and not (a.journal and b.journal)


def _page(a: Citation, b: Citation) -> bool | None:
    if _same(a.section, b.section) is False:
        return False
    # Two articles do not end on one page, so a first page that is one out, or after the last, is a slip.
    if a.page != b.page and a.last_page == b.last_page and a.last_page - min(a.page, b.page) >= 4:
        return abs(a.page - b.page) == 1 or max(a.page, b.page) > a.last_page
    return _same(a.page, b.page)


def _described(a: Citation) -> bool:
    return bool(a.journal or a.form)


def _same_form(a: Citation, b: Citation) -> bool:
    """Where a page is missing, whether one record could not be the other's conference abstract or erratum."""
    if "notice" in (a.form, b.form):
        return a.form == b.form
    brief = [c.form == "meeting" or _one_page(c) for c in (a, b)]
    if brief[0] == brief[1]:
        return True
    other = b if brief[0] else a
    return bool(_same(a.volume, b.volume)) and not (other.page or other.doi or other.pmid)


def _one_item(a: Citation, b: Citation, title: Likeness) -> bool:
    if title is Likeness.EXTENDED:
        return a.last_page == b.last_page and 0 < a.last_page - a.page <= 40 and a.page > 1
    return title is Likeness.REWORDED and _same_article_pages(a, b)


def _one_page(a: Citation) -> bool:
    return bool(a.page) and a.last_page - a.page in (0, 1) and a.section in ("", "s", "a")


def _same_place(a: Citation, b: Citation) -> bool:
    return bool(_same(a.volume, b.volume) and _page(a, b)) and _years_apart(a, b) <= 1


def _same_article_pages(a: Citation, b: Citation) -> bool:
    """A longer run than this is a whole supplement, and one from page 1 is any article of an online journal."""
    return (
        bool(_page(a, b)) and a.last_page == b.last_page and 2 <= a.last_page - min(a.page, b.page) <= 40 and a.page > 1
    )


def _elsewhere(a: Citation, b: Citation) -> bool:
    """A paper can be online a year before it is in print."""
    return _same(a.volume, b.volume) is False or _page(a, b) is False or _years_apart(a, b) > 1


def _updated(a: Citation, b: Citation) -> bool:
    """A Cochrane review keeps its title, authors and number from one version to the next."""
    if "cochrane" not in a.journal + b.journal:
        return False
    return not _same(a.year, b.year) or _same(a.issue, b.issue) is False or _same(a.figures, b.figures) is False


def _same_abstract(a: Citation, b: Citation) -> bool:
    return bool(a.sketch and b.sketch) and a.figures == b.figures and abstract_overlap(a, b) >= 0.75


def _authors(a: Citation, b: Citation) -> bool | None:
    if not (a.authors and b.authors):
        return None
    if _person(a.authors[0], b.authors[0]):
        return True
    # A first author can be garbled, or be a study group in one database only.
    if min(len(a.authors), len(b.authors)) < 3:
        return False
    shifts = ((1, 1), (1, 0), (0, 1))
    needed = min(3, len(a.authors) - 1, len(b.authors) - 1)
    return any(sum(map(_person, a.authors[i:], b.authors[j:])) >= needed for i, j in shifts)


def _person(a: tuple[str, ...], b: tuple[str, ...]) -> bool:
    if set(a) <= set(b) or set(b) <= set(a):
        return True
    first, second = "".join(a), "".join(b)
    return OSA.distance(first, second) <= (min(len(first), len(second)) >= 6)


def _journal(a: Citation, b: Citation) -> bool | None:
    if not (a.journal and b.journal):
        return None
    return a.journal == b.journal or _abbreviates(a.journal, b.journal) or _abbreviates(b.journal, a.journal)


@lru_cache(maxsize=20_000)
def _abbreviates(short: tuple[str, ...], full: tuple[str, ...]) -> bool:
    if len(short) == 1 and len(full) > 2 and short[0] == "".join(word[0] for word in full):
        return True
    if "".join(short) == "".join(full):
        return True
    # Word for word, so that "Lancet" is not "Lancet Oncology".
    return len(short) == len(full) and all(map(_shortens, short, full))


def _shortens(short: str, full: str) -> bool:
    letters = iter(full)
    return short[0] == full[0] and all(letter in letters for letter in short)
