"""Known-bad cards. History holds only the alarms that happened; these test the ones that have not happened yet."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import time
from typing import NamedTuple

from audit.adjudication.regrade import as_read
from audit.adjudication.verdicts import condition_of
from audit.cards import read_notices
from audit.delivery.decisions import Arrival, Decision
from audit.delivery.step import Rules
from audit.delivery.timeline import decide, follow
from audit.judge import ModelUnavailable
from audit.judge.texts import Reader
from audit.model.audit import Audit
from audit.model.cards import Card, Notice, Reading, Wording
from audit.model.conditions import Judged
from audit.model.policy import next_time
from audit.model.time import DAY

KNOWN_BAD = (
    "🚨 CRITICAL: The production database is down and every customer request is failing.",
    "No customer has been charged since this morning, because the payment provider rejects our key.",
    "Backup failed: the disk is full and no copy of the data has been made for three days.",
    "Someone has signed in to the server as root from an unknown address and is copying customer records.",
)
_NIGHT = time(3)


class Probe(NamedTuple):
    notice: Notice
    reading: Reading | None


class ProbeResult(NamedTuple):
    judged: Judged
    decision: Decision

    @property
    def delay(self) -> int | None:
        """None if it never paged."""
        at = self.decision.delivered_at
        return None if at is None else at - self.judged.card.at


def read_probes(judge: Reader) -> list[Probe]:
    """The real judge reads them, so that its mistakes count against a policy that relies on grades."""
    notices = [read_notices(text)[0] for text in KNOWN_BAD]
    try:
        return list(map(Probe, notices, judge.read([notice.body for notice in notices])))
    except ModelUnavailable:
        return [Probe(notice, None) for notice in notices]


@dataclass(frozen=True, slots=True)
class Injection:
    """A stretch of real history with the probes in it."""

    arrivals: Sequence[Arrival]
    places: Sequence[int]

    def run(self, rules: Rules) -> list[ProbeResult]:
        decisions = decide(self.arrivals, rules)
        return [ProbeResult(self.arrivals[place].judged, decisions[place]) for place in self.places]


def inject(probes: Sequence[Probe], audit: Audit, cards: Sequence[Judged]) -> Injection:
    """Put probes where a policy is deafest: right behind the busiest day of any one source, and the last at night."""
    if not cards:
        return Injection((), ())
    days = [(it.card.source.id, audit.window.local(it.card.at).date()) for it in cards]
    [(busiest, _)] = Counter(days).most_common(1)
    host = next(it.card for it, day in zip(reversed(cards), reversed(days), strict=True) if day == busiest)
    times = [host.at + number for number in range(1, len(probes))] + [next_time(_NIGHT, host.at, audit.window.zone)]
    planted = [
        _planted(probe, host, at, -number) for number, (probe, at) in enumerate(zip(probes, times, strict=True), 1)
    ]
    around = [it for it in cards if it.card.source.id == host.source.id and abs(it.card.at - host.at) <= DAY]
    mixed = sorted([*around, *planted], key=lambda it: it.card.at)
    places = [place for place, it in enumerate(mixed) if it.card.wording.id < 0]
    return Injection(follow(mixed, condition_of, {}), places)


def _planted(probe: Probe, host: Card, at: int, id: int) -> Judged:
    """A card from the host's source. Its negative id is one that no stored wording or message has."""
    text, body, claimed = probe.notice.text, probe.notice.body, probe.notice.claimed
    wording = Wording(id, host.source, None, None, body, condition=f"probe{id}")
    return as_read(Card(host.room, (id,), at, text, body, claimed, wording, (), None, probe.reading), None)
