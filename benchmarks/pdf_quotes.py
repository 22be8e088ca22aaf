"""Are quotes found in real PDFs, on the right page? Poppler's pdftotext supplies the sentences and their pages.

python benchmarks/pdf_quotes.py FILE.pdf...
"""

import random
import re
import subprocess
import sys
import unicodedata
from collections import Counter
from pathlib import Path

from workbench.documents import citations, reader

SENTENCE = re.compile(r"(?<=[.] )[A-Z][a-z]+[ \n](?:[A-Za-z,ﬀ-ﬄ-]+[ \n]){10,35}[a-z]+\.")


def sentences(path: Path) -> list[tuple[int, str]]:
    """Those that run over a line and stand on one page only, typed as a model would type them."""
    pages = subprocess.run(["pdftotext", path, "-"], capture_output=True, text=True, check=True).stdout.split("\f")
    flat = [" ".join(page.split()) for page in pages]
    found = (
        (number, unicodedata.normalize("NFKC", " ".join(sentence.split())))
        for number, page in enumerate(pages, 1)
        for sentence in SENTENCE.findall(page)
        if "\n" in sentence
    )
    return [(number, quote) for number, quote in found if sum(quote[:50] in page for page in flat) <= 1]


def main() -> None:
    counts: Counter[str] = Counter()
    for path in map(Path, sys.argv[1:]):
        pages, quotes = reader.read(path.name, path.read_bytes()).pages, sentences(path)
        for number, quote in random.Random(1).sample(quotes, min(40, len(quotes))):
            found = citations.locate(quote, pages)
            right = found["similarity"] == 1 and found["page"] == number
            counts.update({"quotes": 1, "found exactly, on the right page": right})
            counts["of those, over a hyphen"] += right and bool(re.search(r"\w- \w", found["source"]))
            if not right:
                print(f"{path.name}, page {number}: {quote}")
    print(dict(counts))


if __name__ == "__main__":
    main()
