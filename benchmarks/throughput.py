"""Calls a second at 200 ms a call, beside LatteReview. Both go through LiteLLM to a server in another process.

For the peer, make a Python 3.12 environment with `pip install lattereview==1.4.1`, and pass its interpreter.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

from common import COMMAND, measure
from fast_server import seen, serving
from invented import write_csv
from support import CRITERIA

from workbench import Protocol, Reviewer

DELAY = 0.2
PEER = """
import asyncio, csv, sys
from lattereview.agents import TitleAbstractReviewer
from lattereview.providers import LiteLLMProvider
table, address, concurrency = sys.argv[1:]
reviewer = TitleAbstractReviewer(
    provider=LiteLLMProvider(model="openai/gpt-4o-mini"), model_args={"api_base": address, "api_key": "none"},
    inclusion_criteria="Adults after a stroke. A randomised trial.", exclusion_criteria="A protocol without results.",
    max_concurrent_requests=int(concurrency), verbose=False)
asyncio.run(reviewer.review_items([row["title"] + "\\n" + row["abstract"] for row in csv.DictReader(open(table))]))
"""


def timed(label: str, concurrency: int, address: str, *arguments: object, command: list[str] = COMMAND) -> float:
    start = time.time()
    measure(*arguments, command=command)
    server = seen(address)
    rate = server["calls"] / (server["last"] - server["first"])
    print(
        f"{label}, {concurrency} at once: {server['calls']} calls, {rate:.1f} a second, "
        f"{rate * DELAY / concurrency:.1%} of ideal; start-up {server['first'] - start:.1f} s; "
        f"most open {server['most_open']}"
    )
    return rate


def prepare(project: Path, table: Path, address: str, concurrency: int) -> Path:
    reviewer = Reviewer(name="a", model="openai/gpt-4o-mini", api_base=address, max_concurrent_requests=concurrency)
    Protocol(criteria=CRITERIA, reviewers=[reviewer]).to_toml(project.with_suffix(".toml"))
    measure("import", project, table, "--keep-duplicates")
    return project.with_suffix(".toml")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python")
    parser.add_argument("--calls", type=int, default=2000)
    options = parser.parse_args()
    os.environ.update(LITELLM_LOCAL_MODEL_COST_MAP="True", TQDM_DISABLE="1")  # the peer draws no progress bar
    with tempfile.TemporaryDirectory() as folder:
        table = write_csv(Path(folder, "records.csv"), options.calls)
        for concurrency in (20, 100):
            project = Path(folder, f"{concurrency}.db")
            with serving(DELAY) as address:
                ours = timed(
                    "Ours", concurrency, address, "run", project, prepare(project, table, address, concurrency)
                )
            if options.peer_python:
                with serving(DELAY) as address:
                    peer = [options.peer_python, "-c", PEER]
                    theirs = timed("LatteReview", concurrency, address, table, address, concurrency, command=peer)
                print(f"  ours / theirs: {ours / theirs:.2f}")
