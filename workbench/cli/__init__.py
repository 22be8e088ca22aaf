"""The `workbench` command. Exit status: 0 done; 2 bad input, nothing changed; 3 a run with work left or failed."""

import json
import sys
import warnings
from importlib import import_module
from typing import Any

from workbench.cli.common import BAD_INPUT, cli
from workbench.errors import DriveWarning, WorkbenchError

__all__ = ["cli", "main"]

# In the order that --help lists their commands.
for _module in (
    "serving",
    "records",
    "runs",
    "results",
    "full_text",
    "documents",
    "chat",
    "simulation",
    "recall",
    "judging",
    "reports",
    "backups",
):
    import_module(f"workbench.cli.{_module}")


def _show_warnings_plainly() -> None:
    """Ours are for the user, who has no use for a file and a line of source."""
    usual = warnings.formatwarning

    def plain(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> str:
        return f"Warning: {message}\n" if category is DriveWarning else usual(message, category, *place, **more)

    warnings.formatwarning = plain


def main() -> None:
    _show_warnings_plainly()
    try:
        cli(prog_name="workbench")
    except WorkbenchError as error:
        print(f"Error: {error}", file=sys.stderr)
        if "--json" in sys.argv:
            print(json.dumps({"error": str(error)}))
        sys.exit(BAD_INPUT)
