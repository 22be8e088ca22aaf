"""How long after a decision the queue has its new order, at 10,000 invented records (or as many as are given)."""

import resource
import sys
import tempfile
import threading
import time
import zlib
from pathlib import Path

import invented
import numpy as np
from common import measure

from workbench import Criteria, Project, Protocol, deciding
from workbench.models import embedder

LIMIT = 2.0


class RandomEmbedder:
    """Vectors of the real size. Making the real ones is no part of a retrain, and would take minutes."""

    fingerprint = "random"

    def __init__(self, folder: str | None) -> None:
        pass

    def embed(self, texts: list[str]) -> np.ndarray:
        rows = [np.random.default_rng(zlib.crc32(text.encode())).normal(size=384) for text in texts]
        return np.array([row / np.linalg.norm(row) for row in rows], dtype=np.float32)


def seconds_until(project: Project, decisions: int) -> float:
    start = time.perf_counter()
    while not ((order := project.likely_order()).ready and order.learned_from == decisions):
        time.sleep(0.01)
    return time.perf_counter() - start


def settle(project: Project) -> None:
    project.likely_order()
    while threading.active_count() > 1:
        time.sleep(0.05)


count = int(sys.argv[1]) if sys.argv[1:] else 10_000
embedder.Embedder = RandomEmbedder
with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "review.db")
    measure("import", path, invented.write_csv(Path(folder, "records.csv"), count), "--keep-duplicates")
    project = Project(path)
    project.set_protocol(Protocol(criteria=Criteria(include=[project.records([1])[0].title])))
    print(f"{count:,} records. The first model, with the words counted: {seconds_until(project, 0):.2f} s")
    decided, slowest = 0, 0.0
    for target in (100, 1000, count // 2, count - 100):
        known = range(decided + 1, target)
        with project._database.write() as connection:
            choices = [(key, "exclude" if key % 20 else "include") for key in known]
            deciding.record(connection, choices, by="Ann", origin="import", saw_models=False)
        settle(project)
        project.decide(decided := target, "include", by="Ann")
        slowest = max(slowest, seconds := seconds_until(project, decided))
        print(f"A retrain on {decided:,} decisions: {seconds:.2f} s")
    settle(project)
print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
if count <= 10_000 and slowest > LIMIT:
    sys.exit(f"A retrain took over {LIMIT:.0f} seconds.")
