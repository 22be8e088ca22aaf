"""Duplicates found in two sets with known groups, beside bib-dedupe's."""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from common import data_folder

from workbench.importing import table
from workbench.importing.matching import find_pairs
from workbench.importing.source import Source

PEER = """
import json, sys, time
import pandas as pd
from bib_dedupe.bib_dedupe import block, match, prep

if __name__ == "__main__":
    records = pd.read_csv(sys.argv[1])
    start = time.perf_counter()
    found = match(block(prep(records)))
    pairs = [[a, b, label == "duplicate"] for a, b, label in zip(found.ID_1, found.ID_2, found.duplicate_label)]
    with open(sys.argv[2], "w") as file:
        json.dump([pairs, time.perf_counter() - start], file)
"""
Found = Sequence[tuple[str, str, bool]]


def groups(pairs: Iterable[Sequence]) -> list[set[str]]:
    owner: dict[str, set[str]] = {}
    for first, second, *_ in pairs:
        joined = owner.get(first, {first}) | owner.get(second, {second})
        owner.update(dict.fromkeys(joined, joined))
    return list({id(group): group for group in owner.values()}.values())


def score(folder: Path, found: Found) -> dict[str, float]:
    """A true group of n records holds n - 1 duplicates; a found group that mixes k papers has k - 1 false links."""
    with open(folder / "merged_record_ids.csv", encoding="utf-8") as file:
        true = [row["merged_ids"].split(";") for row in csv.DictReader(file)]
    paper = {name: group[0] for group in true for name in group}
    total = sum(len(group) - 1 for group in true)
    linked = groups(pair for pair in found if pair[2])
    papers = [Counter(paper.get(name, name) for name in group) for group in linked]
    leader = {name: min(group) for group in linked for name in group}
    right = groups((a, b) for a, b, _ in found if paper.get(a, a) == paper.get(b, b))
    return {
        "linked": sum(count - 1 for counts in papers for count in counts.values()) / total,
        "offered": sum(len(group) - 1 for group in right) / total,
        "false": sum(len(counts) - 1 for counts in papers),
        "doubtful": sum(leader.get(a, a) != leader.get(b, b) for a, b, _ in found),
    }


def ours(folder: Path) -> tuple[Found, float]:
    source = Source.from_path(folder / "records_pre_merged.csv")
    records = list(table.from_text(source, table.Choices()).reading().records)
    for number, record in enumerate(records):
        record.id = number
    start = time.perf_counter()
    pairs = find_pairs(records, range(len(records)), lambda _: None)
    names = [record.fields["ID"] for record in records]
    return [(names[pair.first], names[pair.second], pair.certain) for pair in pairs], time.perf_counter() - start


def peer(folder: Path, python: str, scratch: Path) -> tuple[Found, float]:
    script, output = scratch / "peer.py", scratch / "pairs.json"
    script.write_text(PEER)
    command = [python, script, folder.resolve() / "records_pre_merged.csv", output]
    subprocess.run(command, check=True, cwd=scratch, stdout=subprocess.DEVNULL)
    found, seconds = json.loads(output.read_text())
    return found, seconds


def install_peer(scratch: Path) -> str:
    subprocess.run([sys.executable, "-m", "venv", scratch / "venv"], check=True)
    python = str(scratch / "venv" / ("Scripts" if sys.platform == "win32" else "bin") / "python")
    subprocess.run([python, "-m", "pip", "install", "--quiet", "bib-dedupe==0.11.*"], check=True)
    return python


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", help="a Python that has bib-dedupe; otherwise it goes into a scratch venv")
    options = parser.parse_args()
    data = data_folder("duplicates")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        python = options.peer_python or install_peer(scratch)
        print("| Set | Matcher | Linked | Linked or offered | False links | Doubtful pairs | Seconds |")
        print("|---|---|---|---|---|---|---|")
        for folder in sorted(path for path in data.iterdir() if path.is_dir()):
            runs = {"Review Workbench": ours(folder), "bib-dedupe": peer(folder, python, scratch)}
            for matcher, (found, seconds) in runs.items():
                result = score(folder, found)
                print(
                    f"| {folder.name} | {matcher} | {result['linked']:.1%} | {result['offered']:.1%} "
                    f"| {result['false']} | {result['doubtful']} | {seconds:.1f} |"
                )


if __name__ == "__main__":
    main()
