"""Attach 200 two-column PDFs of 15 pages from a folder, matched by title, and time searches of them."""

import random
import statistics
import tempfile
import textwrap
import time
from functools import partial
from pathlib import Path

import pandas as pd
from common import ROOT, measure
from papers import pdf, write

import workbench

DOCUMENTS, PAGES = 200, 15
WORDS = " ".join(pd.read_csv(ROOT / "sample_data" / "records.csv")["abstract"].dropna()).split()
draw = random.Random(1)


def words(count: int) -> str:
    return " ".join(draw.choices(WORDS, k=count))


def page(title: str, canvas) -> None:
    write(canvas, [title], y=810)
    for left in (50, 310):
        write(canvas, textwrap.wrap(words(500), 50)[:52], left)


def timed(label: str, search, count: int = 50) -> None:
    seconds = []
    for _ in range(count):
        start = time.perf_counter()
        assert search(words(6) + " patients")
        seconds.append(time.perf_counter() - start)
    print(f"{label}: median {statistics.median(seconds) * 1000:.0f} ms, slowest {max(seconds) * 1000:.0f} ms")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "texts")).mkdir()
        titles = [words(9) for _ in range(DOCUMENTS)]
        for number, title in enumerate(titles):
            pages = [partial(page, "" if each else title) for each in range(PAGES)]
            (folder / f"download-{number}.pdf").write_bytes(pdf(pages))
        project = workbench.Project(Path(scratch, "review.db"))
        project.import_records(pd.DataFrame({"title": titles, "abstract": ""}), keep_duplicates=True)
        done = measure("attach", project.path, "auto", folder, "--json")
        pages = sum(each["pages"] for each in done.json["documents"])
        print(f"Attached {len(done.json['documents'])} documents, {pages:,} pages, in {done.seconds:.1f} s")
        keywords = workbench.PassageSearch(semantic=False)
        timed("By keyword, all documents", partial(project.search_documents, settings=keywords))
        timed("By keyword, one record", partial(project.search_documents, record_id=7, settings=keywords))
        timed("By meaning too, first search of a record", partial(project.search_documents, record_id=7), 1)
        timed("By meaning too, later searches", partial(project.search_documents, record_id=7))


if __name__ == "__main__":
    main()
