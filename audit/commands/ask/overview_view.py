"""What needs the owner now, and what came overnight."""

from collections.abc import Iterable

from audit.adjudication.describe import title_of
from audit.commands.ask.overview import Overview, Recent
from audit.measures.coverage import unknown_senders
from audit.model.conditions import Condition
from audit.render.causes import doubt_blocks, short_entries
from audit.render.document import Json, condition_json, frame_json, iso
from audit.render.entries import ending_phrase, room_name, when_phrase
from audit.render.headline import needs_sentence
from audit.render.page import Entry, Page, Section, gap_lines
from audit.text.phrases import count, moment

_MOST_DOUBTS, _MOST_OTHERS = 3, 4


def overview_page(found: Overview) -> Page:
    audit = found.audit
    sections = [
        Section("Needs you now", needs_entries(audit.needs, found)),
        Section("In doubt", doubt_blocks(audit, _MOST_DOUBTS)),
        Section(
            "Also came: over, or able to wait", [_recent_entry(it, found) for it in found.notable], most=_MOST_OTHERS
        ),
        Section("", [*gap_lines(found.gaps), *unknown_senders(audit.rooms.values())]),
    ]
    sample = " in the sample fleet" * (audit.identity.source == "sample")
    return Page(
        f"As of {moment(audit.as_of, audit.window)} ({audit.window.zone.key}){sample}", _answer(found), sections
    )


def overview_json(found: Overview) -> Json:
    window = found.audit.window
    deserved = sum(bool(judged.deserved) for judged in found.cards)
    document = frame_json(found.audit)
    document["coverage"]["gaps"] = [gap._asdict() for gap in found.gaps]
    return document | {
        "headline": " ".join(_answer(found)),
        "open": open_json(found),
        "recent": {
            "since": iso(found.since, window),
            "cards": len(found.cards),
            "deserved": None if found.backlog or found.unreached else deserved,
            "conditions": [condition_json(it.condition, window, brief=True) for it in found.notable],
        },
    }


def needs_entries(conditions: Iterable[Condition], found: Overview) -> list[Entry]:
    return short_entries(conditions, found.audit, lambda it: "new" * found.is_new(it))


def open_json(found: Overview) -> Json:
    def listed(conditions: Iterable[Condition]) -> list[Json]:
        return [condition_json(it, found.audit.window, brief=True) | {"new": found.is_new(it)} for it in conditions]

    return {
        "needs_owner": listed(found.audit.needs),
        "in_doubt": listed(found.audit.doubts),
        "ungraded": found.backlog.cards if found.backlog else 0,
        "gaps": [gap._asdict() for gap in found.gaps],
    }


def _answer(found: Overview) -> list[str]:
    cards, since = found.cards, moment(found.since, found.audit.window)
    deserved, ungraded = sum(bool(it.deserved) for it in cards), sum(it.grade is None for it in cards)
    if not cards:
        came = f"What came since {since} is unknown." if found.unreached else f"No card has come since {since}."
    elif ungraded:
        came = f"Of {count(len(cards), 'card')} since {since}, {ungraded:,} went ungraded."
    elif found.backlog:  # what deserved to interrupt depends on what came before
        came = f"{count(len(cards), 'card')} came since {since}, and each was graded."
    else:
        came = f"Of {count(len(cards), 'card')} since {since}, {deserved or 'none'} deserved to interrupt."
    return [needs_sentence(found.audit), came, *["Not all was read: see below."] * bool(found.gaps)]


def _recent_entry(recent: Recent, found: Overview) -> Entry:
    """In the words of what came, which an older and graver card of its condition would overstate."""
    condition, worst, audit = recent.condition, recent.worst, found.audit
    episode = next((it for it in condition.episodes if worst in it.firings), None)
    facts = (
        room_name(worst.card.room, audit),
        when_phrase(recent.cards, audit.window),
        "accepted" if "accept" in condition.marks else ending_phrase(episode, audit.window) if episode else None,
        f"id {condition.id}",
    )
    return Entry(
        title=condition.title if worst is condition.lead else title_of(worst.card, worst.grade),
        tag=f"{worst.grade}{f', framed {worst.card.claimed}' * (worst.verdict == 'overstated')}",
        tone="noise" if worst.verdict == "overstated" else "plain",
        facts=" · ".join(filter(None, facts)),
        link=audit.link(worst.card),
    )
