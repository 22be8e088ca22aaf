"""Titles without the habits of the database that exported them, and how two of them relate."""

import html
import re
import sys
import unicodedata
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

_LONGEST = 1000  # characters: anything beyond is not a title, and would make comparisons slow
_TAG = re.compile(r"</?(?:i|b|u|em|strong|sup|sub|inf|scp|sc|span|italic|bold)\b[^<>]*>|[{}®™]", re.I)
_ACCENT = re.compile("[\u0300-\u036f]")
_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "'": "", "’": "", "+": " plus "}
    | {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "κ": "kappa"}
)
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # scripts written without spaces: a token a character
_INDIC = "\u0900-\u0dff"  # their vowel signs are not letters to `re`
_WORD = re.compile(rf"\d+|[{UNSPACED}]|[{_INDIC}]+|[^\W\d_{UNSPACED}]+")
_LANGUAGES = (
    "arabic|bulgarian|chinese|croatian|czech|danish|dutch|english|finnish|french|german|greek|hebrew|hungarian|"
    "italian|japanese|korean|norwegian|persian|polish|portuguese|romanian|russian|serbian|slovak|spanish|swedish|"
    "turkish|ukrainian"
)
# What a database adds to the title of the paper itself. "Erratum appears in" marks the paper, not the erratum.
_NOTE = re.compile(
    r"[\[(](?:published )?(?:erratum|errata|correction|retraction|comment)s? (?:appears? )?in\b.*|\[comment on\b.*"
    r"|<original>.*|\.\.\. ?[^.]+\. \d{4}[^;]*; ?\d+ ?\(.*"
    rf"|\[(?:(?:article )?in )?(?:{_LANGUAGES})(?:, ?(?:{_LANGUAGES}))*\]"
    r"|[\[(](?:review|(?:multiple )?letters?|\d+ refs?|see comments?|with discussion|authors transl|"
    r"(?:structured |provisional )?abstract(?: no[^\])]*)?)[\])]|\[\d\d?\]\W*$|\bla: \w{3}$|^retracted(?: article)?:"
)
# How Web of Science and Embase title an erratum: "(vol 3, pg 10, 2003)" and "(Gut (2003) 3 (10-17))".
_CITES_ITS_PAPER = re.compile(r"\(vol\.? \w+, pg? \w+.*|\([^()]+\((?:\w+ )?(?:\d+, )?\d{4}\) \d.*")
_ERRATUM = re.compile(r"^(?:erratum|corrigendum|correction)(?: to)? ?:")
_SPELLING = re.compile(r"[ao](?=e)|(?<=\w\wo)u(?=r)|(?<=\w{3})s$")
_FILLERS = frozenset(re.findall(r"\w+", "the an of and in on for to"))
_NUMBERS = {
    word: str(number)
    for series in (
        "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx",
        "one two three four five six seven eight nine ten eleven twelve",
        "first second third fourth fifth sixth seventh eighth ninth tenth",
        "一 二 三 四 五 六 七 八 九 十",
    )
    for number, word in enumerate(series.split(), 1)
}
_OPPOSITES = ({"micr", "macr"}, {"affe", "effe"}, {"abdu", "addu"}, {"ileu", "iliu"})


def fold(text: str) -> str:
    """Lower case, without markup or accents."""
    text = _TAG.sub("", html.unescape(text))
    if text.isascii():
        return text.lower().replace("'", "").replace("+", " plus ")
    text = _ACCENT.sub("", unicodedata.normalize("NFKD", text)).casefold()
    return unicodedata.normalize("NFC", text).translate(_LETTERS)


def tokens(folded: str) -> list[str]:
    return _WORD.findall(folded)


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    """One form for British and American spelling, plurals, and the ways of writing a number."""
    return sys.intern(_NUMBERS.get(word) or _SPELLING.sub("", word.replace("z", "s")))


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(_stem, words.split()))


_GENERIC = _stems(
    "a about abstract acknowledgement acknowledgment announcement annual answer appendix article author back board "
    "book brief calendar case chapter chief clinical comment commentary communication conclusion conference "
    "congress content correction correspondence corrigendum cover discussion editor editorial errata erratum "
    "foreword from front future general guest highlight image index information introduction invited issue journal "
    "letter list literature matter meeting memoriam message method month new news no not note notice obituary oral "
    "other overview paper perspective poster preface presentation president proceeding question quiz reader reference "
    "replies reply report research respond response result retraction review section session special subject summary "
    "supplement table this title unknown untitled update volume week welcome available"
)
_NEGATIONS = _stems("no non not without")
_KINDS = {
    stem: kind
    for kind, words in {
        "erratum": "erratum errata corrigendum corrigenda correction addendum",
        "retraction": "retraction",
        "reply": "reply replies response respond rejoinder",
        "comment": "comment commentary re regarding concern editorial letter",
        "protocol": "protocol rationale",
    }.items()
    for stem in _stems(words)
}


class Title(NamedTuple):
    key: str  # the words run together, so that hyphens and spaces do not matter
    words: tuple[str, ...]
    numbers: tuple[str, ...]
    kinds: tuple[str, ...]  # signs of being about another paper
    generic: bool
    size: int  # in words, or their like in a script without spaces


class Likeness(Enum):
    SAME = auto()
    MISSPELT = auto()
    EXTENDED = auto()  # one has a subtitle or heading, or was cut short
    ALTERED = auto()  # a word or two replaced, or a negation, as in a series of papers
    REWORDED = auto()
    UNLIKE = auto()
    DISTINCT = auto()  # another number, or a notice and its paper


def parse(text: str) -> Title:
    folded = _NOTE.sub(" ", fold(text[:_LONGEST]).strip())
    folded, labelled = _ERRATUM.subn("", folded)
    folded, cites = _CITES_ITS_PAPER.subn("", folded)
    if labelled:  # the citation of the paper follows, often cut short
        folded = re.sub(r"\((?![^()]*\)).*", "", folded)
    found = [word for word in tokens(re.sub(r"(^\W*|[:.?] +)a ", r"\1 ", folded)) if word not in _FILLERS]
    words = tuple(map(_stem, found))
    kinds = {_KINDS[word] for word in words if word in _KINDS}
    if labelled or cites:
        kinds.add("erratum")
    named = [word for word in words if not word.isdigit()]
    return Title(
        "".join(words),
        words,
        tuple(word for word in words if word.isdigit()),
        tuple(sorted(kinds)),
        _GENERIC.issuperset(named),
        sum(1 if len(word) == 1 else 2 for word in named) // 2,
    )


def likeness(a: Title, b: Title) -> Likeness:
    if a.kinds != b.kinds or (a.numbers and b.numbers and _renumbered(a.numbers, b.numbers)):
        return Likeness.DISTINCT
    if a.key == b.key:
        return Likeness.SAME
    if (len(a.key), a.key) > (len(b.key), b.key):
        a, b = b, a
    if b.key.startswith(a.key) or b.key.endswith(a.key):
        if a.numbers != b.numbers or _NEGATIONS & (set(a.words) ^ set(b.words)):
            return Likeness.ALTERED
        return Likeness.EXTENDED if a.size >= 4 and not a.generic else Likeness.REWORDED
    shared = len(set(a.words).intersection(b.words))
    if 2 * shared < min(len(a.words), len(b.words)):
        return Likeness.UNLIKE
    if a.numbers != b.numbers:
        return Likeness.ALTERED
    if len(a.words) == len(b.words):
        changed = [(x, y) for x, y in zip(a.words, b.words, strict=True) if x != y]
        if len(changed) <= 2 and all(_slip(x, y) for x, y in changed):
            return Likeness.MISSPELT
        if len(changed) <= 2:
            return Likeness.ALTERED
    return Likeness.ALTERED if _NEGATIONS & (set(a.words) ^ set(b.words)) else Likeness.REWORDED


def _renumbered(a: tuple[str, ...], b: tuple[str, ...]) -> bool:
    """Numbers that only one title has may belong to a subtitle; those they both have must agree."""
    shorter = min(len(a), len(b))
    return a[:shorter] != b[:shorter]


def _slip(a: str, b: str) -> bool:
    return min(len(a), len(b)) >= 6 and a[0] == b[0] and OSA.distance(a, b) == 1 and {a[:4], b[:4]} not in _OPPOSITES
