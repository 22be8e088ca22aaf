"""What is read from a file, and the limits on reading it."""

from typing import NamedTuple

MAX_BYTES = 100 * 1024**2
MAX_PAGES = 2000
MAX_CHARACTERS = 10_000_000
MAX_SECONDS = 60.0
MAX_MEMORY = 1024**3

_SPLIT = "Split it, or attach only the part that is needed."
TOO_LARGE = f"It is too large: over {MAX_BYTES >> 20} MB. {_SPLIT}"
TOO_LONG = f"It is too large: over {MAX_PAGES:,} pages or {MAX_CHARACTERS:,} characters. {_SPLIT}"
TOO_SLOW = f"It is too large or too complex: reading it took over {MAX_SECONDS:.0f} seconds. {_SPLIT}"
TOO_HUNGRY = f"It is too large or too complex: reading it took over {MAX_MEMORY >> 30} GB of memory. {_SPLIT}"
CORRUPT = "It is corrupt or incomplete. Download it again."
ENCRYPTED = "It is encrypted. Open it with its password, save a copy without one, and attach that."
SCANNED = "It is scanned: its pages are pictures with no text. Run text recognition (OCR) on it, and attach the result."
GARBLED = "Its fonts do not say which letters they show. Run text recognition (OCR) on it, and attach the result."
EMPTY = "It is empty: there is no text in it. Check that it is the right file."
UNKNOWN = "It is not a PDF, DOCX, HTML or text file. Save it as one of those, and attach that."


class Extraction(NamedTuple):
    format: str
    pages: list[str]
    problem: str = ""  # why it cannot be read, with the cure
    title: str = ""  # these two are what its metadata claims
    doi: str = ""
