"""The five charts in words: each one's conclusion, how to read it, and its figures as a table."""

from typing import Literal, NamedTuple

from audit.commands.review.verdict import unread_note
from audit.measures.interruptions import time_open
from audit.model.review import Review
from audit.model.volume import CLASSES
from audit.render.entries import ending_phrase, room_name
from audit.render.headline import unread_sentence
from audit.render.page import Table
from audit.text.phrases import count, share, span

ChartKind = Literal["claims", "unread", "days", "hours", "episodes"]
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
CLASS_LABELS = ("Cards", "Progress", "Answers", "People")
MERIT_LABELS = ("Act", "Watch", "FYI", "Unsure")


class Figure(NamedTuple):
    kind: ChartKind
    title: str
    note: str
    table: Table


def figures(review: Review) -> list[Figure]:
    """Those that have something to show."""
    audit = review.audit
    shown = (
        (_claims, audit.cards),
        (_unread, audit.coverage.messages),
        (_days, audit.coverage.messages),
        (_hours, audit.cards),
        (_episodes, review.worst),
    )
    return [figure(review) for figure, content in shown if content]


def _claims(review: Review) -> Figure:
    urgency = review.audit.urgency
    title = f"{count(urgency.overstated, 'card')} overstated the urgency, and {urgency.understated:,} understated it"
    if not review.period.graded:
        title = "Not every card could be graded, so the urgency of some is unknown"
    note = (
        "Rows are how a card was framed, columns what it deserved. Act is broken and not healing by itself; watch can "
        "wait for working hours; FYI needs no decision, or is already over."
    )
    rows = [(claim, *merits.values()) for claim, merits in review.claims.items()]
    return Figure("claims", title, note, Table(("Framed", *MERIT_LABELS), rows))


def _unread(review: Review) -> Figure:
    audit = review.audit
    rows = [(room_name(room.key, audit), room.messages, room.unread) for room in audit.rooms.values() if room.messages]
    note = "Rooms are ranked by what machines sent. " + (unread_note(review.period) if audit.unread else "")
    return Figure(
        "unread", unread_sentence(audit).rstrip("."), note.strip(), Table(("Room", "Messages", "Unread"), rows)
    )


def _days(review: Review) -> Figure:
    days, messages = review.load.by_day, review.audit.coverage.messages
    busiest = max(days, key=lambda day: sum(days[day].values()))
    machines = sum(room.machine_messages for room in review.audit.rooms.values())
    title = (
        f"Machines sent {share(machines, messages)} of {count(messages, 'message')}; "
        f"the busiest day was {busiest.day} {busiest:%b}, with {sum(days[busiest].values()):,}"
    )
    note = "Messages a day. Cards arrive unasked, progress is an agent at work, and answers are to a person."
    rows: list[list[str | int]] = [
        [f"{day:%a} {day.day}", *(sent[kind] for kind in CLASSES)] for day, sent in days.items()
    ]
    return Figure("days", title, note, Table(("Day", *CLASS_LABELS), rows))


def _hours(review: Review) -> Figure:
    asleep, cards = review.period.asleep, review.audit.coverage.cards
    title = f"{asleep:,} of {count(cards, 'card')} ({share(asleep, cards)}) arrived in sleeping hours"
    note = (
        f"Cards by weekday and hour in {review.audit.window.zone.key}. A dot's area is its count; the night is shaded."
    )
    rows = [(f"{hour:02}:00", *weekdays) for hour, weekdays in enumerate(zip(*review.load.by_hour, strict=True))]
    return Figure("hours", title, note, Table(("Hour", *WEEKDAYS), rows))


def _episodes(review: Review) -> Figure:
    audit = review.audit
    still_open = sum(condition.episodes[-1].ending is None for condition in review.worst)
    worst = (
        "The worst fault"
        if len(review.worst) == 1
        else f"{still_open or 'None'} of the {len(review.worst)} worst faults"
    )
    verb = "were" if still_open > 1 else "was" if still_open or len(review.worst) > 1 else "was not"
    note = "A bar is one episode: solid for act, hatched for watch. An arrow marks one that had not ended."
    rows = [
        (it.title, ending_phrase(it.episodes[-1], audit.window), span(time_open(it, audit)), len(it.episodes))
        for it in review.worst
    ]
    table = Table(("Condition", "Last episode", "Open for", "Episodes"), rows)
    return Figure("episodes", f"{worst} {verb} still open at the end", note, table)
