"""The owner's merges and splits. They hold for the cards that are there and for those that come later."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from audit.archive import Archive
from audit.archive.conditions import ConditionStore, Split
from audit.conditions import reasons
from audit.conditions.forks import fork_wordings
from audit.conditions.ids import unused_id
from audit.conditions.lookup import cards_of, find_condition, linked_cards
from audit.errors import UsageError
from audit.model.cards import Card, Wording
from audit.model.history import RoomKey
from audit.text.links import Link, parse_link
from audit.text.phrases import clip, count


class Regrouped(NamedTuple):
    """A condition after a correction, with all of its cards in the archive."""

    id: str
    cards: int
    quote: str
    """From its latest card."""


def merge(archive: Archive, names: Sequence[str]) -> tuple[Regrouped, list[str]]:
    """Make several conditions one, under the first one's id. Returns it and the ids that are now its aliases."""
    store = archive.conditions
    heir, *others = dict.fromkeys(_named(archive, name) for name in names)
    if others:
        _keep(archive, heir)
    for other in others:
        store.move(store.wording_ids(other), heir, reasons.MERGED)
        store.retire(other, heir)
    return _regrouped(archive, heir), others


def split(archive: Archive, name: str, words_or_link: str) -> tuple[Regrouped, Regrouped]:
    """Move the cards that hold some words, or are worded like a linked one, out. Returns what stays and what left."""
    parent = _named(archive, name)
    cards = cards_of(archive, parent)
    link = parse_link(words_or_link)
    words = None if link else " ".join(words_or_link.split())
    leaving = _linked(archive, parent, link) if link else _saying(cards, parent, words or "")
    if all(card.wording in leaving for card in cards):
        which = "is worded like that one, apart from figures, times and ids" if link else f"says {words!r}"
        raise UsageError(f"Every card of {parent} {which}, so none would stay. Give words that only some of them hold.")
    return split_wordings(archive, parent, leaving, words or "")


def split_wordings(
    archive: Archive, parent: str, leaving: Sequence[Wording], words: str = ""
) -> tuple[Regrouped, Regrouped]:
    """Move some of a condition's wordings out, and with them any later one that holds the words."""
    store = archive.conditions
    child = unused_id(store, leaving[0])
    store.move((wording.id for wording in leaving), child, reasons.split_off(words))
    store.add_split(Split(parent, words, child))
    _keep(archive, parent)
    return _regrouped(archive, parent), _regrouped(archive, child)


def split_room(archive: Archive, name: str, room: RoomKey) -> tuple[Regrouped, Regrouped]:
    """Move the cards of one room out. Returns what stays and what left."""
    store = archive.conditions
    parent = _named(archive, name)
    cards = cards_of(archive, parent)
    leaving = [card for card in cards if card.room == room]
    if not leaving:
        raise UsageError(f"No card of {parent} is in that room. `forum-audit ask {parent}` shows where they are.")
    if len(leaving) == len(cards):
        raise UsageError(f"Every card of {parent} is in that room, so none would stay. Split by words or by a link.")
    child = unused_id(store, leaving[0].wording)
    store.add_split(Split(parent, "", child, room))
    archive.forks.look_again(card.wording.id for card in leaving)
    fork_wordings(archive)
    moving = {card.wording.id for card in cards_of(archive, parent) if card.wording.room == room}
    store.move(moving, child, reasons.split_by_room())
    _keep(archive, parent)
    return _regrouped(archive, parent), _regrouped(archive, child)


def assign(store: ConditionStore, wording: Wording, condition: str, why: str) -> str:
    """Put a new wording into a condition, or into the one that the owner split off for such wordings."""
    for parent, words, child, room in store.splits():
        if parent == condition and words and _pattern(words).search(wording.template):
            condition, why = child, reasons.split_off(words)
        elif parent == condition and room and wording.room == room:
            condition, why = child, reasons.split_by_room()
        elif child == condition and room and wording.room != room:
            condition, why = parent, reasons.KEPT
    store.assign(wording.id, condition, why)
    return condition


def _keep(archive: Archive, condition: str) -> None:
    """What stayed is as much the owner's word as what moved. But a report that proves a fault must be free to leave."""
    own = archive.cards.wordings_of([condition], ())
    if all(it.side != "report" for it in own):
        archive.conditions.move((it.id for it in own if not reasons.is_owners(it.why)), condition, reasons.KEPT)


def _named(archive: Archive, name: str) -> str:
    if condition := find_condition(archive, name):
        return condition
    raise UsageError(
        f"{name!r} is not the id of a condition, nor the first four or more characters of exactly one. "
        "`forum-audit report --json` lists the ids."
    )


def _regrouped(archive: Archive, condition: str) -> Regrouped:
    cards = cards_of(archive, condition)
    return Regrouped(condition, len(cards), clip(cards[-1].quote, 100) if cards else "")


def _linked(archive: Archive, condition: str, link: Link) -> list[Wording]:
    cards = linked_cards(archive, link)
    if not cards:
        raise UsageError("The archive has no card at that link. If the message is new, run `forum-audit report` first.")
    if wordings := [card.wording for card in cards if card.wording.condition == condition]:
        return wordings
    raise UsageError(f"That card belongs to {cards[0].wording.condition or 'no condition yet'}, not to {condition}.")


def _saying(cards: Sequence[Card], condition: str, words: str) -> list[Wording]:
    if not words:
        raise UsageError("Give the words that mark the cards to move, or a link to one of them.")
    pattern = _pattern(words)
    hits: dict[Wording, list[bool]] = defaultdict(list)
    for card in cards:
        hits[card.wording].append(pattern.search(card.body) is not None)
    leaving = [wording for wording, found in hits.items() if any(found)]
    if not leaving:
        raise UsageError(f"No card of {condition} says {words!r}. Use whole words from below its banner, or a link.")
    if twins := sum(hits[wording].count(False) for wording in leaving):
        raise UsageError(
            f"{words!r} is a figure, a time or an id here, and cards that differ only in those stay together: "
            f"{count(twins, 'card')} without it would move too. Give other words, or a link."
        )
    return leaving


def _pattern(words: str) -> re.Pattern[str]:
    """Whole words in any case, so that web-1 does not take web-10 along. CJK text has no word boundaries."""
    letter = r"[^\W\u2e80-\ud7ff]"
    before = f"(?<!{letter})" if re.match(letter, words[0]) else ""
    after = f"(?!{letter})" if re.match(letter, words[-1]) else ""
    return re.compile(before + r"\s+".join(map(re.escape, words.split())) + after, re.IGNORECASE)
