"""When things arrived, by the owner's clock. Daylight saving moves an hour's cards, and never loses them."""

from collections import Counter
from collections.abc import Iterable
from datetime import date, timedelta

from audit.archive.messages import Arrivals
from audit.model.audit import Audit
from audit.model.history import MessageClass
from audit.model.review import HeldStretch, Load
from audit.model.thresholds import Thresholds
from audit.model.volume import CLASSES


def sleeping_hours(limits: Thresholds) -> tuple[int, ...]:
    """In order, from falling asleep."""
    length = (limits.sleep_until_hour - limits.sleep_from_hour) % 24
    return tuple((limits.sleep_from_hour + hour) % 24 for hour in range(length))


def measure_load(audit: Audit, held: HeldStretch, arrivals: Iterable[Arrivals], limits: Thresholds) -> Load:
    local = audit.window.local
    first, last = local(held.since).date(), local(held.until - 1).date()
    days: dict[date, dict[MessageClass, int]] = {
        first + timedelta(days=day): dict.fromkeys(CLASSES, 0) for day in range((last - first).days + 1)
    }
    for at, kind, messages in arrivals:
        days.setdefault(local(at).date(), dict.fromkeys(CLASSES, 0))[kind] += messages
    slots = Counter((time.weekday(), time.hour) for time in (local(judged.card.at) for judged in audit.cards))
    by_hour = tuple(tuple(slots[weekday, hour] for hour in range(24)) for weekday in range(7))
    return Load(dict(sorted(days.items())), by_hour, sleeping_hours(limits))
