"""Undeserved interruptions, the changes that would remove the most of them, and the real alarms among the noise."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from audit.model.audit import Audit
from audit.model.cards import CLAIMS, SEVERITY, Claim
from audit.model.conditions import Condition, Episode, Judged
from audit.model.review import Change, Merit, Remedy, Undeserved

CHANGES = 5
WORST = 8
MERITS: tuple[Merit, ...] = ("act", "watch", "fyi", "unsure")


def measure_undeserved(conditions: Iterable[Condition], audit: Audit) -> Undeserved:
    return _counted(card for condition in conditions for card in _undeserved(condition, audit))


def _counted(cards: Iterable[tuple[str, Judged]]) -> Undeserved:
    kinds = Counter(kind for kind, _ in cards)
    return Undeserved._make(kinds[kind] for kind in Undeserved._fields)


def _undeserved(condition: Condition, audit: Audit) -> Iterator[tuple[str, Judged]]:
    """Each card with its field of `Undeserved`. A card whose sound or mute state is unknown is taken to sound."""
    for judged in condition.cards:
        doubtful = judged.may_have_deserved
        if judged.deserved and not doubtful:
            continue
        if "wanted" in condition.marks:
            yield "wanted", judged
        elif audit.rooms[judged.card.room].muted:
            yield "muted", judged
        elif judged.card.silent:
            yield "soundless", judged
        else:
            yield "unsure" if doubtful else "sounding", judged


def best_changes(
    causes: Iterable[Sequence[Condition]], audit: Audit, sleeping_hours: Collection[int], reminders: str
) -> tuple[Change, ...]:
    """One job's reports are one change, however they are worded, and so is an error that several jobs share.

    Any other alarm, or a bot that names no job, stands alone.
    """
    groups: dict[tuple[object, Remedy], list[Condition]] = defaultdict(list)
    for cause in causes:
        is_shared = len({it.source for it in cause}) > 1
        for condition in (it for it in cause if "wanted" not in it.marks):
            remedy = _remedy(condition)
            by_job = condition.source.job and remedy != "remind" and not is_shared
            groups[condition.source if by_job else cause[0].id, remedy].append(condition)

    changes = []
    for (_, remedy), conditions in groups.items():
        cards = [
            (kind, judged) for it in conditions for kind, judged in _undeserved(it, audit) if _removes(remedy, judged)
        ]
        asleep = sum(audit.window.local(it.card.at).hour in sleeping_hours for kind, it in cards if kind == "sounding")
        loudest = tuple(sorted(conditions, key=lambda condition: -len(condition.cards)))
        changes.append(Change(loudest[0].source, remedy, loudest, _counted(cards), asleep, reminders))
    changes.sort(key=lambda change: (-change.cards.sounding, -change.asleep))
    return tuple(change for change in changes[:CHANGES] if change.cards.sounding)


def _remedy(condition: Condition) -> Remedy:
    # A condition that held a real alarm is never to be silenced or put off.
    if condition.grade == "act":
        return "remind"
    if condition.grade == "watch":
        return "defer"
    mostly_empty = 2 * sum(map(_is_empty, condition.cards)) > len(condition.cards)
    return "hush" if mostly_empty and _is_empty(condition.lead) else "digest"


def _removes(remedy: Remedy, judged: Judged) -> bool:
    """Whether the advice is about this card. Fewer reminders of a fault leave its job's healthy reports as they are."""
    if remedy == "remind":
        return judged.grade == "act"
    if remedy == "defer":
        return judged.grade != "fyi"
    return remedy == "digest" or _is_empty(judged)


def _is_empty(judged: Judged) -> bool:
    reading = judged.card.reading
    return judged.pattern == "narration" or (reading is not None and reading.trait == "silence")


def missed_alarms(audit: Audit) -> list[Condition]:
    """In the audit's order, which puts the worst first."""
    return [it for it in audit.conditions if "accept" not in it.marks and _easy_to_miss(it)]


def _easy_to_miss(condition: Condition) -> bool:
    may_be_open = condition.in_doubt and condition.grade == "act" and condition.verdict == "unsure"
    latest = condition.episodes[-1:] if condition.needs_owner or may_be_open else ()
    if condition.verdict == "understated" or any(not episode.answered for episode in latest):
        return True
    deserved = [judged for judged in condition.cards if judged.deserved]
    answered = any(episode.answered for episode in condition.episodes)
    return bool(deserved) and not answered and all(judged.unread for judged in deserved)


def claims_against_merit(cards: Iterable[Judged]) -> dict[Claim, dict[Merit, int]]:
    counts = Counter((judged.card.claimed, _merit(judged)) for judged in cards)
    return {claim: {merit: counts[claim, merit] for merit in MERITS} for claim in CLAIMS}


def _merit(judged: Judged) -> Merit:
    if judged.grade is None or judged.verdict == "unsure":
        return "unsure"
    return "fyi" if judged.grade == "resolved" else judged.grade


def worst_faults(audit: Audit) -> tuple[Condition, ...]:
    """Of those that the judge is sure of: the gravest first, then the longest-lasting."""
    faults = [condition for condition in audit.conditions if condition.episodes and condition.verdict != "unsure"]
    faults.sort(key=lambda it: (SEVERITY[it.grade], time_open(it, audit)), reverse=True)
    return tuple(faults[:WORST])


def open_stretches(condition: Condition, audit: Audit) -> list[tuple[int, int]]:
    """Each episode's start and end, cut to the window."""
    since = audit.window.since
    return [(max(it.started_at, since), max(open_until(it, audit.as_of), since)) for it in condition.episodes]


def open_until(episode: Episode, as_of: int) -> int:
    """One that merely stopped is known only up to its last card."""
    return min(episode.last_at if episode.ending == "stopped" else episode.ended_at or as_of, as_of)


def time_open(condition: Condition, audit: Audit) -> int:
    return sum(end - start for start, end in open_stretches(condition, audit))
