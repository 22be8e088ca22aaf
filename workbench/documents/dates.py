"""Dates and signatures as documents write them. A date that could be read in two ways is not read at all."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time

from workbench.errors import InputError
from workbench.storage.documents import Signature

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|(?:nov|dec)(?:ember)?"
)
_DAY, _YEAR = r"\d{1,2}(?:st|nd|rd|th)?", r"(?:19|20)\d\d"
_DATE = re.compile(
    rf"(?<![^\W_])(?<![./])(?:(?P<iso>{_YEAR}[-/]\d\d[-/]\d\d)|(?P<numbers>\d\d?[/.]\d\d?[/.]{_YEAR})"
    rf"|(?P<words>{_DAY}[\s-](?:{_MONTH})\.?,?[\s-]{_YEAR}|(?:{_MONTH})\.?\s{_DAY},?\s{_YEAR}))(?!\d)"
    r"(?:(?:T|,?\s(?:at\s)?)(?P<hour>\d\d?):(?P<minute>\d\d)(?::\d\d)?"
    r"(?:\s?(?P<half>[ap])\.?m\b|(?P<zone>Z\b|[+-]\d\d:\d\d))?)?",
    re.I,
)
_SIGNED = re.compile(
    r"^[ \t]*(?:(?:electronically|digitally) |e-?|co-?)?(?:signed|authenticated|attested)(?: electronically)? by:?"
    r"[ \t]+(?P<rest>.{2,200})",
    re.I | re.M,
)
_DATE_LABEL = re.compile(
    r"\s*(?:(?:(?:note|service|visit|report) )?dated?(?: of (?:service|visit|note))?\s*:?)?\s*", re.I
)


def _day(found: re.Match[str]) -> date:
    if found["iso"]:
        return date.fromisoformat(found["iso"].replace("/", "-"))
    numbers = [int(number) for number in re.findall(r"\d+", found["words"] or found["numbers"])]
    if found["words"]:
        month = next(n for n, name in enumerate(_MONTHS, 1) if name in found["words"].lower())
        return date(numbers[1], month, numbers[0])
    month, day = sorted(numbers[:2])
    if month != day <= 12:
        raise ValueError("03/04 is March in one country and April in another")
    return date(numbers[2], month, day)


def _dates(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    for found in _DATE.finditer(text):
        with suppress(ValueError):
            said = _day(found).isoformat()
            if found["hour"]:
                hour = int(found["hour"])
                hour = hour % 12 + 12 * (found["half"].lower() == "p") if found["half"] else hour
                said += f"T{time(hour, int(found['minute'])):%H:%M}{(found['zone'] or '').upper()}"
            yield said, found


def checked(given: str | date) -> str:
    """A date or time that a person gave, as ISO 8601."""
    text = str(given).strip()
    with suppress(ValueError):
        return text and date.fromisoformat(text).isoformat()
    with suppress(ValueError):
        return datetime.fromisoformat(text).isoformat(timespec="minutes")
    raise InputError(f'"{text[:40]}" is not a date. Write it as 2024-03-31, or as 2024-03-31 14:30.')


def dated_lines(pages: Sequence[str]) -> list[tuple[str, int, str]]:
    """Each date, with its page and the words around it."""
    lines = []
    for number, page in enumerate(pages, 1):
        for said, found in _dates(page):
            before = re.split(r"(?<=[.!?])\s+(?=[A-Z])|\n\s*\n", page[max(0, found.start() - 120) : found.start() + 1])
            after = re.split(r"(?<=[.!?])\s|\n\s*\n", page[found.end() : found.end() + 120])
            lines.append((said, number, " ".join((before[-1][:-1] + found[0] + after[0]).split())))
    return lines


def document_date(name: str, pages: Sequence[str]) -> str:
    """From the file's name, or a line at the top that gives a date and nothing else."""
    for said, _ in _dates(name):
        return said
    for line in pages[0][:2000].strip().splitlines()[:8] if pages else ():
        for said, found in _dates(line):
            if _DATE_LABEL.fullmatch(line[: found.start()]) and not line[found.end() :].strip(" ."):
                return said
    return ""


def signatures(pages: Sequence[str]) -> list[Signature]:
    """Lines such as "Electronically signed by NAME, ROLE on DATE TIME"."""
    found = []
    for number, page in enumerate(pages, 1):
        for line in _SIGNED.finditer(page):
            rest = line["rest"]
            dated = _DATE.search(rest)
            if not dated and line[0].lstrip()[0].islower():
                continue  # a sentence that wrapped: "consent was / signed by all participants"
            who = re.sub(r"(?:\s(?:on|at)|[\s,;:-])+$", "", rest[: dated.start()] if dated else rest)
            signer, role = [*re.split(r"\s*[,(]\s*", who, maxsplit=1), ""][:2]
            said = next((said for said, _ in _dates(rest)), "")
            found.append(Signature(signer, role.strip(" )"), said, number, line[0].strip()))
    return found
