"""Conditions and findings as entries of a page."""

from collections import Counter
from collections.abc import Sequence

from audit.model.audit import Audit, Finding
from audit.model.conditions import Condition, Episode
from audit.model.time import Window
from audit.render.page import Emphasis, Entry
from audit.text.phrases import count, moment, span


def condition_entry(condition: Condition, audit: Audit, findings: Sequence[Finding] = ()) -> Entry:
    """What happened, count and span, the quote, the reason and the link. Its findings share the one entry."""
    return Entry(
        title=condition.title,
        tag=tag_of(condition),
        tone=tone_of(condition),
        facts=" · ".join(_facts(condition, audit)),
        quote=condition.quote,
        lines=[" ".join([condition.reason, *(_about_it(finding.summary, condition) for finding in findings)])],
        step=condition.next_step,
        link=condition.link,
    )


def _about_it(summary: str, condition: Condition) -> str:
    """Under its condition, a finding need not name the source again."""
    name = condition.source.name
    return f"It{summary.removeprefix(name)}" if summary.startswith(name) else summary.replace(f" from {name}", "", 1)


def findings_entry(findings: Sequence[Finding], audit: Audit) -> Entry:
    """Findings about one condition, most harmful first, as one entry with one next step."""
    first, *others = findings
    room = audit.rooms.get(first.room)
    return Entry(
        title=first.summary,
        tag=", ".join(dict.fromkeys(finding.kind for finding in findings)),
        lines=[finding.summary for finding in others],
        step=first.next_step,
        link=room.chat.link(first.room.topic_id, first.message_ids[-1]) if room and first.message_ids else None,
    )


def tag_of(condition: Condition) -> str:
    if condition.grade is None:
        return "ungraded"
    return condition.grade if condition.verdict == "right" else f"{condition.grade}, {condition.verdict}"


def tone_of(condition: Condition) -> Emphasis:
    if condition.verdict in ("unsure", None):
        return "doubt"
    return "alarm" if condition.grade == "act" else "noise" if condition.verdict == "overstated" else "plain"


def _facts(condition: Condition, audit: Audit) -> list[str]:
    cards = condition.cards
    first, last = cards[0].card.at, cards[-1].card.at
    [(room, _)] = Counter(judged.card.room for judged in cards).most_common(1)
    facts = [
        count(len(cards), "card") + (f" over {span(last - first)}" if last > first else ""),
        f"{'last ' * (len(cards) > 1)}{moment(last, audit.window)}",
        audit.rooms[room].title,
    ]
    if condition.grade in ("act", "watch"):
        facts += filter(None, (movement_phrase(condition), ending_phrase(condition.episodes[-1], audit.window)))
    if unread := sum(bool(judged.unread) for judged in cards):
        facts.append(f"{unread:,} unread")
    if condition.reopened:
        facts.append("ruling reopened")
    return [*facts, f"id {condition.id}"]


def movement_phrase(condition: Condition) -> str | None:
    return f"{condition.movement.start} → {condition.movement.end}" if condition.movement else condition.state


def ending_phrase(episode: Episode, window: Window) -> str:
    if episode.ended_at is None:
        return "open, answered" if episode.answered else "open"
    if episode.ending == "stopped":
        return "stopped, recovery unconfirmed"
    return f"{'fixed' if episode.ending == 'fixed' else 'recovered'} {moment(episode.ended_at, window)}"
