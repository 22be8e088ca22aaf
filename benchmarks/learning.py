"""The queue that learns, replayed on the labelled reviews: WSS@95, beside ASReview 3 if --peer-python has it."""

import argparse
import itertools
import json
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from common import data_folder

from workbench import Protocol
from workbench.analysis import ranking
from workbench.models.embedder import Embedder
from workbench.reviewing.similarity import query

GRID = [ranking.Settings(*values) for values in itertools.product((1.0, 3.0, 10.0), (0.15, 0.25), (1.0, 3.0))]
LLM_COLUMNS = ["gemini_flash", "gpt4o_mini", "gpt4o"]

# Its default model, given one random include and one random exclude, which count as read.
PEER = """
import json, sys
import asreview, numpy as np, pandas as pd
from asreview.models.models import get_ai_config

data = pd.read_csv(sys.argv[1]).fillna({"title": "", "abstract": ""})
labels = data["label_included"].to_numpy()
for seed in range(int(sys.argv[2])):
    np.random.seed(seed)
    cycle = asreview.ActiveLearningCycle.from_meta(get_ai_config()["value"])
    run = asreview.Simulate(data[["title", "abstract"]], labels, cycle, print_progress=False)
    run.label([int(np.random.choice(np.flatnonzero(labels == value))) for value in (1, 0)])
    run.review()
    print(json.dumps([asreview.__version__, [int(label) for label in run._results["label"]]]))
"""


class Review(NamedTuple):
    source: Path
    labels: list[bool]
    words: ranking.Words
    vectors: np.ndarray
    scores: np.ndarray | None

    def saved(self, included) -> float:
        return 0.95 - ranking.read_to_find(included, sum(self.labels)) / len(self.labels)


def load(source: Path, cache: Path | None) -> Review:
    data = pd.read_csv(source).fillna({"title": "", "abstract": ""})
    texts = (data["title"] + ". " + data["abstract"]).tolist()
    criteria = query(Protocol.from_toml(source.with_suffix(".toml")).criteria.include)
    embedder = Embedder()
    kept = cache and cache / f"{source.stem}.npy"
    if kept and kept.is_file():
        vectors = np.load(kept)
        vectors[0] = embedder.embed([criteria])[0]
    else:
        vectors = embedder.embed([criteria, *texts])
        if kept:
            kept.parent.mkdir(parents=True, exist_ok=True)
            np.save(kept, vectors)
    scores = ((data[LLM_COLUMNS].mean(axis=1) - 1) / 4).to_numpy() if LLM_COLUMNS[0] in data else None
    return Review(source, (data["label_included"] == 1).tolist(), ranking.weigh_words(criteria, texts), vectors, scores)


def ours(review: Review, seeds: int, settings=ranking.DEFAULTS, *, meaning: bool = True, llms: bool = False) -> float:
    saved = []
    for seed in range(seeds):
        ranker = ranking.Ranker(review.words, review.vectors if meaning else None, seed=seed, settings=settings)
        order = ranking.replay(ranker, dict(enumerate(review.labels)), review.scores if llms else None)
        saved.append(review.saved(review.labels[position] for position in order))
    return float(np.mean(saved))


def peer(review: Review, python: str, seeds: int) -> dict[str, float]:
    output = subprocess.check_output([python, "-I", "-c", PEER, review.source, str(seeds)], text=True)
    runs = [json.loads(line) for line in output.splitlines() if line.startswith("[")]
    return {f"ASReview {runs[0][0]}": float(np.mean([review.saved(included) for _, included in runs]))}


def compare(reviews: list[Review], options: argparse.Namespace) -> None:
    rows = {}
    for review in reviews:
        plain = ours(review, options.seeds)
        rows[review.source.stem] = {
            "records": len(review.labels),
            "includes": sum(review.labels),
            "ours": plain,
            "words alone": ours(review, options.seeds, meaning=False),
            "with LLM columns": plain if review.scores is None else ours(review, options.seeds, llms=True),
        } | (peer(review, options.peer_python, options.seeds) if options.peer_python else {})
    table = pd.DataFrame(rows).T
    table.loc["mean"] = table.mean()
    print(f"WSS@95, mean of {options.seeds} seed(s)\n{table.round(3).to_string()}")


def select(reviews: list[Review], seeds: int) -> None:
    """Score each review with the settings that did best on the others."""
    table = pd.DataFrame(
        [{review.source.stem: ours(review, seeds, settings) for review in reviews} for settings in GRID],
        index=pd.MultiIndex.from_tuples(GRID, names=ranking.Settings._fields),
    )
    print(table.assign(mean=table.mean(axis=1)).round(3).to_string())
    held_out = []
    for name in table:
        best = table.drop(columns=name).mean(axis=1).argmax()
        held_out.append(table[name].iloc[best])
        print(f"{name} held out: {held_out[-1]:.3f} with {GRID[best]}")
    print(f"Held-out mean: {np.mean(held_out):.3f}")
    print(f"In-sample mean: {table.mean(axis=1).max():.3f} with {GRID[table.mean(axis=1).argmax()]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--select", action="store_true", help="choose the defaults by leave-one-review-out")
    parser.add_argument("--peer-python", help="the Python of an environment that has asreview 3")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--vectors", type=Path, help="a folder that keeps the embeddings between runs")
    options = parser.parse_args()
    reviews = [load(source, options.vectors) for source in sorted(data_folder("labelled").glob("*.csv"))]
    if options.select:
        select(reviews, options.seeds)
    else:
        compare(reviews, options)
