"""Invented records of a realistic size, for benchmarks of scale."""

import itertools
import random
from collections.abc import Iterator
from pathlib import Path

import pandas as pd


def records(count: int, duplicates: float = 0.0) -> Iterator[dict[str, str]]:
    draw = random.Random(1)
    syllables = [consonant + vowel for consonant in "bcdfghklmnprstv" for vowel in "aeiou"]
    vocabulary = ["".join(draw.choices(syllables, k=draw.randint(2, 4))) for _ in range(30_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))

    def words(length: int) -> str:
        return " ".join(draw.choices(vocabulary, cum_weights=weights, k=length)).capitalize()

    earlier: list[dict[str, str]] = []
    for number in range(count):
        if earlier and draw.random() < duplicates:
            twin = draw.choice(earlier)
            yield twin | {"title": twin["title"].upper(), "doi": twin["doi"] if number % 2 else ""}
            continue
        record = {
            "title": words(12),
            "abstract": ". ".join(words(20) for _ in range(10)) + ".",
            "authors": "; ".join(f"{draw.choice(vocabulary).capitalize()}, A." for _ in range(4)),
            "year": str(draw.randint(1990, 2026)),
            "journal": f"Journal of {vocabulary[draw.randrange(300)]}",
            "volume": str(draw.randint(1, 80)),
            "pages": str(draw.randint(1, 2000)),
            "doi": f"10.5555/{number}",
        }
        earlier = [*earlier[-200:], record]
        yield record


def write_csv(path: Path, count: int) -> Path:
    pd.DataFrame(records(count)).to_csv(path, index=False)
    return path


def write_ris(path: Path, count: int, duplicates: float) -> Path:
    tags = {"title": "TI", "abstract": "AB", "year": "PY", "journal": "JO", "volume": "VL", "pages": "SP", "doi": "DO"}
    with path.open("w", encoding="utf-8") as file:
        for record in records(count, duplicates):
            lines = [f"AU  - {name}" for name in record["authors"].split("; ")]
            lines += [f"{tag}  - {record[name]}" for name, tag in tags.items() if record[name]]
            file.write("\n".join(["TY  - JOUR", *lines, "ER  - ", "", ""]))
    return path
