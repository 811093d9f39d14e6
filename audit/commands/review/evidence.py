"""The middle of the review: conditions that came and went, reading, responses, and outside reference points."""

from collections.abc import Iterator, Sequence

from audit.commands.review.verdict import period_name
from audit.measures.references import FLOOD_CARDS, INCIDENTS_PER_SHIFT
from audit.model.conditions import Condition
from audit.model.review import ReadTime, Review
from audit.render.entries import room_name, tag_of
from audit.render.page import Block, Section, Table
from audit.text.phrases import count, listing, share, span

_MOST_ROWS = 30


def evidence_sections(review: Review) -> list[Section]:
    return [
        Section("New, back and gone", list(_turnover(review))),
        Section("How long cards waited to be read", list(_read_times(review))),
        Section("What people acted on, and what is muted", list(_reception(review))),
        Section("Reference points", _references(review)),
    ]


def turnover_sentence(review: Review) -> str:
    turnover, previous = review.turnover, period_name(review.previous)
    if turnover is None:
        return f"Which conditions are new, back or gone is unknown, since that takes the whole of {previous}."
    counts = [count(len(turnover.new), "new condition"), f"{len(turnover.back):,} back"]
    counts += [f"{len(turnover.gone):,} gone"] * review.period.held.whole
    return f"{listing(counts)}."


def _turnover(review: Review) -> Iterator[Block]:
    yield "Every one of them, the routine ones included." if review.turnover else turnover_sentence(review)
    if turnover := review.turnover:
        for name, conditions in (("New", turnover.new), ("Back", turnover.back), ("Gone", turnover.gone)):
            yield from _conditions(name, conditions)


def _conditions(heading: str, conditions: Sequence[Condition]) -> Iterator[Block]:
    if conditions:
        yield Table(
            (heading, "Grade", "Cards"), [(it.title, tag_of(it), len(it.cards)) for it in conditions[:_MOST_ROWS]]
        )
    if len(conditions) > _MOST_ROWS:
        yield f"And {len(conditions) - _MOST_ROWS:,} more, which the JSON lists."


def _read_times(review: Review) -> Iterator[Block]:
    if not review.read_times:
        yield "Unknown: no pull has seen the read state of these cards."
        return
    yield (
        "Telegram does not record when a message was read. Each range runs from the last pull that found a card "
        "unread to the first that found it passed by the watermark, which does not prove that it was read. "
        "More frequent pulls narrow it. “Still unread” is as of the latest pull."
    )
    rows = [
        (
            room_name(it.room.key, review.audit) if it.room else "All rooms",
            it.claimed,
            _bounds(it),
            it.cards,
            it.waiting,
        )
        for it in review.read_times
    ]
    yield Table(("Room", "Framed", "Median wait", "Cards", "Still unread"), rows)


def _bounds(time: ReadTime) -> str:
    if time.at_most is None:
        return f"over {span(time.at_least)}"
    return f"{span(time.at_least)} to {span(time.at_most)}" if time.at_least else f"within {span(time.at_most)}"


def _reception(review: Review) -> Iterator[Block]:
    rooms = review.audit.rooms.values()
    muted = [room_name(room.key, review.audit) for room in rooms if room.muted]
    if muted:
        yield f"Muted: {listing(muted, _MOST_ROWS)}."
    else:
        yield (
            "What is muted is unknown."
            if all(room.muted is None for room in rooms)
            else "No room is known to be muted."
        )
    if review.receptions:
        yield Table(("Framed", "Cards", "Replied to", "Reacted to", "Muted", "No sound"), review.receptions)
    yield from _conditions("Got a reply or a reaction", review.acted_on)


def _references(review: Review) -> list[Block]:
    found, critical = review.references, review.audit.urgency.critical
    broken = f"{len(found.broken):,} of {count(found.alerting, 'source')} of critical cards fell under it"
    if found.broken:
        broken += f": {listing([source.name for source in found.broken], 4)}"
    graded = (
        broken if found.alerting else "No critical card has a sure verdict",
        f"{found.overloaded_shifts:,} of {count(found.shifts, 'half-day')} had more",
        f"{found.stale_episodes:,} of {count(found.episodes, 'real incident')} stood longer",
    )
    accuracy, load, stale = graded if review.period.graded else ["Unknown: not every card was graded"] * 3
    top = f"{share(critical, found.alarms)} of the {count(found.alarms, 'card')} framed critical or warning"
    rows = [
        ("SRE: an alert under 50% accuracy is broken", accuracy),
        (f"SRE: {INCIDENTS_PER_SHIFT} incidents in 12 hours are a full load", load),
        ("ISA-18.2: about 5% of alarms at top priority", top if found.alarms else "No card was framed as an alarm"),
        (
            f"ISA-18.2: more than {FLOOD_CARDS} in 10 minutes is a flood",
            f"{count(found.floods, 'flood')}; at most {count(found.peak, 'card')} in 10 minutes",
        ),
        ("ISA-18.2: an alarm that stands over 24 hours is stale", stale),
    ]
    note = (
        "From Google's SRE practice and from public summaries of ISA-18.2, the standard for industrial alarms. "
        "They were made for staffed rotas and control rooms, and are not targets."
    )
    return [note, Table(("Reference point", period_name(review.period)), rows)]
