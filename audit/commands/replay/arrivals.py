"""Each card as it could be known when it arrived. No policy is involved yet, so every policy shares this work."""

from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median

from audit.adjudication.history import HISTORY
from audit.adjudication.regrade import as_read
from audit.adjudication.verdicts import condition_of
from audit.delivery.decisions import Arrival, Level
from audit.delivery.episodes import Successes, is_all_clear
from audit.model.audit import Audit
from audit.model.conditions import EMBEDDED, Judged, Ruling
from audit.model.time import MINUTE

_RECENT_GAPS = 9


@dataclass(slots=True)
class _Rhythm:
    """How often a fault has repeated so far."""

    last_at: int
    is_open: bool = False
    last_gap: int = 0
    gaps: deque[int] = field(default_factory=lambda: deque(maxlen=_RECENT_GAPS))

    def had_stopped(self, at: int, missed: int) -> bool:
        """Note one more firing, and say whether the silence before it was too long for one episode."""
        gap, was_open = at - self.last_at, self.is_open
        self.last_at, self.is_open = at, True
        if not was_open or gap < MINUTE:
            return False
        stopped = bool(self.gaps) and gap > (missed + 0.5) * max(median(self.gaps), self.last_gap)
        self.gaps.append(gap)
        self.last_gap = 0 if stopped else gap
        return stopped


def arrivals_of(audit: Audit, missed: int) -> list[Arrival]:
    """One for each of the audit's cards, in the same order."""
    rulings = {it.id: it.ruling for it in audit.conditions}
    fixes = {
        it.id: [episode.ended_at for episode in it.episodes if episode.ending == "fixed" and episode.ended_at]
        for it in audit.conditions
    }
    return follow([_as_known(it, rulings[condition_of(it.card)]) for it in audit.cards], fixes, missed)


def _as_known(judged: Judged, ruling: Ruling | None) -> Judged:
    """Take back what was learnt later. "It has failed for days" rests on earlier cards alone, and stays."""
    card = judged.card
    ruled_before = ruling is not None and judged.judge == ruling.by and ruling.at <= card.at
    unhealed = judged.judge == HISTORY and card.wording.status == "failed"
    return judged if judged.judge == EMBEDDED or ruled_before or unhealed else as_read(card, None)


def follow(cards: Sequence[Judged], fixes: Mapping[str, Sequence[int]], missed: int) -> list[Arrival]:
    """Walk through cards, oldest first, and note where each fault starts anew and which card ends it."""
    successes = Successes(cards)
    success_times: dict[str, list[int]] = {}
    ended_by_success: dict[tuple[int, int], list[str]] = defaultdict(list)
    rhythms: dict[str, _Rhythm] = {}
    arrivals = []
    for judged in cards:
        card, condition, level = judged.card, condition_of(judged.card), level_of(judged)
        if level == Level.ALL_CLEAR:
            candidates = dict.fromkeys([condition, *ended_by_success.pop((card.source.id, card.at), ())])
            ends = tuple(id for id in candidates if id in rhythms and rhythms[id].is_open)
            for id in ends:
                rhythms[id].is_open = False
            arrivals.append(Arrival(judged, condition, level, ends=ends))
            continue

        if condition not in rhythms:
            rhythms[condition], success_times[condition] = _Rhythm(card.at), successes.ending(card)
        rhythm, fixed, times = rhythms[condition], fixes.get(condition, ()), success_times[condition]
        was_fixed = bisect_left(fixed, rhythm.last_at) < bisect_left(fixed, card.at)
        arrivals.append(Arrival(judged, condition, level, resumes=rhythm.had_stopped(card.at, missed) or was_fixed))
        # This is filed under the job's next success, and has no effect until the walk reaches that card.
        if (following := bisect_right(times, card.at)) < len(times):
            ended_by_success[card.source.id, times[following]].append(condition)
    return arrivals


def level_of(judged: Judged) -> Level:
    if judged.grade == "act":
        return Level.ACT
    if judged.grade is None or "act" in judged.plausible:
        return Level.MAYBE_ACT
    return Level.ALL_CLEAR if is_all_clear(judged) else Level.WATCH
