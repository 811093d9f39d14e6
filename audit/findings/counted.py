"""A sender that counts its repeats, and so knows them for repeats, yet delivers every one."""

from collections.abc import Iterator

from audit.delivery.ladder import ladder_words
from audit.findings.case import Case, Harm, finding
from audit.model.audit import Finding
from audit.model.conditions import Judged


def find(case: Case) -> Iterator[Finding]:
    for condition in case.audit.conditions:
        if not condition.episodes and condition.claimed == "routine":
            continue  # a report that numbers its issues
        if condition.lead.pattern == "loop":
            continue
        streaks: list[list[Judged]] = []
        previous = None
        for judged in condition.cards:
            if (number := judged.card.occurrence) is not None:
                if number - 1 != previous:
                    streaks.append([])
                streaks[-1].append(judged)
                previous = number
        longest = max(streaks, key=len, default=[])
        if len(longest) >= max(case.limits.counted_cards, 2) and not all(judged.deserved for judged in longest):
            yield finding(
                "counted-not-suppressed",
                longest,
                Harm.DISTRUST,
                f"{condition.source.name} counted its repeats from {longest[0].card.occurrence} to "
                f"{longest[-1].card.occurrence} and delivered every one.",
                f"Have it use that count to hold repeats back: deliver the first, then {ladder_words(case.limits)}.",
            )
