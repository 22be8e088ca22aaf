"""What the benchmarks share."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "tests"))  # for the scripted server and the browser driver
COMMAND = [sys.executable, "-m", "workbench"]


def data_folder(name: str) -> Path:
    """Real data may not be republished, so it lives outside the checkout."""
    folder = Path(os.environ.get("WORKBENCH_DATA", ROOT.parent / "shared" / "data")) / name
    if not folder.is_dir():
        sys.exit(f"{folder} is missing. Set WORKBENCH_DATA to the folder that docs/benchmarks.md describes.")
    return folder


class Measured(NamedTuple):
    seconds: float
    peak_mb: float
    output: str
    cpu: float

    @property
    def json(self) -> dict:
        return json.loads(self.output)


def measure(*arguments: object, command: list[str] = COMMAND, statuses: tuple[int, ...] = (0,)) -> Measured:
    """Run a command in its own process. Peak memory is as Linux reports it."""
    start = time.perf_counter()
    process = subprocess.Popen([*command, *map(str, arguments)], stdout=subprocess.PIPE, text=True)
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in statuses:
        sys.exit(f"{arguments} failed")
    return Measured(time.perf_counter() - start, usage.ru_maxrss / 1024, output, usage.ru_utime + usage.ru_stime)
