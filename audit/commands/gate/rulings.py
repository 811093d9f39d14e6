"""The owner's rulings at the gate. They were made on cards in the chats, whose ids and markup are not the gate's.

Only what makes a card speak is taken over, so a wrong match costs an interruption and lowers no alarm.
"""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from audit.adjudication.novelty import Saying, sayings
from audit.adjudication.rulings import standing
from audit.archive import Archive, open_archive
from audit.archive.database import rulings_copy
from audit.archive.gated import Gated
from audit.cards.wording import state_slots
from audit.commands.gate.held import passed_near
from audit.commands.gate.pins import BUSY_SECONDS, job_of
from audit.conditions.sides import FAULTS
from audit.delivery.decisions import Arrival
from audit.delivery.ledger import IN_TRANSIT, is_same_text
from audit.errors import AuditError
from audit.home.workspace import Workspace
from audit.model.cards import Card, Wording
from audit.model.conditions import Ruling, Seen

_LOUD = re.compile(rb'"(?:grade|mark)"\s*:\s*"(?:act|watch|wanted|fixed)"')


def read_rulings(owners: Workspace) -> list[Ruling]:
    """Oldest first, from the copy beside the archive, which no report can lock. Empty if none can make a card speak."""
    lines, rulings = [], []
    with suppress(FileNotFoundError):
        lines = rulings_copy(owners.archive_path).read_bytes().splitlines()
    if any(map(_LOUD.search, lines)):
        from audit.commands.rule.exchange import exported_ruling  # slow to load, and most calls need none

        for line in lines:
            with suppress(AuditError, ValueError, LookupError, TypeError):  # `rule` leaves a damaged line in place
                rulings.append(exported_ruling(json.loads(line)))
    return sorted(rulings, key=lambda it: it.at)


def loud_rulings(
    owners: Workspace, rulings: Sequence[Ruling], ledger: Archive, source: str, wordings: Collection[Wording]
) -> dict[str, list[Ruling]]:
    """By the gate's conditions, each `act`, `watch` and `wanted` on a source's wordings, as if it were said there."""
    loud = [it for it in rulings if it.covers != "card" and (it.grade in FAULTS or it.mark == "wanted")]
    alike: dict[frozenset[Saying], list[Wording]] = defaultdict(list)
    for wording in wordings if loud else ():
        alike[frozenset(sayings(wording.template))].append(wording)
    other_jobs = {it.job for it in ledger.cards.sources().values()} - {it.source.job for it in wordings}
    other_titles = tuple(f"{job.casefold()}: " for job in other_jobs)
    found = defaultdict(list)
    elsewhere = _on_other_jobs(owners, loud, wordings)
    for ruling in loud:
        passed = list(_as_passed(ledger, ruling))
        conditions = {it.condition for it in passed if it.source == source}
        if not conditions and (passed or ruling.title.casefold().startswith(other_titles) or ruling in elsewhere):
            continue  # it is about another job, which may use the same words
        twins = {seen: alike.get(frozenset(sayings(seen.template)), []) for seen in ruling.seen}
        conditions |= {it.condition for own in twins.values() for it in own if it.condition}
        for condition in conditions:
            grade = ruling.grade if ruling.grade in FAULTS and not _is_replaced(ruling, rulings) else None
            mark = ruling.mark if ruling.mark == "wanted" else None
            found[condition].append(replace(ruling, grade=grade, mark=mark, seen=tuple(_reworded(twins))))
    return found


def _on_other_jobs(owners: Workspace, rulings: Sequence[Ruling], wordings: Collection[Wording]) -> set[Ruling]:
    """Those on a named job that is not these wordings'. Only the archive knows, so none while it cannot be read."""
    own, found = {"", *map(job_of, wordings)}, set()
    if rulings and owners.archive_path.exists():
        with suppress(AuditError), open_archive(owners.archive_path, BUSY_SECONDS) as archive:
            for ruling in rulings:
                jobs = set(map(job_of, archive.cards.wordings_of(archive.rulings.conditions_of(ruling), ())))
                if jobs and jobs.isdisjoint(own):
                    found.add(ruling)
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
    rivals = (it for it in rulings if any(seen.digest == ruling.seen[0].digest for seen in it.seen))
    return ruling not in standing(rivals)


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
