"""A condition's case, as another reader gets it. Secrets in its cards were masked on reading."""

from collections.abc import Sequence
from hashlib import blake2b
from typing import Any

from audit.adjudication.extent import worst_card
from audit.adjudication.new_ruling import at_issue
from audit.archive import Archive
from audit.archive.answers import answer_key
from audit.model.cards import Card
from audit.model.conditions import Condition, Judged
from audit.model.time import Window
from audit.text.phrases import clip, span
from audit.text.secrets import mask_secrets

Dossier = dict[str, Any]

_MOST_REPLIES = 5
_LONGEST_REPLY = 400


def dossier_of(condition: Condition, archive: Archive, window: Window, factor: float, *, every_card: bool) -> Dossier:
    """For a condition that has cards at issue."""
    everything = [judged.card for judged in condition.cards]
    cards = at_issue(everything)

    def when(at: int) -> str:
        return window.local(at).isoformat()

    gradable = (it for it in reversed(condition.cards) if it.card.wording.status != "resolved")
    others = [it.card for it in gradable if every_card or _may_be_a_fault(it)]
    listed = _distinct([worst_card(cards, factor), cards[-1], *others, cards[0]])
    movement = condition.movement
    replies = archive.talk.replies_to((card.chat_id, id) for card in everything for id in card.message_ids)
    return {
        "source": mask_secrets(condition.source.name),
        "count": len(cards),
        "first": when(cards[0].at),
        "last": when(cards[-1].at),
        "span": span(cards[-1].at - cards[0].at),
        "figures": f"moved from {movement.start} to {movement.end}" if movement else condition.state,
        "cards": [{"card": name_of(card), "grade": None, "at": when(card.at), "text": card.text} for card in listed],
        "recoveries": len(everything) - len(cards),
        "episodes": len(condition.episodes),
        "latest_episode": (condition.episodes[-1].ending or "open") if condition.episodes else None,
        "replies": [
            {"at": when(reply.at), "from": reply.kind, "text": clip(mask_secrets(reply.text), _LONGEST_REPLY)}
            for reply in replies[-_MOST_REPLIES:]
        ],
    }


def name_of(card: Card) -> str:
    """It holds a digest of the text, since a grade must not pass to a card that was edited after it was read."""
    digest = blake2b(card.text.encode(errors="replace"), digest_size=3).hexdigest()
    return f"{card.chat_id}/{card.message_ids[0]}/{digest}"


def _may_be_a_fault(judged: Judged) -> bool:
    """Whatever a harmless grade could lower is listed, so that none is lowered unread."""
    return judged.grade is None or bool(judged.plausible & {"act", "watch"})


def _distinct(cards: Sequence[Card]) -> list[Card]:
    first: dict[bytes, Card] = {}
    for card in cards:
        first.setdefault(answer_key(card), card)
    return list(first.values())
