"""Which condition an id or a link means, from the archive alone."""

from dataclasses import replace
from functools import cached_property

from audit.adjudication.lines import read_lines
from audit.archive import Archive
from audit.cards.telling import readable
from audit.conditions.lookup import find_condition, linked_message
from audit.errors import AuditError, UsageError
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.judge.choice import judges_named
from audit.model.audit import Gap
from audit.model.cards import EMBEDDED, Card, Reading
from audit.model.conditions import Condition
from audit.model.time import DAY, END_OF_TIME, Window
from audit.pipeline import Auditor
from audit.text.links import Link, parse_link


class Finder:
    """Cards that no command has read yet are read only when it takes that: the owner cannot have ruled on them."""

    def __init__(self, workspace: Workspace, archive: Archive) -> None:
        self._archive = archive
        query = Query(offline=True)
        self._auditor = Auditor(workspace, archive, query, None, judges_named(workspace, EMBEDDED))
        self._all_time = Window(0, END_OF_TIME, workspace.zone())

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

    def as_reported(self, card: Card) -> Condition:
        """A card's condition, as a report that ends with that card shows it."""
        workspace = self._auditor.workspace
        query = Query(chats=(str(card.chat_id),), offline=True)
        auditor = Auditor(workspace, self._archive, query, None, self._auditor.judges)
        window = replace(self._all_time, since=card.at - workspace.thresholds.window_days * DAY, until=card.at + 1)
        return auditor.condition_of(card, window)[0]

    def reading_of(self, lines: str) -> Reading | None:
        return read_lines(self._archive, self._auditor.judges.embedded, lines)

    @cached_property
    def _gaps_of_all_time(self) -> list[Gap]:
        return self._auditor.prepare(self._all_time)

    def _linked(self, link: Link) -> tuple[str, list[Card]]:
        archive = self._archive
        message = linked_message(archive, link)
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
            choices = "".join(f"\n  {id}  {readable(card.quote, card.body)}" for id, card in conditions.items())
            raise UsageError(f"That message holds cards of {len(conditions)} conditions. Name one by its id:{choices}")
        return next(iter(conditions)), cards


def _require_model(gaps: list[Gap]) -> None:
    if gaps:
        raise AuditError(gaps[0].reason)
