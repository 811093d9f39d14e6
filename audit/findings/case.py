"""What every kind of finding looks at, and how it states its result."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from audit.adjudication.need import is_likely_act
from audit.adjudication.verdicts import Adjudication, condition_of
from audit.archive.talk import Talk
from audit.delivery.ledger import GatedJob
from audit.model.audit import Audit, Finding
from audit.model.cards import Source
from audit.model.conditions import Condition, Judged, Ruling
from audit.model.thresholds import Thresholds


class Harm(IntEnum):
    """A missed alarm outranks any amount of noise. Within a level, the larger case comes first."""

    NOISE = 1
    DISTRUST = 2
    BLIND_SPOT = 3
    UNHEARD = 4
    IGNORED = 5


@dataclass(frozen=True)
class Case:
    audit: Audit
    ruled: Adjudication
    """It reaches back into the weeks before the window."""
    rulings: Mapping[str, Sequence[Ruling]]
    talk: Talk
    limits: Thresholds
    gated: Sequence[GatedJob] = ()

    @cached_property
    def by_source(self) -> dict[Source, list[Judged]]:
        return by_source(self.audit.cards)

    @cached_property
    def noise_by_source(self) -> dict[Source, list[Judged]]:
        """Without the cards of a loop: a stuck job needs unsticking, and no advice on making it quieter."""
        return by_source(judged for judged in self.audit.cards if judged.pattern != "loop")

    @property
    def alarms(self) -> Iterator[Condition]:
        """The conditions with a card that most likely called for action, and that the owner has not accepted."""
        for condition in self.audit.conditions:
            if "accept" not in condition.marks and any(map(is_likely_act, condition.cards)):
                yield condition


def by_source(cards: Iterable[Judged]) -> dict[Source, list[Judged]]:
    by_id = defaultdict(list)
    for judged in cards:
        by_id[judged.card.wording.source.id].append(judged)
    return {own[0].card.source: own for own in by_id.values()}


def finding(
    kind: str, cards: Collection[Judged], harm: Harm, summary: str, next_step: str, size: float = 0, **details: object
) -> Finding:
    """A finding about some cards, placed in the room and the condition that hold most of them."""
    [(room, _)] = Counter(judged.card.room for judged in cards).most_common(1)
    [(condition, _)] = Counter(condition_of(judged.card) for judged in cards).most_common(1)
    # Message ids mean something only within one chat.
    ids = sorted({id for judged in cards if judged.card.chat_id == room.chat_id for id in judged.card.message_ids})
    size = size or len(cards)
    return Finding(kind, condition, room, tuple(ids), summary, next_step, harm + size / (size + 1), details)


def crowded(times: Sequence[int], at_least: int, within: int) -> list[range]:
    """The stretches of sorted times in which `at_least` of them fall within so many seconds."""
    stretches: list[range] = []
    reach = max(at_least, 2) - 1
    for first in range(len(times) - reach):
        if times[first + reach] - times[first] <= within:
            start = stretches.pop().start if stretches and first < stretches[-1].stop else first
            stretches.append(range(start, first + reach + 1))
    return stretches
