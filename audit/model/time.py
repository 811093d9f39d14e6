"""Spans of time."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
END_OF_TIME = 2**40


@dataclass(frozen=True, slots=True)
class Window:
    """The audited period: `since` is inside it and `until` is not."""

    since: int
    until: int
    zone: ZoneInfo

    def __contains__(self, at: int) -> bool:
        return self.since <= at < self.until

    @property
    def days(self) -> float:
        return (self.until - self.since) / DAY

    def local(self, at: int) -> datetime:
        return datetime.fromtimestamp(at, self.zone)
