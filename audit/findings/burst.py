"""Many cards at once: the mark of an event source, which no change of schedule will calm."""

from collections.abc import Iterator

from audit.findings.case import Case, Harm, crowded, finding
from audit.model.audit import Finding
from audit.text.phrases import count, moment


def find(case: Case) -> Iterator[Finding]:
    for source, cards in case.noise_by_source.items():
        # A batch in one message is already rolled up.
        sent = [judged for judged in cards if not judged.card.part]
        times = [judged.card.at for judged in sent]
        if bursts := crowded(times, case.limits.burst_cards, case.limits.burst_seconds):
            worst = max(bursts, key=len)
            yield finding(
                "burst",
                [sent[place] for burst in bursts for place in burst],
                Harm.NOISE,
                f"{source.name} fires on events, not on a schedule: {count(len(bursts), 'burst')}, the largest of "
                f"{len(worst):,} cards on {moment(times[worst[0]], case.audit.window)}.",
                "Have it collect events for a minute and send one card that lists them.",
            )
