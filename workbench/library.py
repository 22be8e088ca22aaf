"""The folder of projects that the app's home page lists."""

import re
from pathlib import Path

from workbench import sample_data
from workbench.errors import InputError, StorageError
from workbench.project import Project
from workbench.protocol import Protocol
from workbench.storage.home import folder as folder

SAMPLE = "Sample review"


def projects() -> list[Path]:
    """Most recently changed first."""
    return sorted(folder().glob("*.db"), key=lambda path: -path.stat().st_mtime)


def new_path(name: str) -> Path:
    stem = " ".join(re.sub(r"[^\w ()'-]", " ", name).split())[:80]
    if not stem:
        raise InputError("Give the project a name with at least one letter or digit.")
    path = folder() / f"{stem}.db"
    if path.exists():
        raise InputError(f'There is already a project "{stem}". Open it from the list, or choose another name.')
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StorageError(
            f"{path.parent} cannot be made ({error.strerror}). Set WORKBENCH_HOME to a folder."
        ) from None
    return path


def create(name: str) -> Path:
    project = Project(new_path(name))
    project.set_protocol(Protocol(title=name.strip()))
    return project.path


def sample() -> Path:
    """The sample project, made on first use."""
    path = folder() / f"{SAMPLE}.db"
    project = Project(path if path.exists() else new_path(SAMPLE))
    if not project.imports():
        project.import_records(sample_data.RECORDS)
        project.set_protocol(Protocol.from_toml(sample_data.PROTOCOL))
    return project.path
