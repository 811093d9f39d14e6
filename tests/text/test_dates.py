from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from audit.errors import UsageError
from audit.text.dates import parse_time

ZONE = ZoneInfo("Asia/Tokyo")
NOW = int(datetime(2026, 12, 25, 10, 30, tzinfo=ZONE).timestamp())


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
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
def test_a_date_is_not_taken_for_another(typed, meant):
    assert f"{datetime.fromtimestamp(parse_time(typed, NOW, ZONE), ZONE):%Y-%m-%d %H:%M}" == meant


def test_a_month_that_does_not_exist_is_not_swapped_with_the_day():
    with pytest.raises(UsageError, match="not a date"):
        parse_time("2026-13-1", NOW, ZONE)
