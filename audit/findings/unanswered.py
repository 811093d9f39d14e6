"""A real alarm that is old, still firing or unread, and that the owner never answered."""

from collections.abc import Iterator

from audit.findings.case import Case, Harm, finding
from audit.model.audit import Finding
from audit.model.time import DAY, HOUR, MINUTE
from audit.text.phrases import count, span


def find(case: Case) -> Iterator[Finding]:
    for condition in case.alarms:
        episode = condition.episodes[-1]
        acts = [judged for judged in episode.firings if judged.grade == "act"]
        if not acts or episode.healed or episode.answered:
            continue
        age = case.audit.as_of - acts[0].card.at
        unread = sum(bool(judged.unread) for judged in acts)
        keeps_firing = not episode.ending and episode.last_at - acts[0].card.at >= MINUTE
        if age <= case.limits.unanswered_hours * HOUR or not (keeps_firing or unread):
            continue
        if age < DAY:
            next_step = "Look at it now, and reply or react to the card so that it counts as answered."
        else:
            next_step = f"Fix it today, or accept the risk on purpose: `forum-audit rule {condition.id} --accept`."
        yield finding(
            "unanswered",
            acts,
            Harm.IGNORED if any(judged.sure for judged in acts) else Harm.BLIND_SPOT,
            f"{condition.source.name} has gone {span(age)} without an answer, after {count(len(acts), 'card')}"
            + (f" ({unread:,} unread)." if unread else "."),
            next_step,
            size=age / HOUR,
            age_seconds=age,
        )
