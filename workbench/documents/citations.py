"""Where a quote stands in a document of several pages."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any

from workbench.protocol.protocol import LOWEST_QUOTE_THRESHOLD
from workbench.reviewing import quotes

_WHOLE = 300_000  # characters. A longer document is searched only around its likeliest page
_EDGE = 3  # lines at the top and foot of a page that may be a running head or a page number


def locate(quote: str, pages: Sequence[str]) -> dict[str, Any]:
    """Its similarity, the document's own words, its first page, and a span on each page that it touches."""
    first, chosen = _likeliest(quote, pages)
    best = None
    # A sentence that runs over a page is interrupted by the running heads, but a quote may also be one of them.
    for texts in dict.fromkeys((_without_heads(chosen), chosen)):
        found = quotes.match(quote, "\n".join(texts), LOWEST_QUOTE_THRESHOLD)
        if found and (not best or found.similarity > best[0].similarity):
            best = found, texts
        if best and best[0].similarity == 1:
            break
    if not best:
        return {"similarity": 0.0, "source": "", "page": None, "spans": []}
    (places, similarity), texts = best
    starts = list(accumulate((len(text) + 1 for text in texts), initial=0))
    spans, fragments = [], []
    for start, end in places:
        parts = []
        for index, text in enumerate(texts):
            low = max(start - starts[index], 0)
            if (part := text[low : max(end - starts[index], 0)]).strip():
                spans.append([first + index, low + len(part) - len(part.lstrip()), low + len(part.rstrip())])
                parts += part.split()
        fragments.append(" ".join(parts))
    return {"similarity": similarity, "source": " … ".join(fragments), "page": spans[0][0], "spans": spans}


def _likeliest(quote: str, pages: Sequence[str]) -> tuple[int, tuple[str, ...]]:
    if sum(map(len, pages)) <= _WHOLE:
        return 1, tuple(pages)
    words = re.findall(r"\w+", quote.lower())[:60]
    phrases = {" ".join(words[start : start + size]) for size in (1, 3) for start in range(len(words))}
    flat = (" ".join(re.findall(r"\w+", page.lower())) for page in pages)
    scores = [sum(phrase in page for phrase in phrases) for page in flat]
    low = max(scores.index(max(scores)) - 2, 0)
    return low + 1, tuple(pages[low : low + 5])


def _pattern(line: str) -> str:
    return re.sub(r"[\d\s]+", "", line)


@lru_cache(maxsize=4)
def _without_heads(pages: tuple[str, ...]) -> tuple[str, ...]:
    """Running heads and page numbers become spaces, so that offsets hold."""
    lined = [page.split("\n") for page in pages]
    seen = Counter(pattern for lines in lined for pattern in set(map(_pattern, lines[:_EDGE] + lines[-_EDGE:])))
    repeated = {pattern for pattern, count in seen.items() if count >= max(2, len(pages) / 4)} | {""}

    def edge(lines: list[str]) -> int:
        kept = next((n for n, line in enumerate(lines[:_EDGE]) if _pattern(line) not in repeated), _EDGE)
        return sum(len(line) + 1 for line in lines[:kept])

    cleaned = []
    for page, lines in zip(pages, lined, strict=True):
        top, foot = (edge(lines), edge(lines[::-1])) if len(lines) > 1 else (0, 0)
        cleaned.append(page if top + foot >= len(page) else " " * top + page[top : len(page) - foot] + " " * foot)
    return tuple(cleaned)
