"""What the watch says: plain text that a scheduler can deliver as one message."""

import re
from collections.abc import Callable, Iterator, Sequence

from audit.adjudication.describe import quote_from, title_of
from audit.cards.formats.forum_audit import SIGNATURE
from audit.cards.telling import readable
from audit.commands.gate.held import Release
from audit.commands.watch.alarms import Due, last_added
from audit.commands.watch.tick import Heartbeat, News
from audit.delivery.decisions import Reason
from audit.model.audit import Audit
from audit.model.conditions import Condition, Judged
from audit.render.document import FORMAT, Json, condition_json
from audit.text.phrases import clip, count, listing, moment, span

Addressed = Callable[[str], str]
"""`Workspace.addressed`. It is for our own sentences alone: a card's words may stand here without quotes."""

_MOST_LISTED = 5
_LONGEST_HELD = 1500
# A runtime drops a message that opens with its silence token, so a card must not be able to supply one.
_TOKEN = re.compile(r"^\W*(?:\[(?:silent|静默|沉默)\]|no_reply|heartbeat_ok)\W*", re.IGNORECASE)


def news_text(news: News, addressed: Addressed, *, with_heartbeat: bool = True) -> str:
    """Empty if there is nothing to say. The signature lets the watch know its own words when it reads them back."""
    if news.audit and news.already_open is not None:
        return addressed(" ".join([_first_run(news.audit, news.already_open, news.failure), *news.troubles, SIGNATURE]))
    paragraphs = [*_cards(news, addressed), *map(addressed, _health(news))]
    if with_heartbeat and (heartbeat := heartbeat_text(news, addressed)):
        paragraphs.append(heartbeat)
    return "\n\n".join(paragraphs) + f"\n{SIGNATURE}" if paragraphs else ""


def heartbeat_text(news: News, addressed: Addressed) -> str:
    return "\n".join(_heartbeat(news.audit, news.heartbeat, addressed)) if news.audit and news.heartbeat else ""


def news_json(news: News, text: str, addressed: Addressed) -> Json:
    alarms = [
        condition_json(alarm.condition, news.audit.window)
        | {"reminder": reason is Reason.REMINDER, "told_because": reason.key, "in_doubt": alarm.in_doubt}
        for alarm, reason, _ in news.alarms
        if news.audit
    ]
    return {
        "format": FORMAT,
        "silent": not text,
        "text": text,
        "alarms": alarms,
        "failure": " ".join(filter(None, [news.failure, *news.troubles])) or None,
        "released": [card._asdict() for release in news.releases for card in release.cards],
        "recovered": news.recovered,
        "heartbeat": heartbeat_text(news, addressed) or None,
    }


def _first_run(audit: Audit, already_open: int, problem: str | None) -> str:
    line = f"Now watching {count(audit.coverage.rooms, 'room')}."
    if already_open:
        line += f" {count(already_open, 'condition')} may already need you: see `forum-audit report`."
    return f"{line} But: {clip(problem, 600)}" if problem else line


def _cards(news: News, addressed: Addressed) -> Iterator[str]:
    if news.audit:
        yield from (_alarm(due, news.audit, news.now, addressed) for due in news.alarms)
    yield from (f"{held_header(it, news.now)}\n{held_text(it, _LONGEST_HELD)}" for it in news.releases)


def _health(news: News) -> Iterator[str]:
    if news.failure:
        cause = clip(news.failure, 600)
        yield f"The watch has been failing for {span(news.failing_for)}, so alarms may be missed. {cause}"
    yield from (clip(trouble, 600) for trouble in news.troubles)
    if news.recovered:
        yield f"The watch is working again, after {span(news.failing_for)}, and has read what it missed."
    if news.outpaced:
        runs, alarms = map(span, news.outpaced)
        yield f"The watch runs every {runs}, but new alarms arrive about every {alarms}. Schedule it more often."


def _alarm(due: Due, audit: Audit, now: int, addressed: Addressed) -> str:
    """It quotes the card that made it due, which may be newer than the one that leads its condition."""
    (condition, episode, firings, seen, _), reason, since = due
    added = last_added(firings) if reason is Reason.ANOTHER else None
    card = added.card if added else seen.card
    title = condition.title if card is condition.lead.card else title_of(card, "act")
    quote = condition.quote if card is condition.lead.card else quote_from(card, "act")
    if added:
        quote, state = added.adds, f"Another fault, beside one that is open for {span(now - since)}"
    elif due.alarm.in_doubt:
        state = "In doubt: framed critical, and the judge cannot clear it"
    elif episode and episode.ending == "stopped":
        state = f"Stopped after {span(episode.last_at - since)}, recovery unconfirmed"
    elif reason in (Reason.WORSE, Reason.GRAVER):
        state = f"Getting worse, and open for {span(now - since)}"
    else:
        state = f"Open for {span(now - since)}{' with no answer' * (reason is Reason.REMINDER)}"
    quote = readable(quote, card.body)
    cards = sum(judged.card.at >= since and judged.grade != "resolved" for judged in condition.cards)
    room = clip(audit.rooms[condition.cards[-1].card.room].title, 40)
    moved = f", {condition.movement.start} → {condition.movement.end}" if condition.movement else ""
    lines = (
        _TOKEN.sub("", title),
        "" if quote.rstrip(".") in title else f"“{clip(quote, 200)}”",
        "" if reason is Reason.REMINDER else other_faults(firings, f"{title} {quote}", 200),
        f"{state}. {count(cards, 'card')} in {room} since {moment(since, audit.window)}{moved}.",
        (card.room in audit.rooms and audit.link(card)) or addressed(f"`forum-audit ask {condition.id}`"),
    )
    return "\n".join(filter(None, lines))


def other_faults(firings: Sequence[Judged], shown: str, length: int) -> str:
    """What else an episode has told of, newest first. The card that leads it may say none of that."""
    added = (readable(it.adds, it.card.body) for it in reversed(firings) if it.adds)
    others = [it for it in added if it not in shown]
    return f"Also: {clip(' '.join(others), length)}" if others else ""


def held_header(release: Release, now: int) -> str:
    lead, cards = release.lead, release.cards
    which = f", the gravest of {len(cards):,} cards" if len(cards) > 1 else ""
    waited = f" for {span(now - cards[0].at)}" if cards[0].at <= now else ""
    return f"Held by the gate{waited}, from {clip(lead.source, 60)}{which}:"


def held_text(release: Release, length: int) -> str:
    """It reaches the owner in no other way, so a cut spares the line that weighed most, and what the others add."""
    also = f"\nAlso: {clip(' '.join(release.also), length // 3)}" if release.also else ""
    if (last := release.cards[-1]) is not release.lead:  # it may have recovered
        also += f"\nSince then: {clip(last.text, length // 4)}"
    text, room = release.lead.text, length - len(also)
    if len(text) <= room:
        return text + also
    quote = "" if release.quote in text[:room] else f"\n{clip(readable(release.quote, text), room * 2 // 3)}"
    return f"{text[: room - len(quote)]}…{quote}{also}"


def _heartbeat(audit: Audit, heartbeat: Heartbeat, addressed: Addressed) -> Iterator[str]:
    yield f"Heartbeat: read {what_was_read(audit, heartbeat)}"
    if audit.coverage.gaps:
        yield addressed(gap_warning(" ".join(gap.reason for gap in audit.coverage.gaps)))
    yield from _listed("Over before it could be told", heartbeat.missed, addressed)
    yield from _listed("Unsure", heartbeat.unsure, addressed)
    yield from map(addressed, heartbeat.gate)


def what_was_read(audit: Audit, heartbeat: Heartbeat) -> str:
    went = f" {count(heartbeat.came_and_went, 'real alarm')} came and went." if heartbeat.came_and_went else ""
    return f"{count(audit.coverage.rooms, 'room')} up to {moment(audit.as_of, audit.window)}.{went}"


def gap_warning(cause: str) -> str:
    return f"Not everything could be read, so alarms may be missed. {clip(cause, 600)}"


def _listed(label: str, conditions: list[Condition], addressed: Addressed) -> Iterator[str]:
    for condition in conditions[:_MOST_LISTED]:
        yield f"{label}: {condition.title} {condition.link or f'(id {condition.id})'}"
    if rest := conditions[_MOST_LISTED:]:
        yield addressed(f"{label}, for `forum-audit ask ID`: {listing([it.id for it in rest], 20)}.")
