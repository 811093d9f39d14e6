"""What a trial says about its rules, and what the history says about a roll-up threshold."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from audit.commands.replay.trial import Trial
from audit.delivery.decisions import Arrival, Reason
from audit.delivery.step import is_listed
from audit.model.conditions import Condition

_BANDS = (1, 2, 5, 10, 25, 100, 1000)


class ReasonCount(NamedTuple):
    reason: Reason
    fate: Literal["delivered", "held", "silenced"]
    cards: int


class Flag(NamedTuple):
    rule: str
    kind: Literal["never-fires", "blocks-everything", "bypasses-everything"]
    entry: str | None = None
    """Which entry of the do-not-silence list."""


class Band(NamedTuple):
    """The conditions that have from `least` to `most` cards."""

    least: int
    most: int | None
    conditions: int
    cards: int


def reason_mix(arrivals: Sequence[Arrival], trial: Trial) -> list[ReasonCount]:
    """The commonest first."""
    decided = zip(arrivals, trial.decisions, strict=True)
    counts = Counter((it.reason, it.fate(arrival.judged.card.at)) for arrival, it in decided)
    return [ReasonCount(reason, fate, cards) for (reason, fate), cards in counts.most_common()]


def flag_rules(arrivals: Sequence[Arrival], trial: Trial) -> Iterator[Flag]:
    """A rule that never fires gives false comfort. One that stops every card that reaches it is a mute button."""
    fired = Counter(decision.reason.rule for decision in trial.decisions)
    reached = len(arrivals)
    for rule in trial.policy.rules if arrivals else ():
        if rule == "never_silence":
            for entry in trial.policy.never_silence:
                if not any(is_listed(it.judged.card, it.condition, entry) for it in arrivals):
                    yield Flag(rule, "never-fires", entry)
            if fired[rule] == reached:
                yield Flag(rule, "bypasses-everything")
        elif not fired[rule]:
            yield Flag(rule, "never-fires")
        elif fired[rule] == reached and not _lets_through(trial, rule):
            yield Flag(rule, "blocks-everything")
        reached -= fired[rule]


def _lets_through(trial: Trial, rule: str) -> bool:
    """A debounce holds every fault for a moment by design."""
    passed = (Reason.LASTED, Reason.STAYED_WELL)
    return any(reason in passed and reason.rule == rule for reason, _ in trial.decisions)


def size_bands(conditions: Sequence[Condition]) -> list[Band]:
    bands = []
    for least, beyond in zip(_BANDS, (*_BANDS[1:], None), strict=True):
        sizes = [size for it in conditions if least <= (size := len(it.cards)) and (beyond is None or size < beyond)]
        if sizes:
            bands.append(Band(least, beyond - 1 if beyond else None, len(sizes), sum(sizes)))
    return bands


def rollup_threshold(conditions: Sequence[Condition]) -> int | None:
    """Where occasional ends and chronic begins: just below the widest jump in the smaller half of the sizes."""
    sizes = sorted({len(condition.cards) for condition in conditions})
    jumps = list(pairwise(sizes[: len(sizes) // 2 + 1]))
    return max(jumps, key=lambda jump: jump[1] - jump[0])[0] if jumps else None
