"""Tidying the values that every reader meets."""

import re
from urllib.parse import unquote

_NO_ABSTRACT = re.compile(
    r"[\[(]?\s*(no abstract( is)?( available| provided| found)?( for this (article|item|record))?|"
    r"abstract (is )?(not|un) ?available|not available|n/?a|nan|none|null|-+|\.)?\s*\.?[\])]?\.?",
    re.I,
)
_YEAR = re.compile(r"(?<!\d)(1[5-9]\d\d|20\d\d)(?:\d{4})?(?!\d)")
_LINKED_DOI = re.compile(r"(?:doi:\s*|https?://(?:dx\.)?doi\.org/)?(10\.\d{4,9}/\S+)", re.I)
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


def run_on(doi: str) -> tuple[str, dict[str, str]]:
    """A DOI apart from the RIS tag that Rayyan runs into it, and that tag."""
    doi, *more = re.split(r"\s+([A-Z][A-Z0-9])  - ", doi)
    return doi, dict(zip(more[::2], more[1::2], strict=True))


def linked_doi(text: str) -> str:
    """The DOI of a value that is one, or a doi.org link. Other links run on past the DOI's end."""
    found = _LINKED_DOI.match(text)
    return unquote(found[1]) if found else ""


def pubmed_url(pmid: str) -> str:
    return f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/" if pmid else ""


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
