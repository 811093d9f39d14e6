"""Giving every stored card a reading. Two cards share one only where the model's input for both is identical."""

from audit.archive import Archive
from audit.archive.readings import Readable
from audit.judge import version
from audit.judge.texts import Reader
from audit.model.cards import EMBEDDED, RECOVERY, Status
from audit.progress import Progress

_CARDS_AT_ONCE = 256


def grade_cards(archive: Archive, judge: Reader, since: int, until: int, progress: Progress) -> None:
    """Read the ungraded cards of a period, committing batch by batch. Raises ModelUnavailable if there is no model."""
    if archive.state.get("judge") != version():
        archive.readings.discard(EMBEDDED)
        archive.state.put("judge", version())
    unread = archive.readings.unread(since, until)
    # Recovery notices go first: they need no model, so they are graded even where there is none.
    if recoveries := [card.id for card in unread if card.status == "resolved"]:
        recovery = archive.readings.find("resolved") or archive.readings.add("resolved", RECOVERY)
        archive.readings.give((id, recovery) for id in recoveries)
    unread = [card for card in unread if card.status != "resolved"]
    for start in range(0, len(unread), _CARDS_AT_ONCE):
        _read(archive, judge, batch := unread[start : start + _CARDS_AT_ONCE])
        archive.commit()
        progress.step("Grading cards", start + len(batch), len(unread))


def reading_key(body: str, status: Status | None) -> str:
    """All that the embedded judge's reading of a card depends on. It sees no clock times, ids or capitals."""
    from audit.judge.tokens import plain  # loads numpy

    return "\n".join([f"{EMBEDDED} {status}", *map(plain, body.splitlines())])


def _read(archive: Archive, judge: Reader, cards: list[Readable]) -> None:
    keys = [reading_key(card.body, card.status) for card in cards]
    distinct = dict(zip(keys, cards, strict=True))
    ids = {key: id for key in distinct if (id := archive.readings.find(key))}
    if new := {key: card for key, card in distinct.items() if key not in ids}:
        for (key, card), reading in zip(new.items(), judge.read([card.body for card in new.values()]), strict=True):
            ids[key] = archive.readings.add(key, reading.given(card.status))
    archive.readings.give((card.id, ids[key]) for card, key in zip(cards, keys, strict=True))
