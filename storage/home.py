"""The user's own folder: the app's projects, and what is theirs and no project's."""

import os
from pathlib import Path


def folder() -> Path:
    return Path(os.environ.get("WORKBENCH_HOME") or Path.home() / "Review Workbench").expanduser().resolve()
