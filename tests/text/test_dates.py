from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from audit.errors import UsageError
from audit.text.dates import month_of, parse_time

BERLIN = ZoneInfo("Europe/Berlin")
NOW = int(datetime(2026, 12, 25, 10, 30, tzinfo=BERLIN).timestamp())


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("7d", "2026-12-18 10:30"),
        ("2W", "2026-12-11 10:30"),
        ("Yesterday", "2026-12-24 00:00"),
        ("last month", "2026-11-01 00:00"),
        ("last night", "2026-12-24 22:00"),
        ("this week", "2026-12-21 00:00"),
        ("2026-W48", "2026-11-23 00:00"),
        ("2026-11", "2026-11-01 00:00"),
        ("1 Nov", "2026-11-01 00:00"),
        ("28 Dec", "2025-12-28 00:00"),
        ("25/11/2026", "2026-11-25 00:00"),
        ("2026/03/04", "2026-03-04 00:00"),
        ("3 days ago", "2026-12-22 10:30"),
        ("2026-07-01T12:00:00Z", "2026-07-01 14:00"),
        ("3 months ago", "2026-09-25 10:30"),
        ("1y", "2025-12-25 10:30"),
        ("2026", "2026-01-01 00:00"),
        ("this year", "2026-01-01 00:00"),
        ("last year", "2025-01-01 00:00"),
        ("November", "2026-11-01 00:00"),
        ("13.11.", "2026-11-13 00:00"),
        ("13.11", "2026-11-13 00:00"),
        ("13.11. 14:30", "2026-11-13 14:30"),
        ("09.30", "2026-12-25 09:30"),
        ("13.11.2026", "2026-11-13 00:00"),
        (str(NOW - 60), "2026-12-25 10:29"),
    ],
)
def test_dates_as_people_type_them(typed, meant):
    assert f"{datetime.fromtimestamp(parse_time(typed, NOW, BERLIN), BERLIN):%Y-%m-%d %H:%M}" == meant


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        ("03/04", "ambiguous"),
        ("3.4.2026", "ambiguous"),
        ("1m", "unit"),
        ("2026-13", "not a date"),
        ("2026-13-1", "not a date"),
        ("soon", "not a date"),
    ],
)
def test_a_date_that_could_be_misread_is_refused(typed, why):
    with pytest.raises(UsageError, match=why):
        parse_time(typed, NOW, BERLIN)


def test_a_month_follows_daylight_saving():
    october = month_of(parse_time("2026-10-15", NOW, BERLIN), BERLIN)

    assert october.until - october.since == (31 * 24 + 1) * 3600
