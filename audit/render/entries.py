"""Conditions and findings as entries of a page."""

from collections import Counter
from collections.abc import Sequence

from audit.cards.telling import readable
from audit.home.scope import full_title
from audit.model.audit import Audit, Finding
from audit.model.conditions import Condition, Episode, Judged
from audit.model.history import RoomKey
from audit.model.time import Window
from audit.render.page import Emphasis, Entry
from audit.text.phrases import moment, span

WHAT_NEXT = "`forum-audit ask ID` explains one, and `forum-audit rule ID --fixed` closes it."
KEEP_WANTED = "To keep a report that you want: `forum-audit rule ID --wanted`."


def condition_entry(condition: Condition, audit: Audit, findings: Sequence[Finding] = ()) -> Entry:
    """What happened, count and span, the quote, the reason and the link. Its findings share the one entry."""
    return Entry(
        title=condition.title,
        tag=tag_of(condition),
        tone=tone_of(condition),
        facts=" · ".join(_facts(condition, audit)),
        quote=readable(condition.quote, condition.lead.card.body),
        lines=[" ".join([condition.reason, *(_about_it(finding.summary, condition) for finding in findings)])],
        step=condition.next_step,
        link=condition.link,
    )


def short_entry(condition: Condition, audit: Audit, tag: str = "") -> Entry:
    """What happened, where and when. `ask ID` has the rest."""
    cards = listed_cards(condition)
    facts = (
        room_name(cards[-1].card.room, audit) or room_name(condition.lead.card.room, audit),
        when_phrase(cards, audit.window),
        movement_phrase(condition) if condition.movement and condition.needs_owner else None,
        *standing_phrases(condition, audit.window),
        f"id {condition.id}",
    )
    line = " · ".join(filter(None, facts))
    return Entry(condition.title, tag, tone_of(condition), line, link=condition.link, id=condition.id)


def listed_cards(condition: Condition) -> Sequence[Judged]:
    """Those for which a list shows it."""
    latest = _unhealed(condition)
    if latest and (condition.needs_owner or (condition.in_doubt and condition.lead in latest.firings)):
        return latest.firings
    if condition.in_doubt:
        return (condition.lead,)
    if condition.verdict == "overstated":
        return [judged for judged in condition.cards if judged.card.claimed == condition.claimed]
    return condition.cards


def standing_phrases(condition: Condition, window: Window) -> list[str]:
    # What is listed despite a recovery must not look over.
    listed = condition.needs_owner or condition.in_doubt
    latest = _unhealed(condition) if listed else next(reversed(condition.episodes), None)
    phrases = (
        "unread" * any(judged.unread for judged in listed_cards(condition)),
        ending_phrase(latest, window) if latest and (latest.ending or latest.answered) else "",
        "ruling reopened" * condition.reopened,
    )
    return list(filter(None, phrases))


def _unhealed(condition: Condition) -> Episode | None:
    return next((latest for latest in condition.episodes[-1:] if not latest.healed), None)


def when_phrase(cards: Sequence[Judged], window: Window) -> str:
    first, last = cards[0].card.at, cards[-1].card.at
    if len(cards) == 1:
        return moment(last, window)
    return f"{len(cards):,} cards{f' over {span(last - first)}' * (last > first)}, last {moment(last, window)}"


def room_name(key: RoomKey, audit: Audit) -> str:
    """With its forum's name where another room has the same title."""
    if (room := audit.rooms.get(key)) is None:
        return ""
    shared = sum(other.title == room.title for other in audit.rooms.values()) > 1
    return full_title(room.chat, room.title) if shared else room.title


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


def listed_tag(condition: Condition) -> str:
    """For a list in which no heading sets the doubts apart."""
    return f"{condition.lead.grade}, in doubt" if condition.in_doubt and condition.grade else tag_of(condition)


def tone_of(condition: Condition) -> Emphasis:
    if condition.needs_owner:
        return "alarm"
    if condition.in_doubt or condition.verdict in ("unsure", None):
        return "doubt"
    return "alarm" if condition.grade == "act" else "noise" if condition.verdict == "overstated" else "plain"


def _facts(condition: Condition, audit: Audit) -> list[str]:
    cards = condition.cards
    [(room, _)] = Counter(judged.card.room for judged in cards).most_common(1)
    facts = [room_name(room, audit), when_phrase(cards, audit.window)]
    if condition.grade in ("act", "watch"):
        facts += filter(None, (movement_phrase(condition), ending_phrase(condition.episodes[-1], audit.window)))
    if unread := sum(bool(judged.unread) for judged in cards):
        facts.append(f"{unread:,} unread")
    if condition.reopened:
        facts.append("ruling reopened")
    return [*facts, f"id {condition.id}"]


def movement_phrase(condition: Condition) -> str:
    return (
        f"{condition.movement.start} → {condition.movement.end}"
        if condition.movement
        else "frozen" * (condition.state == "frozen")
    )


def ending_phrase(episode: Episode, window: Window) -> str:
    if episode.ended_at is None:
        return "open, answered" if episode.answered else "open"
    if episode.ending == "stopped":
        return "stopped, recovery unconfirmed"
    return f"{'fixed' if episode.ending == 'fixed' else 'recovered'} {moment(episode.ended_at, window)}"
