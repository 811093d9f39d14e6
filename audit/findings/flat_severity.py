"""A source whose banner carries no information, because it wears it whatever happened."""

from collections.abc import Iterator

from audit.findings.case import Case, Harm, finding
from audit.model.audit import Finding


def find(case: Case) -> Iterator[Finding]:
    for source, cards in case.noise_by_source.items():
        claimed = cards[0].card.claimed
        if claimed == "routine" or len(cards) < case.limits.flat_severity_cards:
            continue
        fine = [it for it in cards if it.verdict == "overstated" and it.grade in ("fyi", "resolved")]
        if len(fine) < 2 or any(judged.card.claimed != claimed for judged in cards):
            continue
        if all(judged.card.wording.status == "failed" for judged in fine):
            summary = (
                f"{source.name} says “failed” even when it worked: {len(fine):,} of {len(cards):,} runs were fine."
            )
            next_step = "Make the job exit with 0 when it did its work, so that “failed” means something."
        else:
            summary = f"{source.name} framed all {len(cards):,} of its cards {claimed}; {len(fine):,} needed nothing."
            next_step = "Take the banner out of its template, and have it chosen by the outcome of each run."
        yield finding("flat-severity", cards, Harm.DISTRUST, summary, next_step, size=len(fine))
