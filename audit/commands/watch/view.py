"""What the watch says: plain text that a scheduler can deliver as one message."""

import re
from collections.abc import Iterator

from audit.cards.formats.forum_audit import SIGNATURE
from audit.commands.watch.alarms import Due
from audit.commands.watch.tick import Heartbeat, News
from audit.model.audit import Audit
from audit.render.document import FORMAT, Json, condition_json
from audit.text.phrases import clip, count, moment, span

_MOST_UNSURE = 5
# A runtime drops a message that opens with its silence token, so a card must not be able to supply one.
_TOKEN = re.compile(r"^\W*(?:\[(?:silent|静默|沉默)\]|no_reply|heartbeat_ok)\W*", re.IGNORECASE)


def news_text(news: News, *, with_heartbeat: bool = True) -> str:
    """Empty if there is nothing to say. The signature lets the watch know its own words when it reads them back."""
    if news.audit and news.already_open is not None:
        return f"{_first_run(news.audit, news.already_open, news.failure)} {SIGNATURE}"
    paragraphs = list(_paragraphs(news))
    if with_heartbeat and (heartbeat := heartbeat_text(news)):
        paragraphs.append(heartbeat)
    return "\n\n".join(paragraphs) + f"\n{SIGNATURE}" if paragraphs else ""


def heartbeat_text(news: News) -> str:
    return "\n".join(_heartbeat(news.audit, news.heartbeat)) if news.audit and news.heartbeat else ""


def news_json(news: News, text: str) -> Json:
    audit = news.audit
    alarms = [condition_json(it.condition, audit.window) | {"reminder": it.is_reminder} for it in news.alarms if audit]
    return {
        "format": FORMAT,
        "silent": not text,
        "text": text,
        "alarms": alarms,
        "failure": news.failure,
        "recovered": news.recovered,
        "heartbeat": heartbeat_text(news) or None,
    }


def _first_run(audit: Audit, already_open: int, problem: str | None) -> str:
    line = f"Now watching {count(audit.coverage.rooms, 'room')}."
    if already_open:
        line += f" {count(already_open, 'condition')} may already need you: see `forum-audit report`."
    return f"{line} But: {clip(problem, 300)}" if problem else line


def _paragraphs(news: News) -> Iterator[str]:
    if news.audit:
        yield from (_alarm(due, news.audit, news.now) for due in news.alarms)
    if news.failure:
        cause = clip(news.failure, 600)
        yield f"The watch has been failing for {span(news.failing_for)}, so alarms may be missed. {cause}"
    if news.recovered:
        yield f"The watch is working again, after {span(news.failing_for)}, and has read what it missed."
    if news.outpaced:
        runs, alarms = map(span, news.outpaced)
        yield f"The watch runs every {runs}, but new alarms arrive about every {alarms}. Schedule it more often."


def _alarm(due: Due, audit: Audit, now: int) -> str:
    condition = due.condition
    episode = condition.episodes[-1]
    cards = sum(judged.card.at >= due.since and judged.grade != "resolved" for judged in condition.cards)
    room = clip(audit.rooms[condition.cards[-1].card.room].title, 40)
    if episode.ending:
        state = f"Stopped after {span(episode.last_at - due.since)}, recovery unconfirmed"
    else:
        state = f"Open for {span(now - due.since)}{' with no answer' * due.is_reminder}"
    moved = f", {condition.movement.start} → {condition.movement.end}" if condition.movement else ""
    lines = (
        _TOKEN.sub("", condition.title),
        "" if condition.quote.rstrip(".") in condition.title else f"“{clip(condition.quote, 200)}”",
        f"{state}: {count(cards, 'card')} in {room} since {moment(due.since, audit.window)}{moved}.",
        condition.link or f"forum-audit ask {condition.id}",
    )
    return "\n".join(filter(None, lines))


def _heartbeat(audit: Audit, heartbeat: Heartbeat) -> Iterator[str]:
    over = f" {count(heartbeat.came_and_went, 'real alarm')} came and went." if heartbeat.came_and_went else ""
    yield f"Heartbeat: read {count(audit.coverage.rooms, 'room')} up to {moment(audit.as_of, audit.window)}.{over}"
    for condition in heartbeat.unsure[:_MOST_UNSURE]:
        yield f"Unsure: {condition.title} {condition.link or f'(id {condition.id})'}"
    if len(heartbeat.unsure) > _MOST_UNSURE:
        yield f"`forum-audit docket` lists {len(heartbeat.unsure) - _MOST_UNSURE} more."
