"""Builders and helpers that the tests share."""

import csv
import json
import socket
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

from workbench import Criteria, Protocol, Reviewer

ROOT = Path(__file__).resolve().parent.parent
REAL_DATA = ROOT.parent / "shared" / "data"
COMMAND = [sys.executable, "-m", "workbench"]
CRITERIA = Criteria(include=["Adults after a stroke", "A randomised trial"], exclude=["A protocol without results"])

needs_real_data = pytest.mark.skipif(
    not REAL_DATA.is_dir(), reason="the real data may not be republished, and is absent"
)


def studies(count, first=1, **columns):
    numbers = range(first, first + count)
    return pd.DataFrame(
        {
            "title": [f"Study {n} of walking practice" for n in numbers],
            "abstract": [f"We randomised {n + 20} adults after a stroke. Walking speed improved." for n in numbers],
            **columns,
        }
    )


def llm(server, name="alice", **settings):
    defaults = {"model": f"openai/{name}", "api_base": server.url, "price": {"input": 1, "output": 2}}
    return Reviewer(name=name, **defaults | settings)


def column(name, **settings):
    return Reviewer(name=name, kind="column", column=name, **settings)


def protocol(*reviewers, **settings):
    return Protocol(**{"criteria": CRITERIA, "reviewers": reviewers} | settings)


def command(*arguments, status=0, **options):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=180, **options)
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stdout + done.stderr
    return json.loads(done.stdout) if "--json" in arguments else done


def read_csv(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
