"""The same bytes delivered twice within seconds: a fault of the transport, not of the prompt."""

from collections.abc import Iterator

from audit.findings.case import Case, Harm, finding
from audit.model.audit import Finding
from audit.model.conditions import Judged
from audit.text.phrases import count


def find(case: Case) -> Iterator[Finding]:
    for source, cards in case.noise_by_source.items():
        latest: dict[str, Judged] = {}
        twins: list[Judged] = []
        for judged in cards:
            card, earlier = judged.card, latest.get(judged.card.text)
            if (
                earlier
                and card.at - earlier.card.at <= case.limits.duplicate_seconds
                and card.room == earlier.card.room
                and card.message_ids != earlier.card.message_ids
            ):
                twins += (earlier, judged)
            latest[card.text] = judged
        if twins:
            yield finding(
                "duplicate",
                twins,
                Harm.NOISE,
                f"{source.name} delivered {count(len(twins) // 2, 'card')} again, byte for byte, within seconds.",
                "Look for a send that is retried, or for a second running copy; the prompt is not at fault.",
            )
