"""Was this urgency right? Finding the one card that is meant, and adjudicating no more than its condition."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from audit.archive import Archive
from audit.archive.search import Hit
from audit.conditions.lookup import find_condition, linked_message
from audit.errors import AuditError
from audit.home.query import Query
from audit.home.scope import room_title
from audit.home.workspace import Workspace
from audit.model.audit import Gap
from audit.model.cards import LOUDNESS, SEVERITY, Card
from audit.model.conditions import Condition, Episode, Judged
from audit.model.history import Message, MessageClass
from audit.model.time import DAY, Window
from audit.pipeline import Auditor, auditing
from audit.text.links import Link, parse_link

_MOST_MATCHES = 10
_NOT_A_CARD: dict[MessageClass | None, str] = {
    "progress": "a progress bubble or has no text",
    "conversation": "an agent's answer to a person",
    "human": "from a person, or from a sender that is not known to be a machine (see `agents` in audit.toml)",
    "service": "a service message; a link to a topic points at one",
}


@dataclass(frozen=True, slots=True)
class Answer:
    judged: Judged
    condition: Condition
    episode: Episode | None
    room: str
    link: str | None
    window: Window
    as_of: int
    gaps: Sequence[Gap]


@dataclass(frozen=True, slots=True)
class Matches:
    """Words that fit several conditions: the newest card of each of the latest, and how many of its cards fit."""

    cards: Sequence[tuple[Card, int]]
    total: int
    window: Window


def ask(workspace: Workspace, query: Query, question: str | None) -> Answer | Matches:
    """`question` is a link, a condition id or words from a card. None asks about the newest card framed critical."""
    link = parse_link(question or "")
    with auditing(workspace, replace(query, chats=(link.chat,), rooms=()) if link else query) as auditor:
        archive = auditor.archive
        if link:
            return _about_message(auditor, _fetched_message(auditor, link))
        window = auditor.window()
        gaps = auditor.prepare(window)
        # Unless the owner named a start, a card of any age will do.
        searched = window if query.since else replace(window, since=0)
        condition = find_condition(archive, question) if question else None
        hits = _search(archive, auditor, searched, question, condition)
        if len(hits) > 1 and question:
            return Matches([(_card_at(archive, hit), hit.cards) for hit in hits[:_MOST_MATCHES]], len(hits), window)
        card = _card_at(archive, hits[0])
        answer = _answer(auditor, card, _window_around(card.at, window), gaps)
        return _moved_to(answer, answer.condition.lead, auditor) if condition else answer


def _search(
    archive: Archive, auditor: Auditor, window: Window, question: str | None, condition: str | None
) -> list[Hit]:
    search, scope = archive.search, auditor.scope
    if question is None:
        hits, missing = search.framed_critical(scope, window), "No card in the archive is framed critical."
    elif condition:
        hits, missing = search.of_condition(condition, scope, window), f"Condition {condition} has no card in scope."
    else:
        hits = search.holding([question], scope, window) or search.holding(question.split(), scope, window)
        missing = f"No card in the archive holds {question!r}. Try fewer words, its link, or paste it with --text."
    if not hits:
        raise AuditError(missing)
    return hits


def _card_at(archive: Archive, hit: Hit) -> Card:
    return archive.cards.in_message(hit.chat_id, hit.message_id)[hit.part]


def _fetched_message(auditor: Auditor, link: Link) -> Message:
    archive = auditor.archive
    if not linked_message(archive, link) and auditor.source:
        auditor.source.fetch_around(auditor.workspace, archive, link)
    if message := linked_message(archive, link):
        return message
    fix = "Check the link; the message may have been deleted." if auditor.source else "Log in and drop --offline."
    raise AuditError(f"Message {link.message_id} of that chat was not found. {fix} You can paste its text with --text.")


def _about_message(auditor: Auditor, message: Message) -> Answer:
    window = _window_around(message.at, auditor.window())
    gaps = auditor.prepare(window)
    cards = auditor.archive.cards.in_message(message.chat_id, message.id)
    if not cards:
        kind = auditor.archive.messages.class_of(message.chat_id, message.id)
        what = _NOT_A_CARD.get(kind, "not a card")
        raise AuditError(f"That message is {what}, so it is not graded. To grade it anyway, paste it with --text.")
    worst = max(
        cards, key=lambda card: (SEVERITY[card.reading.grade if card.reading else None], LOUDNESS[card.claimed])
    )
    return _answer(auditor, worst, window, gaps)


def _window_around(at: int, usual: Window) -> Window:
    if at - 60 in usual and at in usual:
        return usual
    return replace(usual, since=at - 15 * DAY, until=max(at + 1, min(usual.until, at + 15 * DAY)))


def _answer(auditor: Auditor, card: Card, window: Window, gaps: Sequence[Gap]) -> Answer:
    condition, more_gaps = auditor.condition_of(card, window)
    judged = next(it for it in condition.cards if it.card == card)
    answer = Answer(judged, condition, None, "", None, window, auditor.as_of(window), [*gaps, *more_gaps])
    return _moved_to(answer, judged, auditor)


def _moved_to(answer: Answer, judged: Judged, auditor: Auditor) -> Answer:
    """The same answer about one particular card of its condition."""
    card = judged.card
    chat = auditor.scope.chats[card.chat_id]
    return replace(
        answer,
        judged=judged,
        episode=next((it for it in answer.condition.episodes if judged in it.firings), None),
        room=room_title(card.room, chat, auditor.archive.chats.topics()),
        link=chat.link(card.topic_id, card.message_ids[0]),
    )
