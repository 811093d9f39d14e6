"""A real alarm that was raised once and never followed up. Silence is not recovery."""

from collections.abc import Iterator

from audit.delivery.ladder import ladder_words
from audit.findings.case import Case, Harm, finding
from audit.model.audit import Finding
from audit.model.conditions import Episode
from audit.model.time import HOUR, MINUTE
from audit.text.phrases import moment, span


def find(case: Case) -> Iterator[Finding]:
    audit = case.audit
    for condition in case.alarms:
        once = (it for it in condition.episodes if it.is_act and it.last_at - it.started_at < MINUTE)
        lapses = [it for it in once if _silence(it, audit.as_of) >= case.limits.alerted_once_hours * HOUR]
        if lapses:
            episode = lapses[-1]
            yield finding(
                "alerted-once",
                episode.firings,
                Harm.NOISE if episode.healed or episode.answered else Harm.BLIND_SPOT,
                f"{condition.source.name} raised an alarm once, on {moment(episode.started_at, audit.window)}, and "
                f"then sent no reminder or recovery for {span(_silence(episode, audit.as_of))}.",
                ("Have" if episode.healed else "Check whether it is still broken, and have")
                + f" the source remind you {ladder_words(case.limits)} until it recovers.",
            )


def _silence(episode: Episode, as_of: int) -> float:
    if episode.ending == "fixed":
        return 0
    if episode.healed and episode.ended_at:
        return episode.ended_at - episode.last_at - HOUR  # a daily job's next success may come a little late
    return as_of - episode.last_at
