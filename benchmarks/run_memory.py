"""Peak memory of a full-speed `workbench run` at 5,000 and 50,000 records."""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from common import measure
from fast_server import serving
from invented import write_csv
from throughput import prepare

peaks = []
with tempfile.TemporaryDirectory() as folder, serving(0) as address:
    for count in (5_000, 50_000):
        project = Path(folder, f"{count}.db")
        # Written elsewhere, because Linux starts a child's peak at its parent's.
        with ProcessPoolExecutor(1, get_context("fork")) as pool:
            table = pool.submit(write_csv, Path(folder, "in.csv"), count).result()
        done = measure("run", project, prepare(project, table, address, 50), "--json")
        peaks.append(done.peak_mb)
        print(f"{done.json['reviews']['done']:,} reviews: {done.peak_mb:.0f} MB, {done.seconds:.0f} s")
print(f"growth: {peaks[1] / peaks[0] - 1:+.1%}")
