"""Which of the fleet's alarms are due to be told."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from audit.cards.formats.forum_audit import SIGNATURE
from audit.commands.watch.memory import KnownAlarm, Ladder, WatchMemory
from audit.model.audit import Audit
from audit.model.conditions import Condition, Judged
from audit.model.time import DAY, HOUR, MINUTE

MOST_AT_ONCE = 6
"""One Telegram message holds about this many. The rest stay due for the next tick."""
_SAME_FLAP = HOUR


class Due(NamedTuple):
    condition: Condition
    since: int
    is_reminder: bool


def watched(audit: Audit) -> list[Condition]:
    """The conditions with a fault, other than the watch's own output coming back through an audited room."""
    return [it for it in audit.conditions if it.episodes and SIGNATURE not in it.lead.card.text]


def sure_acts(firings: Sequence[Judged]) -> list[Judged]:
    return [judged for judged in firings if judged.grade == "act" and judged.sure]


def take_due(audit: Audit, memory: WatchMemory, now: int, reminder_hours: Sequence[int]) -> list[Due]:
    """The alarms to tell now, new ones first. Their ladders move on in `memory`, which is saved once they are told."""
    due = sorted(_due(audit, memory, now, reminder_hours), key=lambda it: it.is_reminder)[:MOST_AT_ONCE]
    for condition, _, is_reminder in due:
        ladder = memory.alarms[condition.id].ladder
        if not is_reminder:
            ladder.start = now
        ladder.climb(now, reminder_hours)
    memory.alarms = {id: it for id, it in memory.alarms.items() if it.active_until >= audit.window.since - DAY}
    return due


def _due(audit: Audit, memory: WatchMemory, now: int, reminder_hours: Sequence[int]) -> Iterator[Due]:
    started = memory.started or now
    for condition in watched(audit):
        episode = condition.episodes[-1]
        acts = sure_acts(episode.firings)
        if not acts or episode.last_at <= started or "accept" in condition.marks:
            continue
        first = acts[0].card.at
        alarm = memory.alarms.get(condition.id)
        if alarm is None or first > alarm.active_until + _SAME_FLAP:
            alarm = memory.alarms[condition.id] = KnownAlarm(first, first, Ladder(first))
            if first <= started:
                alarm.ladder.climb(started, reminder_hours)
        alarm.active_until = episode.ended_at or now
        told = alarm.ladder.due > 0
        # One that stopped by itself is told once, since its recovery is unconfirmed, but is not repeated.
        wanted = not (episode.answered or episode.healed or (told and episode.ending))
        if wanted and alarm.ladder.is_due(now):
            yield Due(condition, alarm.since, told)


def outpaced(audit: Audit, ticks: Sequence[int]) -> tuple[float, float] | None:
    """How often the watch runs and how often new alarms arrive, if the alarms are the faster of the two."""
    if len(ticks) < 2:
        return None
    starts = sorted(
        acts[0].card.at
        for condition in watched(audit)
        for episode in condition.episodes
        if (acts := sure_acts(episode.firings)) and acts[0].card.at >= ticks[0]
    )
    gaps = [later - earlier for earlier, later in pairwise(starts) if later - earlier >= MINUTE]
    if len(gaps) < 2:
        return None
    runs_every, arrive_every = median(later - earlier for earlier, later in pairwise(ticks)), median(gaps)
    return (runs_every, arrive_every) if runs_every > arrive_every else None
