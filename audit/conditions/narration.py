"""What an agent said on the way to its silence token. One rule gives such a card both its grade and its condition."""

from collections.abc import Collection, Sequence

from audit.archive import Archive
from audit.cards.formats.silence import holds_token
from audit.cards.runs import LONGEST_PAUSE, runs
from audit.model.cards import Card, CardKey, Wording

_LONGEST_TOKEN = 20
_HARMLESS = frozenset({"fyi", "resolved"})


def signs_off(card: Card) -> bool:
    """A silence token, bare or with a few words that are surely harmless."""
    is_harmless = card.reading is not None and card.reading.plausible == {"fyi"}
    return (len(card.body) <= _LONGEST_TOKEN or is_harmless) and holds_token(card.body)


def narration_in(run: Sequence[Card]) -> list[Card]:
    """An agent that signs off with its silence token has most likely found nothing. A plain fault still stands."""
    *before, last = run
    if not (before and signs_off(last)):
        return []
    own = (card for card in before if card.source == last.source and not card.wording.status)
    return [card for card in own if card.reading and card.reading.plausible & _HARMLESS]


def narrated(archive: Archive, among: Collection[Wording], wordings: Collection[Wording]) -> set[int]:
    """The ids of those among some wordings that were said as narration."""
    sources = _signing_off(wordings)
    return {card.wording.id for card in _narration(archive, {it.id for it in among if it.source.id in sources})}


def excused(archive: Archive, source_ids: Collection[int]) -> dict[int, list[CardKey]]:
    """By wording, the cards of these sources' senders that read as faults but are narration.

    A wording that has none is listed too if it could have: with each new card, a run may gain or lose its last word.
    """
    known = archive.cards.sources()
    senders = {known[id].sender_id for id in source_ids}
    sources = _signing_off(archive.cards.wordings_of((), (id for id in known if known[id].sender_id in senders)))
    if not sources:
        return {}
    doubtful = archive.forks.doubtful_faults(sources)
    found: dict[int, list[CardKey]] = {id: [] for id in doubtful}
    for card in _narration(archive, doubtful - archive.conditions.ruled_faults()):
        if card.reading and card.reading.grade not in _HARMLESS:
            found[card.wording.id].append(card.place)
    return found


def _signing_off(wordings: Collection[Wording]) -> set[int]:
    return {it.source.id for it in wordings if holds_token(it.template)}


def _narration(archive: Archive, wording_ids: Collection[int]) -> list[Card]:
    cards = archive.cards.with_sequels(wording_ids, LONGEST_PAUSE) if wording_ids else []
    return [card for run in runs(cards) for card in narration_in(run) if card.wording.id in wording_ids]
