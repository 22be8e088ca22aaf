"""Finding a quote in the text it claims to come from.

The best match is chosen without regard to the threshold, so a stored similarity can be compared with any threshold.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq

from workbench.errors import InputError
from workbench.reviewing.normalising import UNSPACED, Tokens


def _set(words: str) -> frozenset[str]:
    return frozenset(Tokens(words).items)


_STOP = _set(
    "a an the and or but of in on at to for from by with as is are was were be been being has have had do does did "
    "it its this that these those we our they their there which who than then also not no can may will such into"
)
_NEGATIONS = _set(
    "not no non without never neither nor none cannot nothing nobody unable absence lack lacked lacking lacks "
    "nicht kein keine keinen ohne pas sans aucun aucune sin não senza niet geen не нет без 不 无 無 未 非 没 沒 "
    "ない なく なか ません ず ไม่"
)
_NUMBERS = {
    word: str(value)
    for words, values in (
        ("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen", range(15)),
        ("fifteen sixteen seventeen eighteen nineteen", range(15, 20)),
        ("twenty thirty forty fifty sixty seventy eighty ninety hundred", range(20, 101, 10)),
    )
    for word, value in zip(words.split(), values, strict=True)
}
_AMOUNTS = _set(
    "thousand million billion hundreds thousands millions dozen half quarter twice first second third fourth fifth "
    "sixth seventh eighth ninth tenth ii iii iv vi vii viii ix 零 一 二 两 三 四 五 六 七 八 九 十 百 千 万 亿"
)
_COMPARISONS = {
    **{sign: sign for sign in "<>≠"},
    **{sign + tail: sign + "=" for sign in "<>" for tail in ("=", "/=", "or=")},
}
_FLIPS = ("un", "in", "im", "il", "ir", "dis", "a", "an", "ab", "anti")
_OPPOSITES = [
    tuple(re.compile(rf"\b(?:{side})") for side in pair)
    for pair in (
        ("increas|higher|more|greater|above|over|most|older|longer", "decreas|reduc|lower|les|fewer|below|under|least"),
        ("older|adult", "younger|child"),
        ("inclu", "exclu"),
        ("positive", "negative"),
        ("better|improv|superior", "worse|inferior"),
        ("prospective", "retrospective"),
        ("before", "after"),
        ("hyper", "hypo"),
        ("male|men|man", "female|women|woman"),
    )
]
_SENTENCE_ENDS = frozenset(".?!。")
_CLAUSE_WORDS = _set("but and whereas while although because however only which who")
_VERBS = _set("is are was were had have has do does did")
_ELLIPSIS = re.compile(r"[\[(]\s*(?:…|\.{3})\s*[\])]|…+|\.{3,}|\.(?: \.){2,}")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_NEAR = 0.99  # the most that a match can score without being exact
_CHOICES = 6  # places tried for each fragment


class Match(NamedTuple):
    """One span a fragment, and the similarity of the weakest: 1.0 only when all are exact after normalising."""

    spans: list[tuple[int, int]]
    similarity: float


class _Place(NamedTuple):
    first: int
    end: int
    similarity: float


def _negates(token: str) -> bool:
    return (
        token in _NEGATIONS
        or token.endswith("n't")
        or (token.startswith("non") and len(token) > 5 and token != "nonetheless")
    )


def _counts(token: str) -> bool:
    return token[-1].isdigit() or token in _NUMBERS or token in _AMOUNTS or token in _COMPARISONS


@lru_cache(maxsize=16384)
def _keys(token: str) -> tuple[str, ...]:
    """What a near match compares. Negations become "!", numbers start with "#", and punctuation vanishes."""
    if _negates(token):
        if token.endswith("n't") or token == "cannot":
            return token[:-3], "!"
        return ("!",) if token in _NEGATIONS else ("!", *_keys(token[3:]))
    if _counts(token) or token == "+":
        value = _NUMBERS.get(token) or _COMPARISONS.get(token, token)
        if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", value):
            value = value.replace(",", "")
        return ("#" + re.sub(r"^(-?)\.", r"\g<1>0.", value),)
    if not token[0].isalpha():
        return ()
    if len(token) > 3:  # British and American spellings, and plurals
        token = token.replace("z", "s").replace("ae", "e").replace("oe", "e").replace("our", "or").removesuffix("s")
    return (token,)


class _Text(Tokens):
    @cached_property
    def words(self) -> tuple[list[str], list[int]]:
        """The keys, and the token that each came from."""
        pairs = [(key, index) for index, token in enumerate(self.items) for key in _keys(token)]
        return [key for key, _ in pairs], [index for _, index in pairs]

    def ends_sentence(self, index: int) -> bool:
        return self.items[index] in _SENTENCE_ENDS or self.opens_block(index + 1)


_source = lru_cache(maxsize=8)(_Text)  # several quotes are checked against one text in a row


def _substantial(quote: _Text) -> bool:
    content = [token for token in quote.items if token not in _STOP and (token[0].isalpha() or token[-1].isdigit())]
    letters = "".join(content)
    return len(content) >= 2 and len(letters) + len(_UNSPACED.findall(letters)) >= 7


def _cut_short(text: _Text, after: int, first: int, end: int) -> bool:
    """Whether the span's edges cut off a negation or part of a number. Tokens before `after` are already quoted."""
    items = text.items
    for inside, step in ((first, -1), (end - 1, 1)):
        beside = inside + step * (2 if items[inside + step : inside + step + 1] == ["-"] else 1)
        if 0 <= beside < len(items) and _counts(items[inside]) and not text.opens_block(max(inside, beside)):
            spelt = all(items[i].isalpha() and _counts(items[i]) for i in (inside, beside))
            if spelt or (step < 0 and items[beside] in _COMPARISONS):
                return True
    following = [token for token in items[end : end + 3] if token != "("] + ["."]
    hanging = following[0] in ("not", "none") and (items[end - 1] in _VERBS or not following[1][-1].isalnum())
    if hanging and not text.ends_sentence(end - 1):  # "the controls did", from "the controls did not."
        return True
    if items[first] in _CLAUSE_WORDS - {"only"}:
        return False
    reach = 1 if _UNSPACED.match(items[first]) else 4
    for index in range(first - 1, max(first - 1 - reach, after - 1), -1):
        token = items[index]
        if token in _CLAUSE_WORDS or not (token[-1].isalnum() or token in "-'" or _negates(token)):
            break
        if _negates(token):
            between = items[index + 1 : first]
            if any(text.opens_block(i) for i in range(index + 1, first + 1)):
                break
            if token.startswith("non") and token != "none":  # a prefix governs one word
                return token == "non" and between in ([], ["-"])
            # In "patients without diabetes were enrolled", the verb is outside the negation.
            return not (token == "without" and _VERBS.intersection([*between, items[first]]))
    return items[first - 1 : first] == ["-"] and first > 1 and items[first - 2] in ("un", "anti")


def _hides_negation(text: _Text, start: int, end: int) -> bool:
    """Whether elided tokens negate the sentence that is resumed, or the words just before the ellipsis."""
    for index in range(end - 1, start - 1, -1):
        if text.ends_sentence(index):
            break
        if _negates(text.items[index]):
            return True
    for index in range(start, min(start + 3, end)):
        if text.ends_sentence(index - 1):
            break
        if _negates(text.items[index]):
            return True
    return False


def _exact(quote: _Text, text: _Text, after: int) -> Iterator[_Place]:
    at = text.joined.find(quote.joined, text.starts[after])
    while at >= 0:
        stop = at + len(quote.joined)
        first, end = bisect_right(text.starts, at) - 1, bisect_left(text.starts, stop)
        if text.starts[first] == at and text.starts[end] == stop and not _cut_short(text, after, first, end):
            found = text.items[first:end]
            # Spacing is ignored, but "notable" is not "not able".
            if found == quote.items or sum(map(_negates, found)) == sum(map(_negates, quote.items)):
                yield _Place(first, end, 1.0)
        at = text.joined.find(quote.joined, at + 1)


def _changes_meaning(wanted: list[str], text: _Text, start: int, stop: int) -> bool:
    keys, owners = text.words
    added: list[str] = []
    dropped: list[str] = []
    for tag, a, b, c, d in LCSseq.opcodes(wanted, keys[start:stop]).as_list():
        if tag == "equal":
            continue
        added += wanted[a:b]
        gone = keys[start + c : start + d]
        if gone and "!" not in gone:
            before, beyond = owners[start + c] - 1, owners[start + d - 1] + 1
            if text.items[before : before + 1] == ["("] and ")" in text.items[beyond : beyond + 2]:
                continue  # leaving out a whole "(p < 0.05)" changes no number
        dropped += gone
        if gone and any(key[:1] in "!#" for key in keys[start + max(c - 2, 0) : min(start + d + 2, stop)]):
            passed = range(owners[start + max(c - 1, 0)], owners[min(start + d, stop - 1)])
            if any(map(text.ends_sentence, passed)):
                return True  # the number or negation may be borrowed from the next sentence
    if any(key[0] in "!#" for key in added + dropped if key):
        return True
    for ours, theirs in ((added, dropped), (dropped, added)):
        others = set(theirs) - _STOP
        if "un" in ours or "anti" in ours or any(prefix + word in ours for word in others for prefix in _FLIPS):
            return True
        if any(one.search(" ".join(ours)) and other.search(" ".join(theirs)) for one, other in _OPPOSITES):
            return True
    return False


def _near(quote: _Text, text: _Text, after: int) -> Iterator[_Place]:
    wanted = quote.words[0]
    keys, owners = text.words
    base = bisect_left(owners, after)
    if not wanted or base == len(keys):
        return
    # One character a word, so that rapidfuzz compares words: by letters, any two sentences on a topic look alike.
    codes = {key: chr(1 + index % 0x10FFFF) for index, key in enumerate(dict.fromkeys(wanted))}
    needle = "".join(codes[key] for key in wanted)
    hay = "\0" * base + "".join([codes.get(key, "\0") for key in keys[base:]])
    slack = min(len(needle) // 2 + 4, 40)
    for _ in range(3):
        window = fuzz.partial_ratio_alignment(needle, hay[base:].ljust(len(needle) + 1, "\0"))
        if window is None or not window.score:
            return
        left, right = base + window.dest_start, min(base + window.dest_end, len(hay))
        low = max(base, left - slack)
        # Settle each edge where a further shared word is no longer worth the words passed to reach it.
        stops = range(max(left + 1, right - slack), min(len(hay), right + slack) + 1)
        stop = max((4.5 * LCSseq.similarity(needle, hay[low:e]) - e, -e, e) for e in stops)[2]
        starts = range(low, min(stop, left + slack))
        start = max((4.5 * LCSseq.similarity(needle, hay[s:stop]) + s, s) for s in starts)[1]
        blocks = LCSseq.opcodes(needle, hay[start:stop]).as_matching_blocks()[:-1]
        if not blocks:
            return
        # Words changed at the quote's edges stand for the source's words there, which must be checked too.
        for _ in range(blocks[0].a):
            if start > base and not any(map(text.ends_sentence, range(owners[start - 1], owners[start]))):
                start -= 1
        for _ in range(len(needle) - blocks[-1].a - blocks[-1].size):
            if stop < len(keys) and not any(map(text.ends_sentence, range(owners[stop - 1], owners[stop]))):
                stop += 1
        first, end = owners[start], owners[stop - 1] + 1
        while stop < len(keys) and owners[stop] < end:  # never half of "didn't" or "nonrandomised"
            stop += 1
        while start > base and owners[start - 1] == first:
            start -= 1
        if not _cut_short(text, after, first, end) and not _changes_meaning(wanted, text, start, stop):
            shared = sum(block.size for block in blocks)
            yield _Place(first, end, min(_NEAR, shared / max(len(needle), (len(needle) + stop - start) / 2)))
        elif sum(block.size for block in blocks) > 0.5 * len(needle):
            return  # the likeliest source says something else; a poorer likeness must not excuse that
        hay = hay[:start] + "\0" * (stop - start) + hay[stop:]


def _chain(fragments: list[_Text], text: _Text, exact_only: bool) -> Match | None:
    chains: list[list[_Place]] = [[]]
    for fragment in fragments:
        longer = []
        for chain in chains:
            after = chain[-1].end if chain else 0
            places = list(islice(_exact(fragment, text, after), _CHOICES if len(fragments) > 1 else 1))
            if not places and not exact_only:
                places = list(_near(fragment, text, after))
            longer += [[*chain, p] for p in places if not (chain and _hides_negation(text, after, p.first))]
        longer.sort(key=lambda c: (-min(place.similarity for place in c), c[-1].end, -c[0].first))
        chains = longer[:_CHOICES]
        if not chains:
            return None
    return Match([text.span(p.first, p.end) for p in chains[0]], min(p.similarity for p in chains[0]))


def _literal(quote: _Text, text: str) -> Match | None:
    """Most quotes are copied to the letter, and then only their surroundings need reading."""
    at = text.find(quote.text)
    if at < 0:
        return None
    low, stop = max(0, at - 100), at + len(quote.text)
    around = _Text(text[low : stop + 40])
    for place in _exact(quote, around, 0):
        start, end = around.span(place.first, place.end)
        if at <= low + start and low + end <= stop:
            return Match([(low + start, low + end)], 1.0)
    return None


def match(quote: str, text: str, threshold: float = 0.7) -> Match | None:
    """As `find_quote`, with the similarity."""
    if isinstance(threshold, bool) or not isinstance(threshold, int | float) or not 0 < threshold <= 1:
        raise InputError(f"The quote threshold must be above 0 and at most 1 (exact only), not {threshold!r}.")
    whole = _Text(quote)
    if not _substantial(whole):
        return None
    found = _literal(whole, text) or _chain([whole], _source(text), exact_only=True)
    if found and (_ELLIPSIS.search(quote) or not _BLANK_LINE.search(quote)):
        return found
    pieces = [piece for part in _ELLIPSIS.split(quote.strip().strip("\"'“”‘’«»")) for piece in _BLANK_LINE.split(part)]
    fragments = [fragment for fragment in map(_Text, pieces) if fragment.words[0]]
    # Single words strung together could be made to say anything.
    joined = _chain(fragments, _source(text), exact_only=False) if any(map(_substantial, fragments)) else None
    if joined and joined.similarity >= (1 if found else threshold):
        return joined
    return found


def find_quote(quote: str, text: str, threshold: float = 0.7) -> list[tuple[int, int]] | None:
    """Return where the quote stands in the text, one (start, end) a fragment, or None.

    Case, spacing, quotation marks, dashes and ligatures are ignored. Failing that, a passage that shares `threshold`
    of its words is accepted, unless a number or a negation differs; 1 means exact only. An ellipsis or a blank line
    joins fragments, which must all be found in order. An empty or trivial quote is never found.
    """
    found = match(quote, text, threshold)
    return found.spans if found else None
