"""The real LiteLLM Proxy, set up as docs/running.md says, in front of two servers. One is killed mid-run.

Make an environment with `pip install "litellm[proxy]"`, and pass the path of its `litellm`.
"""

import argparse
import os
import re
import secrets
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from common import ROOT, measure
from fast_server import seen, serving
from invented import write_csv
from support import CRITERIA

from workbench import Protocol, Reviewer

MANUAL = (ROOT / "docs" / "running.md").read_text(encoding="utf-8").partition(": LiteLLM Proxy\n")[2]


def documented(language: str) -> str:
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.S)[0]


@contextmanager
def proxying(litellm: Path, folder: Path, servers: list[str]) -> Iterator[str]:
    """Start the proxy with the manual's command and configuration, on free ports, and give its address."""
    configuration = documented("yaml")
    for example, address in zip(re.findall(r"http://\S+", configuration), servers, strict=True):
        configuration = configuration.replace(example, address)
    (folder / "proxy.yaml").write_text(configuration)
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    _, *arguments = documented("sh").splitlines()[-1].replace("4000", str(port)).split()
    log = folder / "proxy.log"
    with log.open("w") as output:
        process = subprocess.Popen([litellm, *arguments], cwd=folder, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 120
        while not listening(port):
            if process.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"The proxy did not start:\n{log.read_text()}")
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        process.kill()
        process.wait()


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def main(litellm: Path, count: int, folder: Path) -> bool:
    project, protocol = folder / "project.db", folder / "protocol.toml"
    measure("import", project, write_csv(folder / "records.csv", count), "--keep-duplicates")
    with ThreadPoolExecutor() as pool, serving(0.2) as lasting, ExitStack() as doomed_server:
        doomed = doomed_server.enter_context(serving(0.2))
        with proxying(litellm, folder, [lasting, doomed]) as address:
            [settings] = tomllib.loads(documented("toml"))["reviewers"]
            Protocol(criteria=CRITERIA, reviewers=[Reviewer(**settings | {"api_base": address})]).to_toml(protocol)
            run = pool.submit(measure, "run", project, protocol, "--json", statuses=(0, 3))
            while not run.done() and ((last := seen(doomed))["calls"] < count // 6 or not last["open"]):
                time.sleep(0.02)
            doomed_server.close()
            done = run.result()
        print(f"Killed one server after {last['calls']} answers, with {last['open']} requests open.")
        print(
            f"The other gave {seen(lasting)['calls']} answers. Reviews: {done.json['reviews']}, {done.seconds:.0f} s."
        )
    with closing(sqlite3.connect(project)) as connection:
        ledger = dict(connection.execute("SELECT outcome, count(*) FROM calls GROUP BY outcome"))
        reviews = connection.execute("SELECT count(*), count(DISTINCT record_id) FROM reviews").fetchone()
    print(f"Ledger: {ledger}")
    return reviews == (count, count) and ledger["received"] == count < sum(ledger.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("litellm", type=Path)
    parser.add_argument("--records", type=int, default=600)
    options = parser.parse_args()
    os.environ.update(LITELLM_LOCAL_MODEL_COST_MAP="True", PROXY_KEY=f"sk-{secrets.token_hex(24)}")
    with tempfile.TemporaryDirectory() as temporary:
        if not main(options.litellm.absolute(), options.records, Path(temporary)):
            sys.exit("Reviews were lost or repeated, or the run never met the fault.")
    print("Every record has exactly one review.")
