"""The `workbench` command. Exit status: 0 done; 2 bad input, nothing changed; 3 a run with work left or failed."""

import json
import sys
from importlib import import_module

from workbench.cli.common import BAD_INPUT, cli
from workbench.errors import WorkbenchError

__all__ = ["cli", "main"]

# In the order that --help lists their commands.
for _module in (
    "serving",
    "records",
    "runs",
    "results",
    "full_text",
    "chat",
    "simulation",
    "recall",
    "judging",
    "reports",
):
    import_module(f"workbench.cli.{_module}")


def main() -> None:
    try:
        cli(prog_name="workbench")
    except WorkbenchError as error:
        print(f"Error: {error}", file=sys.stderr)
        if "--json" in sys.argv:
            print(json.dumps({"error": str(error)}))
        sys.exit(BAD_INPUT)
