"""The messages of one run. An agent may narrate, report and sign off in several, seconds apart."""

from collections.abc import Iterable

from audit.model.cards import Card
from audit.model.history import RoomKey

LONGEST_PAUSE = 60


def runs(cards: Iterable[Card]) -> list[list[Card]]:
    """Cards of one sender and room that follow each other within a minute. They come and go oldest first."""
    found: list[list[Card]] = []
    latest: dict[tuple[int, RoomKey], list[Card]] = {}
    for card in cards:
        stream = card.source.sender_id, card.room
        if stream not in latest or card.at - latest[stream][-1].at > LONGEST_PAUSE:
            latest[stream] = []
            found.append(latest[stream])
        latest[stream].append(card)
    return found
