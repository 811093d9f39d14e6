"""The adjudication report as pages: two screens for the terminal, and the whole of it for a file."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from audit.model.audit import Audit, Finding, Room
from audit.model.cards import FITTING_CLAIM
from audit.model.conditions import Condition
from audit.model.history import Identity
from audit.render.causes import doubt_blocks, short_entries, whole_blocks
from audit.render.entries import WHAT_NEXT, condition_entry, findings_entry, listed_tag, room_name, short_entry, tag_of
from audit.render.headline import headline, volume_sentence
from audit.render.page import Block, Entry, Page, Section, Table, gap_lines
from audit.text.phrases import clip, count, listing, moment, period, share, span

BRIEF_CONDITIONS = 10
_MOST_DOUBTS, _OVERSTATED_TITLE = 3, 68
_NEEDS, _DOUBTS, _OVERSTATED, _PATTERNS = "Needs you now", "In doubt", "Overstated", "Patterns to fix"


class _Sorted(NamedTuple):
    """Each condition in one place, and its findings with it if that place is one of the first three."""

    needs: list[Condition]
    doubts: list[Condition]
    overstated: list[Condition]
    unsure: list[Condition]
    other_faults: list[Condition]
    routine: list[Condition]
    findings: dict[object, list[Finding]]
    patterns: list[list[Finding]]


def report_page(audit: Audit) -> Page:
    found = _sort(audit)

    def entry(condition: Condition) -> Entry:
        return condition_entry(condition, audit, found.findings.get(condition.id, ()))

    sections = [
        Section(_NEEDS, whole_blocks(found.needs, entry)),
        Section(_DOUBTS, whole_blocks(found.doubts, entry)),
        Section(_OVERSTATED, [entry(it) for it in found.overstated]),
        Section(_PATTERNS, [findings_entry(group, audit) for group in found.patterns]),
        Section("For you to decide", [entry(it) for it in found.unsure]),
        Section("Over, accepted, or able to wait", [entry(it) for it in found.other_faults]),
        Section("Where the unread sits", _unread(audit)),
        Section("Who fills each room", [*_volume(audit, found.routine), *_rooms(audit)]),
        Section("Sources", _sources(audit)),
        coverage_section(audit),
    ]
    return Page(title_for("Alert audit", audit), headline(audit), sections)


def screen_page(audit: Audit) -> Page:
    """Only what needs the owner may run past two screens, because none of that is ever folded away."""
    found = _sort(audit)
    patterns = [replace(findings_entry(group[:1], audit), link=None) for group in found.patterns]
    sections = [
        Section(_NEEDS, [*short_entries(found.needs, audit), *[WHAT_NEXT] * bool(found.needs)]),
        Section(_DOUBTS, doubt_blocks(audit, _MOST_DOUBTS)),
        Section(_OVERSTATED, [_overstated(it, audit) for it in found.overstated], most=2),
        Section(_PATTERNS, patterns, most=2),
        coverage_section(audit),
    ]
    return Page(title_for("Alert audit", audit), headline(audit), sections)


def brief_page(audit: Audit) -> Page:
    needs, doubts = (short_entries(listed, audit, listed_tag) for listed in (audit.needs, audit.doubts))
    others = [it for it in audit.conditions if not (it.needs_owner or it.in_doubt)][:BRIEF_CONDITIONS]
    entries = [*needs, *doubts, *(short_entry(it, audit, tag_of(it)) for it in others)]
    sections = [
        Section("", entries[:BRIEF_CONDITIONS]),
        Section("Also needs you now", [replace(it, tag="") for it in needs[BRIEF_CONDITIONS:]]),
        Section("Coverage", [gap.reason for gap in audit.coverage.gaps]),
    ]
    return Page(title_for("Alert audit", audit), headline(audit), sections)


def _sort(audit: Audit) -> _Sorted:
    findings = _by_condition(audit.findings)
    rest = {condition.id: condition for condition in audit.conditions}

    def take(wanted: Callable[[Condition], bool]) -> list[Condition]:
        return [rest.pop(id) for id, condition in list(rest.items()) if wanted(condition)]

    first = take(lambda it: it.needs_owner), take(lambda it: it.in_doubt), take(lambda it: it.verdict == "overstated")
    attached: dict[object, list[Finding]] = {it.id: findings.pop(it.id, []) for some in first for it in some}
    later = take(lambda it: it.verdict in ("unsure", None)), take(lambda it: it.grade in ("act", "watch"))
    return _Sorted(*first, *later, list(rest.values()), attached, list(findings.values()))


def _overstated(condition: Condition, audit: Audit) -> Entry:
    fitting = FITTING_CLAIM[condition.grade or "fyi"]
    entry = short_entry(condition, audit, f"{condition.claimed}, should be {fitting}:")
    return replace(entry, title=clip(entry.title, _OVERSTATED_TITLE))


def title_for(name: str, audit: Audit) -> str:
    return f"{name}{' of the sample fleet' * (audit.identity.source == 'sample')}, {period(audit.window)}"


def coverage_section(audit: Audit) -> Section:
    covered, window = audit.coverage, audit.window
    several = len(covered.judges) > 1
    judges = listing([judge + f" ({cards:,})" * several for judge, cards in covered.judges.items()])
    end = audit.as_of if audit.as_of > window.since else window.until
    read = (
        f"{identity_sentence(audit.identity)} {count(covered.messages, 'message')} in {count(covered.rooms, 'room')}, "
        f"{moment(window.since, window)} to {moment(end, window)} ({window.zone.key}). "
        f"{covered.graded:,} of {count(covered.cards, 'card')} graded"
    )
    gaps = gap_lines(covered.gaps)
    return Section(
        "Coverage", [f"{read}{f' by {judges}' * bool(judges)}, {covered.unsure:,} unsure.", *covered.notes, *gaps]
    )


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
        (
            room_name(room.key, audit),
            room.unread,
            room.server_unread,
            _shares(room, audit.unread.total, messages),
            _state(room),
        )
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
            rows.append([room_name(room.key, audit), room.messages, *kinds, senders])
    return [Table(("Room", "All", "Card", "Progress", "Answer", "Human", "From"), rows)] if rows else []
