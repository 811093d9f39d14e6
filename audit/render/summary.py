"""The adjudication report as a page: the answer, what needs the owner, the noise, the rooms, the coverage."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from audit.model.audit import Audit, Finding, Room
from audit.model.conditions import Condition
from audit.model.history import Identity
from audit.render.entries import condition_entry, findings_entry
from audit.render.headline import headline, volume_sentence
from audit.render.page import Block, Page, Section, Table
from audit.text.phrases import count, listing, moment, period, share, span

BRIEF_CONDITIONS = 10


def report_page(audit: Audit) -> Page:
    findings = _by_condition(audit.findings)
    rest = {condition.id: condition for condition in audit.conditions}

    def take(wanted: Callable[[Condition], bool]) -> list[Condition]:
        return [rest.pop(id) for id, condition in list(rest.items()) if wanted(condition)]

    needs = [condition_entry(it, audit, findings.pop(it.id, ())) for it in take(lambda it: it.needs_owner)]
    overstated = [
        condition_entry(it, audit, findings.pop(it.id, ())) for it in take(lambda it: it.verdict == "overstated")
    ]
    unsure = [condition_entry(it, audit) for it in take(lambda it: it.verdict in ("unsure", None))]
    other_faults = [condition_entry(it, audit) for it in take(lambda it: it.grade in ("act", "watch"))]
    patterns = [findings_entry(group, audit) for group in findings.values()]
    sections = [
        Section("Needs you now", needs, most=4),
        Section("Overstated", overstated, most=3),
        Section("Patterns to fix", patterns, most=2),
        Section("For you to decide", unsure, most=0),
        Section("Over, accepted, or able to wait", other_faults, most=0),
        Section("Where the unread sits", _unread(audit), most=3),
        Section("Who fills each room", [*_volume(audit, list(rest.values())), *_rooms(audit)], most=3),
        Section("Sources", _sources(audit), most=0),
        coverage_section(audit),
    ]
    return Page(title_for("Alert audit", audit), headline(audit), sections)


def brief_page(audit: Audit) -> Page:
    entries = [condition_entry(condition, audit) for condition in audit.conditions[:BRIEF_CONDITIONS]]
    gaps = [gap.reason for gap in audit.coverage.gaps]
    return Page(title_for("Alert audit", audit), headline(audit), [Section("", entries), Section("Coverage", gaps)])


def title_for(name: str, audit: Audit) -> str:
    return f"{name}{' of the sample fleet' * (audit.identity.source == 'sample')}, {period(audit.window)}"


def coverage_section(audit: Audit) -> Section:
    covered, window = audit.coverage, audit.window
    judges = listing([f"{judge} ({cards:,})" for judge, cards in covered.judges.items()])
    read = (
        f"{identity_sentence(audit.identity)} {count(covered.messages, 'message')} in {count(covered.rooms, 'room')}, "
        f"{moment(window.since, window)} to {moment(audit.as_of, window)} ({window.zone.key}). "
        f"{covered.graded:,} of {count(covered.cards, 'card')} graded, {covered.unsure:,} unsure."
    )
    gaps = (f"Gap: {gap.reason}" for gap in covered.gaps)
    return Section("Coverage", [f"{read} Graded by: {judges}." if judges else read, *covered.notes, *gaps])


def identity_sentence(identity: Identity) -> str:
    if identity.source == "sample":
        return "A bundled sample, not a real account."
    if identity.source == "export":
        return "Read from an export, so the identity is unproven."
    return f"Read as {identity.name or 'user'} (id {identity.user_id}), proven not to be a bot."


def _by_condition(findings: Iterable[Finding]) -> dict[object, list[Finding]]:
    groups: dict[object, list[Finding]] = {}
    for place, finding in enumerate(findings):
        groups.setdefault(finding.condition or place, []).append(finding)
    return groups


def _volume(audit: Audit, routine: list[Condition]) -> Iterator[str]:
    if audit.coverage.graded:
        yield volume_sentence(audit)
    if routine:
        cards = sum(len(condition.cards) for condition in routine)
        yield f"Routine, with the right urgency: {count(len(routine), 'condition')} in {count(cards, 'card')}."


def _sources(audit: Audit) -> list[Block]:
    rows = [
        (it.source.name, f"every {span(it.interval)}" if it.interval else it.kind, it.reports, it.failures)
        for it in audit.drivers
    ]
    return [Table(("Source", "Driver", "Reports", "Failures and recoveries"), rows)] if rows else []


def _unread(audit: Audit) -> list[Block]:
    if not audit.unread or not audit.unread.total:
        return []
    messages = sum(room.messages for room in audit.unread.rooms)
    rows = [
        (room.title, room.unread, room.server_unread, _shares(room, audit.unread.total, messages), _state(room))
        for room in sorted(audit.unread.rooms, key=lambda room: -(room.unread or 0))
        if room.unread
    ]
    return [Table(("Room", "Unread", "Server says", "Share", "State"), rows)]


def _shares(room: Room, unread: int, messages: int) -> str:
    return f"{share(room.unread or 0, unread)} of unread, {share(room.messages, messages)} of messages"


def _state(room: Room) -> str:
    return ", ".join(word for word, holds in (("never opened", room.never_opened), ("muted", room.muted)) if holds)


def _rooms(audit: Audit) -> list[Block]:
    rows: list[list[str | int]] = []
    for room in audit.rooms.values():
        classes: Counter[str] = Counter()
        for volume in room.senders:
            classes.update(volume.by_class)
        senders = listing([f"{volume.sender.name} {volume.messages:,}" for volume in room.senders], 3)
        if room.messages:
            kinds = (classes[kind] for kind in ("card", "progress", "conversation", "human"))
            rows.append([room.title, room.messages, *kinds, senders])
    return [Table(("Room", "All", "Card", "Progress", "Answer", "Human", "From"), rows)] if rows else []
