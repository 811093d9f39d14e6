"""Having an LLM read and group the cards that it has not read yet. Its answer becomes the card's reading."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from audit.archive import Archive
from audit.archive.answers import answer_key, answers_of
from audit.conditions.forks import fork_wordings
from audit.conditions.given import GivenGrouping
from audit.judge.llm.rank import raised
from audit.judge.llm.reading import Group, Question
from audit.judge.llm.session import LlmSession
from audit.model.audit import Gap
from audit.model.cards import Card, Reading, Source
from audit.model.history import RoomKey, Scope
from audit.model.llm import KnownCondition
from audit.model.time import Window
from audit.text.phrases import clip

_MOST_KNOWN = 60
_OPENING = 100


def consult(archive: Archive, session: LlmSession, period: Window, scope: Scope) -> list[Gap]:
    by = session.llm.by
    wordings = answers_of(archive).wordings_unread_by(by, period.since, period.until)
    alike = defaultdict(list)
    for card in reversed(archive.cards.between(period.since, period.until, wordings)):
        if card.room in scope and _is_worth_asking(card) and not (card.reading and card.reading.judge == by):
            alike[answer_key(card)].append(card)
    return _Consultation(archive, session, period).settle(alike) if alike else []


def _is_worth_asking(card: Card) -> bool:
    """A tool's own recovery notice needs no grade, and no grouping either if it names its subject."""
    return card.wording.status != "resolved" or card.wording.subject is None


class _Consultation:
    def __init__(self, archive: Archive, session: LlmSession, period: Window) -> None:
        self._archive = archive
        self._session = session
        self._period = period
        self._grouping = GivenGrouping(archive, session.llm.by)
        self._rulings = [ruling for ruling in archive.rulings.all() if ruling.by == session.llm.by]
        self._asked: dict[Question, list[Card]] = {}
        self._rooms: dict[RoomKey, int] = {}
        self._reading_id = cache(self._store_reading)

    def settle(self, alike: dict[bytes, list[Card]]) -> list[Gap]:
        """Each list holds cards that differ only in a time or an id. All come newest first."""
        for key, cards in alike.items():
            if reading := answers_of(self._archive).reading(self._session.identity, key):
                self._give(cards, reading)
            else:
                card = cards[0]
                place = self._room(card.room), self._time(card.at)
                self._asked[Question(card.source, card.body, card.wording.status, *place)] = cards
        self._archive.commit()
        return self._session.read(list(self._asked), self._keep, self._known)

    def _keep(self, group: Group) -> None:
        for question, reading in group.readings.items():
            self._give(self._asked[question], reading)
        newest = self._forked([self._asked[question][0] for question in group.readings])
        if self._session.trusted:
            self._grouping.place((card.wording for card in newest), group.known)
            # Format 1 kept one answer for a whole condition, as a ruling. It stands until its cards are read anew.
            read = {card.wording.template for card in newest}
            self._archive.rulings.remove(it for it in self._rulings if any(seen.template in read for seen in it.seen))
        for card, reading in zip(newest, group.readings.values(), strict=True):
            answers_of(self._archive).add(self._session.identity, card, reading, group.description)
        self._archive.commit()

    def _forked(self, cards: Sequence[Card]) -> list[Card]:
        """Wordings are what is grouped, so a disk at 99% must first leave the wording of the same disk at 40%."""
        store = answers_of(self._archive)
        fork_wordings(self._archive, among=set(map(store.wording_id, cards)))
        wordings = self._archive.cards.wordings()
        return [card._replace(wording=wordings[store.wording_id(card)]) for card in cards]

    def _give(self, cards: Sequence[Card], answer: Reading) -> None:
        readings = ((card, answer if self._session.trusted else raised(card.reading, answer)) for card in cards)
        given = [(card, self._reading_id(it)) for card, it in readings if it and card.wording.status != "resolved"]
        answers_of(self._archive).give(given)

    def _store_reading(self, reading: Reading) -> int:
        key = repr((reading.judge, reading.grade, sorted(reading.plausible), reading.confidence, reading.danger))
        key += f" {reading.line} {reading.trait}"
        return self._archive.readings.find(key) or self._archive.readings.add(key, reading)

    def _known(self, source: Source) -> list[KnownCondition]:
        if not self._session.trusted:
            return []
        latest = answers_of(self._archive).latest(self._session.identity, source.id, _MOST_KNOWN)
        return [
            KnownCondition(id, headline, grade, self._room(room), self._time(at), clip(body, _OPENING))
            for id, headline, grade, room, at, body in latest
        ]

    def _time(self, at: int) -> str:
        return f"{self._period.local(at):%m-%d %H:%M}"

    def _room(self, room: RoomKey) -> int:
        """A number tells rooms apart as well as a title, and discloses nothing."""
        return self._rooms.setdefault(room, len(self._rooms) + 1)
