"""Peak memory of a full-speed `workbench run` at 5,000 and 50,000 records."""

import tempfile
from pathlib import Path

from common import measure
from fast_server import serving
from invented import write_csv
from throughput import prepare

peaks = []
with tempfile.TemporaryDirectory() as folder, serving(0) as address:
    for count in (5_000, 50_000):
        project = Path(folder, f"{count}.db")
        done = measure(
            "run", project, prepare(project, write_csv(Path(folder, "in.csv"), count), address, 50), "--json"
        )
        peaks.append(done.peak_mb)
        print(f"{done.json['reviews']['done']:,} reviews: {done.peak_mb:.0f} MB, {done.seconds:.0f} s")
print(f"growth: {peaks[1] / peaks[0] - 1:+.1%}")
