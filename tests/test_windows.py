"""Date windows, across daylight-saving changes and month ends."""

import calendar
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.reviewing.windows import Limit, Moment, limits, moment, whole_day, window

# With a half-hour change, and two that change at midnight.
NAMES = ("America/New_York", "Europe/London", "Australia/Lord_Howe", "America/Sao_Paulo", "America/Havana", "UTC")
ZONES = st.sampled_from(NAMES).map(ZoneInfo)
DAYS = st.builds(
    lambda year, month, back: date(year, month, calendar.monthrange(year, month)[1]) - timedelta(back),
    st.integers(2012, 2030),
    st.sampled_from([1, 2, 3, 3, 4, 8, 10, 10, 11, 12]),
    st.sampled_from([0, 0, 1, 2]) | st.integers(0, 27),
)
MANY = settings(max_examples=400)


def at(day, minute, zone):
    return moment(f"{day}T{minute // 60:02}:{minute % 60:02}", zone)


@MANY
@given(ZONES, DAYS, st.integers(0, 1439), st.integers(0, 2000))
def test_hours_are_elapsed_time(zone, day, minute, hours):
    anchor = at(day, minute, zone)
    first, last = window(Limit("around", hours, "hours"), anchor)
    assert anchor.first.timestamp() - first.timestamp() == last.timestamp() - anchor.first.timestamp() == hours * 3600


@MANY
@given(
    ZONES,
    DAYS,
    st.integers(240, 1300),
    st.integers(1, 60),
    st.sampled_from(["days", "weeks", "months", "years"]),
    st.booleans(),
)
def test_longer_units_keep_the_clock_and_clamp_to_the_month(zone, day, minute, amount, unit, after):
    span = window(Limit("after" if after else "before", amount, unit), at(day, minute, zone))
    signed = amount if after else -amount
    if unit in ("days", "weeks"):
        expected = day + timedelta(**{unit: signed})
    else:
        year, month = divmod(day.year * 12 + day.month - 1 + signed * (12 if unit == "years" else 1), 12)
        expected = date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))
    end = span.last if after else span.first
    assert (end.date(), end.hour * 60 + end.minute) == (expected, minute)


@MANY
@given(ZONES, DAYS, st.integers(0, 400))
def test_a_window_of_dates_holds_exactly_its_days(zone, day, days):
    first, last = window(Limit("last", days, "days"), whole_day(day, zone))

    def local_day(instant, seconds):
        return datetime.fromtimestamp(instant.timestamp() + seconds, UTC).astimezone(zone).date()

    start = day - timedelta(days)
    assert [local_day(first, -1), local_day(first, 0)] == [start - timedelta(1), start]
    assert [local_day(last, 0), local_day(last, 1)] == [day, day + timedelta(1)]


def test_a_clock_time_that_was_skipped():
    zone = ZoneInfo("America/New_York")
    span = window(Limit("after", 1, "days"), moment("2024-03-09T02:30", zone))
    assert isinstance(span, Moment) and span.last.isoformat() == "2024-03-10T03:30:00-04:00"


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Signed within 72 hours of admission?", [("around", 72, "hours", "admission")]),
        ("Published in the last five years", [("last", 5, "years", "")]),
        ("within the first twenty-four hrs of the hospital stay", [("after", 24, "hours", "hospital stay")]),
        (
            "in the past month and no later than 2 days prior to discharge",
            [("last", 1, "months", ""), ("before", 2, "days", "discharge")],
        ),
        ("Adults aged 18 years or over, in the last week of life", []),
    ],
)
def test_the_usual_wordings(text, found):
    assert limits(text) == found
