"""The files in a ZIP, unpacked to a temporary folder within fixed limits."""

import shutil
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from workbench.errors import InputError
from workbench.importing.source import MAX_FILE_BYTES, Source

MAX_UNPACKED_BYTES = 2 * MAX_FILE_BYTES
MAX_FILES = 1000
MAX_DEPTH = 3
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)
_CLUTTER = (".", "~$", "__macosx", "thumbs.db", "desktop.ini")


def kind(source: Source) -> str:
    """Workbooks and Word files are ZIPs too. Empty for a file that is none of the three."""
    if source.head(4) not in (b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08"):
        return ""
    try:
        with source.open() as stream, zipfile.ZipFile(stream) as archive:
            names = set(archive.namelist())
    except _DAMAGE:
        raise _damaged(source) from None
    if "[Content_Types].xml" in names:
        return "workbook" if any(name.startswith("xl/") and name.endswith(".xml") for name in names) else "document"
    return "document" if "mimetype" in names else "archive"


def _damaged(source: Source) -> InputError:
    return InputError(f"{source.name} is a damaged or incomplete archive or workbook. Download or save it again.")


def unpack(source: Source) -> list[Source]:
    unpacking = _Unpacking()
    try:
        files = list(unpacking.members(source, 1))
        if not files:
            raise InputError(f"{source.name} is an archive with no files in it. Check what was zipped.")
    except BaseException:
        unpacking.remove()
        raise
    return files


class _Unpacking:
    """The folder lasts as long as any Source that came from it."""

    def __init__(self) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="workbench-"))
        self.remove = weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        self._bytes = self._files = 0

    def members(self, source: Source, depth: int) -> Iterator[Source]:
        if depth > MAX_DEPTH:
            raise InputError(f"{source.name} has archives nested over {MAX_DEPTH} deep. Unzip it and import the files.")
        try:
            with source.open() as stream, zipfile.ZipFile(stream) as archive:
                entries = sorted((e for e in archive.infolist() if is_wanted(e.filename)), key=lambda e: e.filename)
                self._check(source, sum(entry.file_size for entry in entries), len(entries))
                members = [self._extract(source, archive, entry) for entry in entries]
        except _DAMAGE:
            raise _damaged(source) from None
        for member in members:
            yield from self.members(member, depth + 1) if kind(member) == "archive" else [member]

    def _check(self, source: Source, more_bytes: int, more_files: int) -> None:
        if self._bytes + more_bytes > MAX_UNPACKED_BYTES:
            raise InputError(f"{source.name} unpacks to over 2 GB. Unzip it, and import its files a few at a time.")
        if self._files + more_files > MAX_FILES:
            raise InputError(f"{source.name} holds over {MAX_FILES:,} files. Zip only the exports, or fewer of them.")

    def _extract(self, source: Source, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Source:
        name = f"{source.name}/{entry.filename}"
        if entry.flag_bits & 1:
            raise InputError(f"{source.name} is encrypted. Unzip it with its password, and import the files.")
        # zipfile puts no bound on what one read of the other methods unpacks to.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"{source.name} uses an unusual compression. Unzip it, and import the files.")
        if entry.file_size > MAX_FILE_BYTES:
            raise InputError(f"{name} unpacks to over 1 GB. Export the search in several parts.")
        self._files += 1
        number = self._files  # the archive's own names never become paths
        path = self._folder / str(number)
        with archive.open(entry) as packed:
            try:
                with path.open("wb") as file:
                    while chunk := packed.read(1 << 20):
                        self._check(source, len(chunk), 0)
                        self._bytes += file.write(chunk)
            except OSError as error:
                raise InputError(f"{name} cannot be unpacked ({error.strerror}). Free some disk space.") from None
        return Source(name, path.stat().st_size, lambda: self._open(number))

    def _open(self, number: int) -> BinaryIO:
        return (self._folder / str(number)).open("rb")


def is_wanted(name: str) -> bool:
    """Neither a folder, nor the clutter that systems leave in one."""
    parts = [part for part in name.replace("\\", "/").lower().split("/") if part not in (".", "..")]
    return not name.endswith(("/", "\\")) and not any(part.startswith(_CLUTTER) for part in parts)
