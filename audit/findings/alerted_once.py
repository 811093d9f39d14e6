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
        next_words = [*(it.started_at for it in condition.episodes[1:]), audit.as_of]
        once = (
            (it, _silence(it, until))
            for it, until in zip(condition.episodes, next_words, strict=False)
            if it.is_act and it.last_at - it.started_at < MINUTE
        )
        if lapses := [(it, silence) for it, silence in once if silence >= case.limits.alerted_once_hours * HOUR]:
            episode, silence = lapses[-1]
            yield finding(
                "alerted-once",
                episode.firings,
                Harm.NOISE if episode.healed or episode.answered else Harm.BLIND_SPOT,
                f"{condition.source.name} raised an alarm once, on {moment(episode.started_at, audit.window)}, and "
                f"then sent no reminder or recovery for {span(silence)}.",
                ("Have" if episode.healed else "Check whether it is still broken, and have")
                + f" the source remind you {ladder_words(case.limits)} until it recovers.",
            )


def _silence(episode: Episode, until: int) -> float:
    if episode.ending == "fixed":
        return 0
    if episode.healed and episode.ended_at:
        return episode.ended_at - episode.last_at - HOUR  # a daily job's next success may come a little late
    return until - episode.last_at
