"""A condition that keeps failing and recovering."""

from collections.abc import Iterator

from audit.findings.case import Case, Harm, crowded, finding
from audit.model.audit import Finding
from audit.model.time import DAY, HOUR
from audit.text.phrases import moment, span


def find(case: Case) -> Iterator[Finding]:
    for condition in case.audit.conditions:
        episodes = [episode for episode in condition.episodes if episode.started_at in case.audit.window]
        starts = [episode.started_at for episode in episodes]
        spells = crowded(starts, case.limits.flaps_per_hour, HOUR) + crowded(starts, case.limits.flaps_per_day, DAY)
        if spells:
            worst = max(spells, key=len)
            first, last = starts[worst[0]], starts[worst[-1]]
            yield finding(
                "flapping",
                [judged for place in set().union(*spells) for judged in episodes[place].firings],
                Harm.DISTRUST,
                f"{condition.source.name} failed anew {len(worst):,} times within {span(last - first)}, "
                f"from {moment(first, case.audit.window)}.",
                "Have it alert only after several failures in a row, and clear only after several successes.",
            )
