"""The owner's rulings at the gate. They were made on cards in the chats, whose ids and markup are not the gate's.

Only what makes a card speak is taken over, so a wrong match costs an interruption and lowers no alarm.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from audit.adjudication.extent import Extent, Yardstick
from audit.adjudication.novelty import Saying, sayings
from audit.adjudication.rulings import superseded
from audit.archive import Archive
from audit.archive.database import rulings_copy
from audit.archive.gated import Gated
from audit.cards.wording import state_slots
from audit.commands.gate.held import passed_near
from audit.conditions.sides import FAULTS
from audit.delivery.decisions import Arrival
from audit.delivery.ledger import IN_TRANSIT, is_same_text
from audit.errors import AuditError
from audit.home.workspace import Workspace
from audit.model.cards import Card, Wording
from audit.model.conditions import Ruling, Seen

_LOUD_WORDS = (b'"grade": "act"', b'"grade": "watch"', b'"wanted"', b'"fixed"')


def read_rulings(owners: Workspace) -> list[Ruling]:
    """Oldest first, from the copy beside the archive, which no report can lock. Empty if none can make a card speak."""
    lines, rulings = [], []
    with suppress(FileNotFoundError):
        lines = rulings_copy(owners.archive_path).read_bytes().splitlines()
    if any(word in line for line in lines for word in _LOUD_WORDS):
        from audit.commands.rule.exchange import exported_ruling  # slow to load, and most calls need none

        for line in lines:
            with suppress(AuditError, ValueError, LookupError, TypeError):  # `rule` leaves a damaged line in place
                rulings.append(exported_ruling(json.loads(line)))
    return sorted(rulings, key=lambda it: it.at)


def loud_rulings(
    rulings: Sequence[Ruling], ledger: Archive, source: str, wordings: Collection[Wording]
) -> dict[str, list[Ruling]]:
    """By the gate's conditions, each `act`, `watch` and `wanted` on a source's wordings, as if it were said there."""
    loud = [it for it in rulings if it.covers != "card" and (it.grade in FAULTS or it.mark == "wanted")]
    alike: dict[frozenset[Saying], list[Wording]] = defaultdict(list)
    for wording in wordings if loud else ():
        alike[frozenset(sayings(wording.template))].append(wording)
    other_jobs = {it.job for it in ledger.cards.sources().values()} - {it.source.job for it in wordings}
    other_titles = tuple(f"{job.casefold()}: " for job in other_jobs)
    found = defaultdict(list)
    for ruling in loud:
        passed = list(_as_passed(ledger, ruling))
        conditions = {it.condition for it in passed if it.source == source}
        if not conditions and (passed or ruling.title.casefold().startswith(other_titles)):
            continue  # it is about another job, which may use the same words
        twins = {seen: alike.get(frozenset(sayings(seen.template)), []) for seen in ruling.seen}
        conditions |= {it.condition for own in twins.values() for it in own if it.condition}
        for condition in conditions:
            grade = ruling.grade if ruling.grade in FAULTS and not _is_replaced(ruling, rulings) else None
            mark = ruling.mark if ruling.mark == "wanted" else None
            found[condition].append(replace(ruling, grade=grade, mark=mark, seen=tuple(_reworded(twins))))
    return found


def _as_passed(ledger: Archive, ruling: Ruling) -> Iterator[Gated]:
    """The gate's records of the cards that a ruling was made on, if they came through it."""
    for at in {ruling.worst_at, ruling.last_at}:
        yield from (it for it in passed_near(ledger, at) if _has_seen(ruling, it.text))


def _reworded(twins: Mapping[Seen, Sequence[Wording]]) -> Iterator[Seen]:
    """What a ruling saw, also with the markup that it has at the gate."""
    for seen, wordings in twins.items():
        templates = (it.template for it in wordings if state_slots(it.template) == state_slots(seen.template))
        yield from (replace(seen, template=it) for it in dict.fromkeys((seen.template, *templates)))


def _is_replaced(ruling: Ruling, rulings: Sequence[Ruling]) -> bool:
    yardstick = Yardstick(1, reading_of=lambda _: None)  # rulings are compared with each other, not with cards
    rivals = (it for it in rulings if any(seen.digest == ruling.seen[0].digest for seen in it.seen))
    return any(it.ruling is ruling for it in superseded([Extent(it, yardstick) for it in rivals]))


def is_relapse(rulings: Sequence[Ruling], arrival: Arrival, history: Sequence[Arrival]) -> bool:
    """Whether the owner has marked its condition fixed since the fault before it. `history` comes oldest first."""
    latest = arrival.judged.card
    faults = (it.judged.card for it in history if it.level and it.condition == arrival.condition)
    earlier = [card for card in faults if card.message_ids < latest.message_ids]
    if not earlier:
        return False
    fixes = (it for it in rulings if it.mark == "fixed" and earlier[-1].at <= it.at < latest.at)
    return any(_was_shown(card, fix) for fix in fixes for card in earlier)


def _was_shown(card: Card, ruling: Ruling) -> bool:
    """Whether the owner ruled on this card as it arrived in the chat."""
    near = any(abs(card.at - at) <= IN_TRANSIT for at in (ruling.last_at, ruling.worst_at))
    return near and _has_seen(ruling, card.wording.template)


def _has_seen(ruling: Ruling, text: str) -> bool:
    return any(is_same_text(text, it.template) for it in ruling.seen)
