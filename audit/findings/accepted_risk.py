"""A source that keeps raising what the owner has accepted."""

from collections.abc import Iterator

from audit.findings.case import Case, Harm, finding
from audit.model.audit import Finding
from audit.text.phrases import count, moment


def find(case: Case) -> Iterator[Finding]:
    for condition in case.audit.conditions:
        if "accept" not in condition.marks:
            continue
        accepted_at = min(ruling.at for ruling in case.rulings[condition.id] if ruling.mark == "accept")
        raised = [judged for judged in condition.cards if judged.grade != "resolved"]
        since = sum(judged.card.at > accepted_at for judged in raised)
        still_repeating = len(raised) > 2 and any(not episode.ending for episode in condition.episodes)
        if since or still_repeating:
            yield finding(
                "accepted-risk",
                raised,
                Harm.NOISE,
                f"{condition.source.name} keeps raising a risk that you accepted on "
                f"{moment(accepted_at, case.audit.window)}: {count(len(raised), 'card')}, {since:,} of them since.",
                "Tell the source that it is accepted, and to speak again only if it gets worse.",
            )
