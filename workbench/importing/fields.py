"""Tidying the values that every reader meets."""

import re

_NO_ABSTRACT = re.compile(
    r"[\[(]?\s*(no abstract( is)?( available| provided| found)?( for this (article|item|record))?|"
    r"abstract (is )?(not|un) ?available|not available|n/?a|nan|none|null|-+|\.)?\s*\.?[\])]?\.?",
    re.I,
)
_YEAR = re.compile(r"(?<!\d)(1[5-9]\d\d|20\d\d)(?:\d{4})?(?!\d)")
_INITIALS = re.compile(r"(?:[A-Z]\.?[ -]?){1,4}")


def abstract(text: str) -> str:
    """Empty for the placeholders that databases write where there is no abstract."""
    text = text.strip()
    return "" if len(text) < 60 and _NO_ABSTRACT.fullmatch(text) else text


def year(text: str) -> str:
    found = _YEAR.search(text)
    return found[1] if found else ""


def pages(first: str, last: str) -> str:
    return f"{first}-{last}" if first and last and "-" not in first else first or last


def split(text: str) -> list[str]:
    return [part for piece in re.split(r"[;\n]", text) if (part := " ".join(piece.split()))]


def authors(text: str) -> list[str]:
    """One name an entry, from a cell in any of the usual styles."""
    if ";" in text or "\n" in text:
        return split(text)
    if " and " in text:
        return split(text.replace(" and ", ";"))
    parts = split(text.replace(",", ";"))
    # "Yang Z., Jiang B." is two people, and "Yang, Zixiao" is one.
    if all(" " in part and _INITIALS.fullmatch(part.rsplit(" ", 1)[1]) for part in parts[:2]) and not any(
        _INITIALS.fullmatch(part) for part in parts
    ):
        return parts
    if len(parts) > 2 and len(parts) % 2 == 0 and all(_INITIALS.fullmatch(part) for part in parts[1::2]):
        return [f"{family}, {given}" for family, given in zip(parts[::2], parts[1::2], strict=True)]
    return parts if len(parts) > 2 and all(" " in part for part in parts) else split(text)
