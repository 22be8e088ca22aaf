"""Files that must be refused and left as they are, and drives that must be warned of."""

import random
import sqlite3
import warnings
from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath
from types import SimpleNamespace

import pytest
from support import command
from test_backups import files, query

from workbench import Project, StorageError
from workbench.errors import DriveWarning
from workbench.storage import checks, drives

PAGE = 4096


def overwrite(path, start, content):
    with path.open("r+b") as file:
        file.seek(start)
        file.write(content)


def spoil_table(path, table="records"):
    [(root,)] = query(path, f"SELECT rootpage FROM sqlite_master WHERE name = '{table}'")
    overwrite(path, (root - 1) * PAGE, random.Random(1).randbytes(PAGE))


SPOILED = {
    "newer": (lambda path: query(path, "PRAGMA user_version = 99"), "newer Review Workbench .format 99"),
    "foreign": (lambda path: query(path, "PRAGMA application_id = 7"), "another program"),
    "text": (lambda path: path.write_text("title,abstract\n" * 100), "not a Review Workbench project"),
    "one byte": (lambda path: path.write_text("\n"), "not a Review Workbench project"),
    "header": (lambda path: overwrite(path, 0, bytes(100)), "it is damaged"),
    "schema": (lambda path: overwrite(path, 100, b"\xff" * 1000), "is damaged"),
    "cut in half": (lambda path: path.write_bytes(path.read_bytes()[: 20 * PAGE]), "is damaged"),
    "cut short": (lambda path: path.write_bytes(path.read_bytes()[:-10]), "is damaged"),
    "a table": (spoil_table, "is damaged"),
}


@pytest.mark.parametrize("name", SPOILED)
def test_a_bad_file_is_neither_opened_nor_restored_nor_changed(project, tmp_path, monkeypatch, name):
    spoil, message = SPOILED[name]
    spoil(backup := project.backup(tmp_path / "review.backup"))
    spoil(project.path)
    before = files(tmp_path)
    for path in (project.path, backup):
        for checked_whole in (checks.CHECKED_WHOLE, 0):  # as a small file, and as a large one
            with monkeypatch.context() as patch, pytest.raises(StorageError, match=f"{path.name} .*{message}"):
                patch.setattr(checks, "CHECKED_WHOLE", checked_whole)
                Project(path)
        with pytest.raises(StorageError, match=f"{path.name} .*{message}"):
            Project.restore(path, tmp_path / "new.db")
    assert files(tmp_path) == before


def test_a_newer_file_keeps_the_log_that_a_crash_left(project, tmp_path):
    with closing(sqlite3.connect(project.path)) as connection:
        connection.execute("PRAGMA user_version = 99")
        crashed = {f"crashed.db{end}": checks.beside(project.path, end).read_bytes() for end in ("", "-wal")}
    for name, content in crashed.items():
        (tmp_path / name).write_bytes(content)
    assert "newer" in command("status", tmp_path / "crashed.db", status=2).stderr
    assert crashed.items() <= files(tmp_path).items()


def test_damage_met_in_an_open_project_stops_writing_and_spares_the_last_backup(project, tmp_path):
    backup = project.backup(tmp_path / "nightly.backup")
    spoil_table(project.path)
    before = files(tmp_path)
    for attempt in (project.results, lambda: project.set_recall_goal(0.9), lambda: project.backup(backup)):
        with pytest.raises(StorageError, match="review.db is damaged"):
            attempt()
    assert files(tmp_path) == before


@pytest.mark.parametrize("what", ["file", "folder"])
def test_a_read_only_project_is_refused_but_can_be_restored_elsewhere(tmp_path, what):
    """The product goes by the mode as well as by what it may do, so this holds for root too."""
    (folder := tmp_path / "archive").mkdir()
    project = Project(folder / "review.db")
    before, locked = files(folder), project.path if what == "file" else folder
    locked.chmod(0o555)
    if checks.writable(locked):
        pytest.skip("Windows has no read-only folders")
    try:
        for attempt in (lambda: Project(project.path), project.set_recall_goal):
            with pytest.raises(StorageError, match="read-only"):
                attempt()
        Project.restore(project.path, tmp_path / "copy.db").set_recall_goal()
        assert files(folder) == before
    finally:
        locked.chmod(0o755)


@pytest.mark.parametrize(
    ("folder", "place"),
    [
        (PurePosixPath("/people/ann/Dropbox (Team)/reviews"), "Dropbox"),
        (PurePosixPath("/people/ann/Library/Mobile Documents/x"), "iCloud"),
        (PureWindowsPath(r"C:\Users\ann\OneDrive - Leeds\reviews"), "OneDrive"),
        (PureWindowsPath(r"G:\My Drive"), "Google Drive"),
        (PurePosixPath("/shares/reviews"), "network"),
        (PurePosixPath("/far"), "network"),
        (PurePosixPath("/shares/local/reviews"), None),
        (PurePosixPath("/shares-old/Box plots"), None),
    ],
)
def test_which_places_are_unsafe(folder, place, monkeypatch):
    kinds = {"/": "ext4", "/shares": "nfs4", "/shares/local": "ext4", "/far": "fuse.sshfs"}
    mounts = [SimpleNamespace(mountpoint=at, fstype=kind, device="", opts="rw") for at, kind in kinds.items()]
    monkeypatch.setattr(drives.psutil, "disk_partitions", lambda all: mounts)
    found = drives.risk.__wrapped__(folder)
    assert place in found if place else found is None


def test_a_synced_project_warns_once_and_works_and_its_backup_does_not_warn(project, tmp_path):
    (tmp_path / "synced" / ".stfolder").mkdir(parents=True)
    with pytest.warns(DriveWarning, match="Syncthing"):
        synced = Project(tmp_path / "synced" / "review.db")
    with warnings.catch_warnings(action="error"):
        Project(synced.path)
        Project.restore(project.backup(tmp_path / "synced" / "a.backup"), tmp_path / "local.db")
    assert command("status", synced.path).stderr.startswith(f"Warning: {synced.path} is in a folder that Syncthing")
