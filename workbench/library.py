"""The folder of projects that the app's home page lists."""

import os
import re
import shutil
import tempfile
from pathlib import Path
from typing import BinaryIO

from workbench import sample_data
from workbench.errors import InputError, StorageError
from workbench.project import Project
from workbench.protocol import Protocol
from workbench.storage.home import folder as folder

SAMPLE = "Sample review"


def projects() -> list[Path]:
    """Most recently changed first."""
    return sorted(filter(os.path.isfile, folder().glob("*.db")), key=changed, reverse=True)


def changed(path: Path) -> float:
    """When the project was last written, or 0 if it has just been deleted."""
    try:
        return path.stat().st_mtime
    except OSError:
        return 0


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


def restore(upload: BinaryIO, file_name: str, name: str) -> Path:
    """A new project from an uploaded backup."""
    path = new_path(name)
    try:
        with tempfile.TemporaryDirectory() as scratch:
            backup = Path(scratch, "upload").resolve()
            with backup.open("wb") as file:
                upload.seek(0)
                shutil.copyfileobj(upload, file)
            try:
                return Project.restore(backup, path).path
            except StorageError as error:
                raise StorageError(str(error).replace(str(backup), file_name)) from error
    except OSError as error:
        raise StorageError(f"{file_name} cannot be unpacked ({error.strerror}). Free some disk space.") from None


def sample() -> Path:
    """The sample project, made on first use."""
    path = folder() / f"{SAMPLE}.db"
    project = Project(path if path.exists() else new_path(SAMPLE))
    if not project.imports():
        project.import_records(sample_data.RECORDS)
        project.set_protocol(Protocol.from_toml(sample_data.PROTOCOL))
    return project.path
