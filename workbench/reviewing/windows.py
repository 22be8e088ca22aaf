"""Calendar work, so that a model does none: from "within 72 hours of admission" to two instants."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Literal, NamedTuple

from dateutil.relativedelta import relativedelta

Relation = Literal["after", "before", "around", "last"]
Unit = Literal["minutes", "hours", "days", "weeks", "months", "years"]

_ONES = "one|two|three|four|five|six|seven|eight|nine"
_TEENS = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_NUMBERS = {"a": 1, "an": 1} | {word: n for n, word in enumerate(f"{_ONES}|{_TEENS}".split("|"), 1)}
_NUMBERS |= {word: 10 * n for n, word in enumerate(_TENS.split("|"), 2)}
_UNITS: dict[str, Unit] = {"mi": "minutes", "h": "hours", "d": "days", "w": "weeks", "mo": "months", "y": "years"}
_AMOUNT = rf"(?P<amount>\d{{1,5}}|(?:{_TENS})[- ](?:{_ONES})|{'|'.join(_NUMBERS)})"
_UNIT = r"(?P<unit>minutes?|mins?|hours?|hrs?|h|days?|weeks?|months?|years?)\b"
_LAST = re.compile(
    rf"\b(?:in|within|during|over|from) the (?:last|past) (?:{_AMOUNT}[- ]?)?{_UNIT}(?! of| before)", re.I
)
_RELATIVE = re.compile(
    r"\b(?:within(?: the)?(?: first| last)?|in the(?: first| last)?|no (?:later|more) than|up to) "
    rf"{_AMOUNT}[- ]?{_UNIT} "
    r"(?P<link>of|after|following|from|before|prior to|preceding) (?:the |their |his |her )?"
    r"(?P<anchor>[\w-]+(?: (?!and\b|or\b|by\b|in\b|within\b|with\b|was\b|is\b)[\w-]+){0,2})",
    re.I,
)


class Limit(NamedTuple):
    """A time limit as a question words it."""

    relation: Relation
    amount: int
    unit: Unit
    anchor: str = ""  # the event that it is counted from


class Moment(NamedTuple):
    """The first and last instant of what a document gives: the same for a time, and a day apart for a date."""

    first: datetime
    last: datetime


def limits(text: str) -> list[Limit]:
    """The time limits in a question, where it uses one of the usual wordings."""
    found = []
    for match in sorted([*_LAST.finditer(text), *_RELATIVE.finditer(text)], key=lambda match: match.start()):
        said = (match["amount"] or "1").lower()
        amount = int(said) if said.isdigit() else sum(_NUMBERS[word] for word in re.split("[- ]", said))
        unit = next(name for start, name in _UNITS.items() if match["unit"].lower().startswith(start))
        if match.re is _LAST:
            found.append(Limit("last", amount, unit))
            continue
        link, words = match["link"].lower(), match[0].lower().split()
        relation: Relation = "before" if link in ("before", "prior to", "preceding") else "after"
        if link == "of" and "first" not in words:
            if "last" in words:  # "the last day of the stay" is counted from an end that it does not name
                continue
            relation = "around"
        found.append(Limit(relation, amount, unit, match["anchor"].lower()))
    return found


def _real(local: datetime, zone: tzinfo) -> datetime:
    """A clock time that a change to summer time skips becomes the one that the clock then showed."""
    return local.replace(tzinfo=zone).astimezone(UTC).astimezone(zone)


def whole_day(day: date, zone: tzinfo) -> Moment:
    midnight = datetime.combine(day, time())
    last = _real(midnight + timedelta(days=1), zone).astimezone(UTC) - timedelta(seconds=1)
    return Moment(_real(midnight, zone), last.astimezone(zone))


def moment(text: str, zone: tzinfo) -> Moment:
    """From ISO 8601, read in `zone` unless it has an offset. Raises ValueError."""
    text = text.strip()
    given = datetime.fromisoformat(text)
    if not 1800 <= given.year <= 2400:
        raise ValueError(f"{text} is out of range")
    if len(text) <= 10:
        return whole_day(given.date(), zone)
    instant = given.astimezone(zone) if given.tzinfo else _real(given, zone)
    return Moment(instant, instant)


def shift(start: datetime, amount: int, unit: Unit) -> datetime:
    """Hours are elapsed time. Days and longer keep the clock time, and a month too short ends on its last day."""
    assert start.tzinfo
    if unit in ("minutes", "hours") or not amount:
        return (start.astimezone(UTC) + timedelta(minutes=amount * (60 if unit == "hours" else 1))).astimezone(
            start.tzinfo
        )
    steps = {"days": relativedelta(days=1), "weeks": relativedelta(weeks=1), "months": relativedelta(months=1)}
    step = relativedelta(years=amount) if unit == "years" else steps[unit] * amount
    return _real(start.replace(tzinfo=None, fold=0) + step, start.tzinfo)


def window(limit: Limit, anchor: Moment) -> Moment:
    """Both ends belong to it. An anchor that is only a date counts as all of that day."""
    zone = anchor.first.tzinfo
    assert zone
    back = 0 if limit.relation == "after" else -limit.amount
    on = limit.amount if limit.relation in ("after", "around") else 0
    if anchor.first != anchor.last and limit.unit not in ("minutes", "hours"):
        noon = datetime.combine(anchor.first.date(), time(12), UTC)
        first, last = (whole_day(shift(noon, amount, limit.unit).date(), zone) for amount in (back, on))
        return Moment(first.first, last.last)
    return Moment(shift(anchor.first, back, limit.unit), shift(anchor.last, on, limit.unit))


def hours_between(start: datetime, end: datetime) -> float:
    # Python subtracts clock times when both have the same zone.
    return (end.astimezone(UTC) - start.astimezone(UTC)) / timedelta(hours=1)


def elapsed(start: Moment, end: Moment) -> str:
    least, most = hours_between(start.last, end.first), hours_between(start.first, end.last)
    return (
        f"{least:.2f} hours"
        if least == most
        else f"between {least:.0f} and {most:.0f} hours, as a time of day is missing"
    )


def words(span: Moment) -> str:
    first, last = (instant.isoformat(" ", "minutes") for instant in span)
    return first if first == last else f"from {first} to {last}"
