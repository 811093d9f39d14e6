"""Points in time and months, as people type them."""

import re
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from audit.errors import UsageError
from audit.model.thresholds import Thresholds
from audit.model.time import DAY, HOUR, MINUTE, Window

_UNITS = {"min": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}
_AGO = re.compile(r"(\d{1,5}) ?(min|h|d|w)")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?")
_WEEK = re.compile(r"(\d{4})-?w(\d\d?)")
_DAY_AND_MONTH = re.compile(r"(\d\d?)[-/.](\d\d?)(?:[-/.]\d{2,4})?\.?(?:[ ,].*)?")
_EXAMPLES = "7d, 2w, last night, last month, 2026-11, 1 Nov or 2026-11-01 14:30"


def parse_time(text: str, now: int, zone: ZoneInfo, bedtime: int = Thresholds().sleep_from_hour) -> int:
    """A moment. A night, day, month or year means its start, in `zone`."""
    words = " ".join(text.lower().split())
    if words in ("last night", "overnight"):
        return last_night(now, zone, bedtime)
    if ago := _AGO.fullmatch(words):
        return now - int(ago[1]) * _UNITS[ago[2]]
    if re.fullmatch(r"\d{10}", words):
        return int(words)  # Unix seconds
    _refuse_ambiguous(words)
    try:
        moment = _moment(words, datetime.fromtimestamp(now, zone).replace(tzinfo=None))
    except (ValueError, OverflowError):
        moment = None
    if moment is None or not 1970 <= moment.year < 3000:
        raise UsageError(f"{text!r} is not a date or time. Write it like {_EXAMPLES}.")
    return int((moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp())


def last_night(now: int, zone: ZoneInfo, bedtime: int) -> int:
    """When the night that ends today began, at three in the morning as at noon. `bedtime` is an hour."""
    midnight = datetime.combine(datetime.fromtimestamp(now, zone).date(), time(), zone)
    start = midnight + timedelta(hours=(bedtime + 12) % 24 - 12)
    return int((start if start.timestamp() < now else start - timedelta(days=1)).timestamp())


def week_of(at: int, zone: ZoneInfo) -> Window:
    """The week, Monday to Sunday, that holds a moment."""
    today = datetime.combine(datetime.fromtimestamp(at, zone).date(), time(), zone)
    monday = today - timedelta(days=today.weekday())
    return Window(int(monday.timestamp()), int((monday + timedelta(weeks=1)).timestamp()), zone)


def month_of(at: int, zone: ZoneInfo) -> Window:
    """The calendar month that holds a moment."""
    first = datetime.combine(datetime.fromtimestamp(at, zone).date().replace(day=1), time(), zone)
    following = (first + timedelta(days=32)).replace(day=1)
    return Window(int(first.timestamp()), int(following.timestamp()), zone)


def _refuse_ambiguous(words: str) -> None:
    if re.fullmatch(r"\d{1,3} ?m?", words):
        raise UsageError(f"{words!r} has no clear unit. Write it like 30min, 12h, 7d, 2w or '3 months ago'.")
    if numbers := _DAY_AND_MONTH.fullmatch(words):
        first, second = int(numbers[1]), int(numbers[2])
        if first != second and 0 < first <= 12 and 0 < second <= 12:
            one, other = date(2000, second, first), date(2000, first, second)
            raise UsageError(
                f"{words!r} is ambiguous: it could be {first} {one:%B} or {second} {other:%B}. "
                "Write the month's name, or year-month-day."
            )


def _moment(words: str, now: datetime) -> datetime | None:
    midnight = datetime.combine(now.date(), time())
    named = {
        "now": now,
        "today": midnight,
        "yesterday": midnight - timedelta(days=1),
        "this week": midnight - timedelta(days=now.weekday()),
        "this month": midnight.replace(day=1),
        "last month": (midnight.replace(day=1) - timedelta(days=1)).replace(day=1),
        "this year": midnight.replace(month=1, day=1),
        "last year": midnight.replace(now.year - 1, 1, 1),
    }
    if words in named:
        return named[words]
    if numbers := _YEAR_FIRST.fullmatch(words):
        year, month, day = map(int, numbers.groups("1"))
        return midnight.replace(year, month, day)
    if week := _WEEK.fullmatch(words):
        return datetime.fromisocalendar(int(week[1]), int(week[2]), 1)
    if re.match(r"\d{4}-\d\d-\d\d($|[t ]\d\d:\d\d[\d:.+z-]*$)", words):
        return datetime.fromisoformat(words.upper())

    import dateparser

    # Left to itself, dateparser takes 13.11 for a time, and "3 months ago" for a month, which starts on its first day.
    words = re.sub(r"^(\d\d?)\.(0?[1-9]|1[0-2])(?:\.(?= )|\.?$)", r"\1/\2", words)
    return dateparser.parse(
        words, settings={"RELATIVE_BASE": now, "PREFER_DATES_FROM": "past", "PARSERS": ["relative-time"]}
    ) or dateparser.parse(
        words, settings={"RELATIVE_BASE": now, "PREFER_DATES_FROM": "past", "PREFER_DAY_OF_MONTH": "first"}
    )
