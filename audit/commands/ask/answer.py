"""Was this urgency right? Finding the one card that is meant, and whatever is worse."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from audit.archive import Archive
from audit.archive.search import Hit
from audit.commands.ask.haste import DEEP_SECONDS, GRADING_SECONDS, read_first
from audit.commands.ask.overview import Overview, present, usual_window
from audit.commands.finder import Finder
from audit.conditions.lookup import find_condition, linked_message
from audit.errors import AuditError
from audit.home.query import Query
from audit.home.scope import room_title
from audit.home.workspace import Workspace
from audit.model.audit import Finding, Gap
from audit.model.cards import LOUDNESS, SEVERITY, Card
from audit.model.conditions import Condition, Episode, Judged
from audit.model.history import Message, MessageClass
from audit.model.time import DAY, Window
from audit.pipeline import Auditor, auditing
from audit.text.links import Link, parse_link
from audit.text.phrases import count, listing

_ID = re.compile(r"[0-9a-fA-F]{8}")
_MOST_MATCHES = 10
_NOT_A_CARD: dict[MessageClass | None, str] = {
    "progress": "a progress bubble or has no text",
    "conversation": "an agent's answer to a person",
    "human": "from a person, or from a sender that is not known to be a machine (name one with "
    "`forum-audit import FILE --bot NAME`, or under `agents` in audit.toml)",
    "service": "a service message; a link to a topic points at one",
}


class NoSuchCard(AuditError):
    """The search worked, and found none."""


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
    """In the answer about this card. Those of `now` are in the search for anything worse."""
    now: Overview

    @property
    def is_open(self) -> bool:
        """The card is an alarm of an episode that needs the owner now."""
        latest = (it.episodes[-1] for it in self.now.audit.needs if it.id == self.condition.id)
        return self.judged.grade == "act" and any(self.judged.place == j.place for it in latest for j in it.firings)

    @property
    def is_in_doubt(self) -> bool:
        """The card is the one for which its condition may need the owner."""
        return self.condition.in_doubt and self.judged is self.condition.lead

    @property
    def gone_quiet(self) -> Finding | None:
        about_it = (it for it in self.now.audit.findings if it.condition == self.condition.id)
        return next((it for it in about_it if it.kind == "gone-quiet"), None)

    @property
    def worse(self) -> list[Condition]:
        needs = self.now.audit.needs
        return needs[: [it.id for it in needs].index(self.condition.id)] if self.is_open else needs

    @property
    def also_open(self) -> list[Condition]:
        return self.now.audit.needs[len(self.worse) + 1 :]

    @property
    def maybe_worse(self) -> list[Condition]:
        others = (it for it in self.now.audit.doubts if it.lead.place != self.judged.place)
        return [] if self.is_open else list(others)


@dataclass(frozen=True, slots=True)
class Matches:
    """Words that fit several conditions: the newest card of each of the latest, and how many of its cards fit."""

    cards: Sequence[tuple[Card, int]]
    total: int
    window: Window
    now: Overview


def ask(workspace: Workspace, query: Query, question: str | None, *, in_haste: bool = True) -> Answer | Matches:
    """`question` is a link, a condition id or words from a card. None asks about the newest card framed critical."""
    link = parse_link(question or "")
    if link:
        query = replace(query, also_chats=(link.chat,), rooms=())
    since = usual_window(workspace, query).since
    with auditing(workspace, query.hurried(DEEP_SECONDS) if in_haste else query, since) as auditor:
        seconds = GRADING_SECONDS if in_haste else math.inf
        if link:
            return about_message(auditor, _fetched_message(auditor, link), seconds)
        return _about_words(auditor, question, seconds)


def about_message(auditor: Auditor, message: Message, seconds: float = GRADING_SECONDS) -> Answer:
    archive = auditor.archive
    auditor.read_messages(_window_around(message.at, auditor.window()))
    if not (cards := archive.cards.in_message(message.chat_id, message.id)):
        what = _NOT_A_CARD.get(archive.messages.class_of(message.chat_id, message.id), "not a card")
        raise AuditError(f"That message is {what}, so it is not graded. To grade it anyway, paste it with --text.")
    now, gaps = _read(auditor, cards, seconds)
    worst = max(
        archive.cards.in_message(message.chat_id, message.id),
        key=lambda card: (SEVERITY[card.reading.grade if card.reading else None], LOUDNESS[card.claimed]),
    )
    return _answer(auditor, worst, now, gaps)


def _about_words(auditor: Auditor, question: str | None, seconds: float) -> Answer | Matches:
    archive, window = auditor.archive, auditor.window()
    auditor.read_messages(auditor.with_history(window))
    # Unless the owner named a start, a card of any age will do.
    searched = window if auditor.query.since else replace(window, since=0)
    condition = find_condition(archive, question) if question else None
    if question and not condition and _ID.fullmatch(question) and not _holding(auditor, searched, question):
        condition = Finder(auditor.workspace, archive).by_id(question)  # an id from elsewhere is known once all is read
    hits = _search(auditor, searched, question, condition)[: _MOST_MATCHES if question else 1]
    now, gaps = _read(auditor, [_card_at(archive, hit) for hit in hits], seconds)

    # Cards that looked distinct may have turned out to be one condition.
    condition = find_condition(archive, condition) if condition else None
    found = [(_card_at(archive, hit), hit.cards) for hit in _search(auditor, searched, question, condition)]
    if now.backlog:
        found = [it for it in found if it[0].wording.condition] or found[:1]
    if len(found) > 1 and question:
        return Matches(found[:_MOST_MATCHES], len(found), window, now)
    answer = _answer(auditor, found[0][0], now, gaps)
    return _moved_to(answer, answer.condition.lead, auditor) if condition else answer


def _read(auditor: Auditor, asked: Sequence[Card], seconds: float) -> tuple[Overview, list[Gap]]:
    """Grade the cards asked about and what surrounds them, and then whatever else may be open."""
    window, recent = present(auditor)
    around, gaps = _window_around(asked[0].at, auditor.window()), list[Gap]()
    if around.since < window.since or around.until > window.until:
        seconds /= 2
        _, gaps = read_first(auditor, around, around.until, asked, seconds)
    backlog, more_gaps = read_first(auditor, window, recent, asked, seconds)
    gaps = list(dict.fromkeys([*gaps, *more_gaps]))
    return Overview(auditor.assess(window, gaps), recent, backlog), gaps


def _search(auditor: Auditor, window: Window, question: str | None, condition: str | None) -> list[Hit]:
    search, scope, where = auditor.archive.search, auditor.scope, _where_searched(auditor.query)
    if question is None:
        hits, missing = search.framed_critical(scope, window), f"No card {where} is framed critical."
    elif condition:
        hits, missing = search.of_condition(condition, scope, window), f"Condition {condition} has no card in scope."
    else:
        hits = _holding(auditor, window, question)
        missing = f"No card {where} holds {question!r}. Try fewer words, its link, or paste it with --text."
        if not hits and any(it.kind == "unknown" for it in auditor.archive.senders.all().values()):
            missing += " Senders that are not known to be machines were not searched; `forum-audit report` names them."
    if not hits:
        raise NoSuchCard(f"{missing} `forum-audit ask` alone says what needs you.")
    return hits


def _where_searched(query: Query) -> str:
    options = {"--chat": query.chats, "--room": query.rooms, "--since": query.since, "--until": query.until}
    given = [option for option, value in options.items() if value]
    return f"within {listing(given)}" if given else "in the archive"


def _holding(auditor: Auditor, window: Window, words: str) -> list[Hit]:
    search, scope = auditor.archive.search, auditor.scope
    return search.holding([words], scope, window) or search.holding(words.split(), scope, window)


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


def _window_around(at: int, usual: Window) -> Window:
    if at - 60 in usual and at in usual:
        return usual
    return replace(usual, since=at - 15 * DAY, until=max(at + 1, min(usual.until, at + 15 * DAY)))


def _answer(auditor: Auditor, card: Card, now: Overview, gaps: Sequence[Gap]) -> Answer:
    window = _window_around(card.at, auditor.window())
    condition, more_gaps = auditor.condition_of(card, window)
    # By its place, since a verdict may point the card's reading at another line.
    judged = next(it for it in condition.cards if it.place == card.place)
    gaps = [*gaps, *more_gaps]
    if lacking := now.lacks(condition) or (now.backlog and sum(it.grade is None for it in condition.cards)):
        gaps.append(Gap(None, f"Its history is incomplete: {count(lacking, 'card')} of this source went ungraded."))
    return _moved_to(
        Answer(judged, condition, None, "", None, window, auditor.as_of(window), gaps, now), judged, auditor
    )


def _moved_to(answer: Answer, judged: Judged, auditor: Auditor) -> Answer:
    """The same answer about one particular card of its condition."""
    card = judged.card
    chat = auditor.scope.chats[card.chat_id]
    return replace(
        answer,
        judged=judged,
        episode=next((it for it in answer.condition.episodes if judged in it.firings), None),
        room=room_title(card.room, chat, auditor.archive.chats.topics()),
        link=card.link_in(chat),
    )
