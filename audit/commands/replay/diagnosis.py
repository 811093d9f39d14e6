"""What a trial says about its rules, and what the history says about a roll-up threshold."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from audit.delivery.decisions import Decision, Reason
from audit.model.conditions import Condition
from audit.model.policy import Flag, Policy, ReasonCount

_BANDS = (1, 2, 5, 10, 25, 100, 1000)


class Band(NamedTuple):
    """The conditions that have from `least` to `most` cards."""

    least: int
    most: int | None
    conditions: int
    cards: int


def count_reasons(decided: Iterable[tuple[int, Decision]]) -> list[ReasonCount]:
    """Of decisions with the times of their cards. The commonest first."""
    counts = Counter((decision.reason, decision.fate(at)) for at, decision in decided)
    return [ReasonCount(it.key, it.rule, fate, it.words, cards) for (it, fate), cards in counts.most_common()]


def flag_rules(policy: Policy, decisions: Sequence[Decision], covers_any: Callable[[str], bool]) -> Iterator[Flag]:
    """A rule that never fires gives false comfort. One that stops every card that reaches it is a mute button."""
    fired = Counter(decision.reason.rule for decision in decisions)
    # A debounce holds every fault for a moment by design.
    lets_through = {reason.rule for reason, _ in decisions if reason in (Reason.LASTED, Reason.STAYED_WELL)}
    reached = len(decisions)
    for rule in policy.rules if decisions else ():
        if rule == "never_silence":
            yield from (Flag(rule, "never-fires", entry) for entry in policy.never_silence if not covers_any(entry))
            if fired[rule] == reached:
                yield Flag(rule, "bypasses-everything")
        elif not fired[rule]:
            yield Flag(rule, "never-fires")
        elif fired[rule] == reached and rule not in lets_through:
            yield Flag(rule, "blocks-everything")
        reached -= fired[rule]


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
