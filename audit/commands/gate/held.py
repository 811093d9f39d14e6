"""What `watch` and `bot` do for the gate: release its held cards, and pass on dismissals."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from audit.adjudication.novelty import sentences
from audit.archive import Archive
from audit.archive.gated import Gated
from audit.commands.gate.books import CHAT, take_step
from audit.commands.gate.passage import Call, let_through
from audit.delivery.decisions import Dismissal, Tick
from audit.delivery.ledger import IN_TRANSIT, gate_workspace, is_same_text, reading_ledger
from audit.errors import AuditError
from audit.home.workspace import Workspace
from audit.model.cards import SEVERITY, Card
from audit.model.conditions import Condition
from audit.model.time import END_OF_TIME, MINUTE


class Release(NamedTuple):
    """The held cards of one condition, oldest first. They go out as one."""

    cards: Sequence[Gated]
    quote: str = ""
    """The line of its lead that weighed most."""

    @property
    def lead(self) -> Gated:
        return max(reversed(self.cards), key=lambda card: SEVERITY[card.grade])

    @property
    def also(self) -> list[str]:
        """What its other alarms said and the lead does not, which may be another fault."""
        said = {key: text for card in self.cards if card.grade == "act" for key, text in sentences(card.text).items()}
        return [text for key, text in said.items() if key not in sentences(self.lead.text)]


def due_releases(workspace: Workspace) -> list[Release]:
    """Oldest first. They stay due until `mark_released`, so call that once they have been sent."""
    with reading_ledger(workspace) as ledger:
        if not (ledger and _due(ledger, workspace.now())):
            return []
    gate = gate_workspace(workspace)
    with gate.archive() as ledger:
        now = workspace.now()
        for source in {card.source for card in _due(ledger, now)}:
            try:
                take_step(gate, ledger, source, Tick(), now)
            except AuditError as error:  # with broken settings or state, what is due goes out all the same
                let_through(workspace, "", Call(source=""), error)  # naming the job would count as a call from it
        by_condition = defaultdict(list)
        for card in _due(ledger, now):
            by_condition[card.condition].append(card)
        return [_quoted(Release(cards), ledger) for cards in by_condition.values()]


def _due(ledger: Archive, now: int) -> list[Gated]:
    """A card from the future was held by a clock that has since been set back, and nobody knows for how long."""
    return [it for it in ledger.gated.owed(END_OF_TIME) if (it.due_at or 0) <= now or it.at > now + MINUTE]


def _quoted(release: Release, ledger: Archive) -> Release:
    lead, read = release.lead, ledger.cards.in_message(CHAT.id, release.lead.message_id)
    return release._replace(quote=next((it.quote for it in read if len(read) == 1 or it.text == lead.text), ""))


def mark_released(workspace: Workspace, releases: Sequence[Release]) -> None:
    if releases:
        with gate_workspace(workspace).archive() as ledger:
            ledger.gated.release(card.ticket for release in releases for card in release.cards)


def dismiss(workspace: Workspace, condition: Condition) -> None:
    """Lengthen the gap before a condition of the owner's audit speaks again, if it came through the gate."""
    with reading_ledger(workspace) as ledger:
        entry = ledger and gated_as(ledger, condition.cards[-1].card)
    if entry and not entry.dismissed:
        _record_dismissal(workspace, entry, undo=False)


def lift_dismissals(workspace: Workspace, cards: Iterable[Card]) -> None:
    """Whichever of some cards of the owner's audit was the newest when they were dismissed."""
    with reading_ledger(workspace) as ledger:
        entries = {gated_as(ledger, card) for card in cards} if ledger else set()
    for entry in entries:
        if entry and entry.dismissed:
            _record_dismissal(workspace, entry, undo=True)


def _record_dismissal(workspace: Workspace, entry: Gated, *, undo: bool) -> None:
    gate = gate_workspace(workspace)
    with gate.archive() as ledger:
        ledger.gated.mark_dismissed(entry.ticket, not undo)
        take_step(gate, ledger, entry.source, Dismissal(entry.condition, undo), workspace.now())


def pass_on_rulings(workspace: Workspace, conditions: Iterable[Condition]) -> None:
    """With no bot, the owner dismisses a condition by accepting it or grading it down, but not by `--card`."""
    for condition in conditions:
        ruling = condition.ruling
        lowered = ruling and ruling.covers != "card" and condition.lead.judge == ruling.by and condition.grade != "act"
        if lowered or "accept" in condition.marks:
            dismiss(workspace, condition)


def gated_as(ledger: Archive, card: Card) -> Gated | None:
    """The gate's record of a card that reached a chat."""
    same = (it for it in passed_near(ledger, card.at) if is_same_text(it.text, card.body))
    return min(same, key=lambda it: abs(it.at - card.at), default=None)


def passed_near(ledger: Archive, at: int) -> list[Gated]:
    """The cards that the gate let straight through, and that may have reached a chat at this time."""
    return [it for it in ledger.gated.between(at - IN_TRANSIT, at + IN_TRANSIT) if it.shadow or it.due_at == it.at]
