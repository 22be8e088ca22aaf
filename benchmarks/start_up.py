"""Time of `import workbench` and of `workbench --help`, each in a new process, Python's own start included."""

import sys
from statistics import median

from common import COMMAND, measure

REPEATS = 7
CASES = {
    "python alone": [sys.executable, "-c", "pass"],
    "import workbench": [sys.executable, "-c", "import workbench"],
    "from workbench import Project": [sys.executable, "-c", "from workbench import Project"],
    "workbench --help": [*COMMAND, "--help"],
}

medians = {}
for label, command in CASES.items():
    seconds = [measure(command=command).seconds for _ in range(REPEATS)]
    medians[label] = median(seconds)
    print(f"{label}: median {medians[label]:.2f} s, slowest {max(seconds):.2f} s of {REPEATS}")
if medians["import workbench"] >= 1:
    sys.exit("import workbench must take under a second")
