"""A file to import, its text, and what a reader makes of it."""

import codecs
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import BinaryIO, Self, TextIO

from workbench.errors import InputError
from workbench.records import Record

MAX_FILE_BYTES = 1024**3
MAX_FIELD_CHARACTERS = 10_000_000
MAX_RECORDS = 1_000_000
_CHUNK = 1 << 20
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    stray = bytes(error.object[error.start : error.end])
    return stray.decode("cp1252", errors="replace"), error.end


# A file pasted together from two programs is UTF-8 with stray Windows bytes.
codecs.register_error("workbench", _as_windows_1252)


@dataclass
class Source:
    """A named stream of bytes that can be opened more than once."""

    name: str
    size: int
    open: Callable[[], BinaryIO]
    encoding: str | None = None

    @classmethod
    def from_path(cls, path: str | PathLike[str]) -> Self:
        file = Path(path).expanduser()
        try:
            file.open("rb").close()
        except OSError as error:
            raise InputError(f"{path} cannot be read ({error.strerror}). Check the path of the file.") from None
        return cls(file.name, file.stat().st_size, lambda: file.open("rb"))

    @classmethod
    def from_bytes(cls, name: str, content: bytes) -> Self:
        return cls(name, len(content), lambda: io.BytesIO(content))

    def head(self, size: int = 1 << 16) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def text(self) -> TextIO:
        """The file as text, without a byte-order mark and with every line ending as a newline."""
        self.encoding = self.encoding or self._detect_encoding()
        try:
            codec = codecs.lookup(self.encoding).name
            errors = "workbench" if codec.startswith("utf-8") else "replace"
            return io.TextIOWrapper(self.open(), "utf-8-sig" if codec == "utf-8" else codec, errors)
        except LookupError:
            raise InputError(f'"{self.encoding}" is not an encoding. Try utf-8, utf-16 or windows-1252.') from None

    def _detect_encoding(self) -> str:
        head = self.head()
        for mark, encoding in _MARKS:
            if head.startswith(mark):
                return encoding
        even, odd = head[0::2].count(0), head[1::2].count(0)
        if max(even, odd) > len(head) / 4 and min(even, odd) < len(head) / 50:
            return "utf-16-le" if odd > even else "utf-16-be"
        if sum(byte < 9 or 13 < byte < 26 for byte in head[:4096]) > max(1, min(len(head), 4096) / 100):
            raise InputError(f"{self.name} is not a text file or a spreadsheet. Export the records as RIS or CSV.")
        with self.open() as stream:
            foreign = b""
            while len(foreign) < 1 << 16 and (chunk := stream.read(_CHUNK) + stream.readline(_CHUNK)):
                foreign += b"" if chunk.isascii() else b"\n".join(s for s in chunk.splitlines() if not s.isascii())
        decoded = foreign.decode("utf-8", errors="replace")
        invalid, high = decoded.count("\ufffd"), sum(not letter.isascii() for letter in decoded)
        if head.startswith(codecs.BOM_UTF8) or invalid <= high / 2:
            return "utf-8"
        # Western text has few accents, too few to guess from; only another script is worth a guess.
        if high < len(decoded) / 4:
            return "cp1252"
        from charset_normalizer import from_bytes

        guess = from_bytes(foreign[: 1 << 16]).best()
        return guess.encoding if guess else "cp1252"


@dataclass
class Reading:
    """A reader's result. `records` is lazy, and the lists are complete once it is exhausted."""

    format: str
    records: Iterator[Record] = field(default_factory=lambda: iter(()))
    columns: list[str] = field(default_factory=list)  # a table's other columns, which exports carry
    skipped: list[tuple[int, str]] = field(default_factory=list)  # line and reason
    warnings: list[str] = field(default_factory=list)
