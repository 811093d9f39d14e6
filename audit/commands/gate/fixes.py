"""The owner's `rule --fixed` at the gate. It is said of cards in the chats, whose ids are not the gate's."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress

from audit.archive.database import rulings_copy
from audit.delivery.decisions import Arrival
from audit.delivery.ledger import IN_TRANSIT, is_same_text
from audit.errors import AuditError
from audit.home.workspace import Workspace
from audit.model.cards import Card
from audit.model.conditions import Ruling


def is_relapse(owners: Workspace, arrival: Arrival, history: Sequence[Arrival]) -> bool:
    """Whether the owner has marked its condition fixed since the fault before it. `history` comes oldest first."""
    latest = arrival.judged.card
    faults = (it.judged.card for it in history if it.level and it.condition == arrival.condition)
    earlier = [card for card in faults if card.message_ids < latest.message_ids]
    if not earlier:
        return False
    fixes = (fix for fix in _fixes(owners) if earlier[-1].at <= fix.at < latest.at)
    return any(_was_shown(card, fix) for fix in fixes for card in earlier)


def _was_shown(card: Card, fix: Ruling) -> bool:
    """Whether the owner ruled on this card as it arrived in the chat."""
    near = any(abs(card.at - at) <= IN_TRANSIT for at in (fix.last_at, fix.worst_at))
    return near and any(is_same_text(card.wording.template, it.template) for it in fix.seen)


def _fixes(owners: Workspace) -> Iterator[Ruling]:
    """From the copy beside the archive, which no report can lock."""
    with suppress(FileNotFoundError), rulings_copy(owners.archive_path).open("rb") as copy:
        for line in (it for it in copy if b'"fixed"' in it):
            from audit.commands.rule.exchange import exported_ruling  # slow to load, and most calls need none

            with suppress(AuditError, ValueError, LookupError, TypeError):  # `rule` leaves a damaged line in place
                if (ruling := exported_ruling(json.loads(line))).mark == "fixed":
                    yield ruling
