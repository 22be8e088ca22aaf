"""Time and memory of `workbench import` for 5,000 and 50,000 RIS records, a quarter of them duplicates."""

import tempfile
from pathlib import Path

from common import measure
from invented import write_ris

with tempfile.TemporaryDirectory() as folder:
    files = {count: write_ris(Path(folder, f"{count}.ris"), count, 0.25) for count in (5_000, 50_000)}
    for label, flags in (("without duplicate search", ["--keep-duplicates"]), ("with duplicate search", [])):
        seconds = []
        for count, file in files.items():
            done = measure("import", Path(folder, f"{count}{len(flags)}.db"), file, "--json", *flags)
            seconds.append(done.seconds)
            print(f"{count:,} {label}: {done.seconds:.1f} s, {done.peak_mb:.0f} MB, {done.json['duplicates']:,} linked")
        print(f"  ten times the records took {seconds[1] / seconds[0]:.1f} times as long")
