"""The month in the terms of Google's SRE practice and of ISA-18.2. The numbers are theirs, so not settings."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from math import ceil

from audit.measures.interruptions import open_until
from audit.model.audit import Audit
from audit.model.cards import Source
from audit.model.review import HeldStretch, References
from audit.model.time import DAY, HOUR, MINUTE

SHIFT = 12 * HOUR
INCIDENTS_PER_SHIFT = 2
FLOOD_SPAN = 10 * MINUTE
FLOOD_CARDS = 10
STALE = DAY


def measure_references(audit: Audit, held: HeldStretch) -> References:
    real, false = Counter[Source](), Counter[Source]()
    for judged in audit.cards:
        if judged.card.claimed == "critical" and judged.verdict not in ("unsure", None):
            (real if judged.grade == "act" else false)[judged.card.source] += 1

    episodes = [it for condition in audit.conditions if condition.verdict != "unsure" for it in condition.episodes]
    incidents = [episode for episode in episodes if episode.is_act]
    by_shift = Counter((it.started_at - held.since) // SHIFT for it in incidents if it.started_at >= held.since)
    floods, peak = _floods([judged.card.at for judged in audit.cards])
    return References(
        broken=tuple(source for source, cards in false.most_common() if cards > real[source]),
        alerting=len(real + false),
        # The hour that daylight saving adds to a month is not another shift.
        shifts=max(1, ceil((held.until - held.since - HOUR) / SHIFT)),
        overloaded_shifts=sum(number > INCIDENTS_PER_SHIFT for number in by_shift.values()),
        alarms=sum(judged.card.claimed != "routine" for judged in audit.cards),
        floods=floods,
        peak=peak,
        episodes=len(incidents),
        stale_episodes=sum(open_until(it, audit.as_of) - it.started_at > STALE for it in incidents),
    )


def _floods(times: Sequence[int]) -> tuple[int, int]:
    """How many floods there were, and the most cards in one span. Spans that overlap are one flood."""
    floods = peak = flooded_until = 0
    for place, at in enumerate(times):
        cards = bisect_left(times, at + FLOOD_SPAN) - place
        peak = max(peak, cards)
        if cards > FLOOD_CARDS:
            floods += at >= flooded_until
            flooded_until = at + FLOOD_SPAN
    return floods, peak
