"""Which condition an id or a link means, from the archive alone."""

from dataclasses import replace
from functools import cached_property

from audit.archive import Archive
from audit.archive.conditions import ConditionStore
from audit.conditions.ids import find_condition
from audit.errors import AuditError, UsageError
from audit.links import Link, parse_link
from audit.model.audit import Gap
from audit.model.cards import Card
from audit.model.conditions import EMBEDDED
from audit.model.time import DAY, Window
from audit.pipeline import Auditor
from audit.query import Query
from audit.scope import chats_called
from audit.workspace import Workspace

_END_OF_TIME = 2**40


class Finder:
    """Cards that no command has read yet are read only when it takes that: the owner cannot have ruled on them."""

    def __init__(self, workspace: Workspace, archive: Archive) -> None:
        self._archive = archive
        self._auditor = Auditor(workspace, archive, Query(offline=True, judge=EMBEDDED))
        self._all_time = Window(0, _END_OF_TIME, workspace.zone())

    def cards_of(self, condition: str) -> list[Card]:
        """Of any age, oldest first."""
        return self._archive.cards.between(0, _END_OF_TIME, ConditionStore(self._archive.db).wording_ids(condition))

    def find(self, name: str) -> tuple[str, list[Card]]:
        """The condition, and the cards of it that a link points at."""
        if link := parse_link(name):
            return self._linked(link)
        if condition := self.by_id(name):
            return condition, []
        raise UsageError(
            f"No condition has the id {name!r}. Copy one from `forum-audit report`, or give the link to a card."
        )

    def by_id(self, name: str) -> str | None:
        if not find_condition(self._archive, name):
            _require_model(self._gaps_of_all_time)
        return find_condition(self._archive, name)

    @cached_property
    def _gaps_of_all_time(self) -> list[Gap]:
        return self._auditor.prepare(self._all_time)

    def _linked(self, link: Link) -> tuple[str, list[Card]]:
        if link.message_id is None:
            raise UsageError("That link names a chat, not a message. Use Copy Message Link on the card.")
        archive = self._archive
        chats = chats_called(archive.chats.all().values(), link.chat)
        message = archive.messages.get(chats[0].id, link.message_id) if chats else None
        if message is None:
            raise AuditError("That message is not in the archive. `forum-audit ask LINK` fetches it; then rule again.")
        cards = archive.cards.in_message(message.chat_id, message.id)
        if not (cards and all(card.wording.condition for card in cards)):
            _require_model(self._auditor.prepare(replace(self._all_time, since=message.at, until=message.at + DAY)))
            cards = archive.cards.in_message(message.chat_id, message.id)
        conditions = {card.wording.condition: card for card in cards if card.wording.condition}
        if not conditions:
            raise AuditError("That message is not a card, so it has no condition. `forum-audit ask LINK` says why.")
        if len(conditions) > 1:
            choices = "".join(f"\n  {id}  {card.quote}" for id, card in conditions.items())
            raise UsageError(f"That message holds cards of {len(conditions)} conditions. Name one by its id:{choices}")
        return next(iter(conditions)), cards


def _require_model(gaps: list[Gap]) -> None:
    if gaps:
        raise AuditError(gaps[0].reason)
