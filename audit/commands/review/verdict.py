"""The opening of the review in words: the verdict, the changes to make, and the period against the one before."""

from collections.abc import Iterator
from typing import NamedTuple

from audit.cards.telling import readable
from audit.model.cards import FITTING_CLAIM
from audit.model.review import Change, Comparison, Period, Remedy, Review, Undeserved, Unit
from audit.model.time import Window
from audit.render.causes import shared_error
from audit.render.entries import KEEP_WANTED
from audit.render.headline import urgency_sentence
from audit.render.page import Entry
from audit.text.phrases import count, day, listing, moment, share

_STEPS: dict[Remedy, str] = {
    "remind": "Keep the first alarm, then remind only {reminders}, or when it gets worse.",
    "defer": "Send it once, without sound: it can wait for working hours.",
    "hush": "Have it send nothing when it has nothing to report.",
    "digest": "Send its reports without sound, or as one daily digest, and still report faults at once.",
}


class Tile(NamedTuple):
    """One figure against the month before."""

    label: str
    now: str
    now_basis: str
    before: str
    before_basis: str
    trend: str


def period_name(period: Period, *, year: bool = False) -> str:
    return name_of(period.audit.window, period.unit, year=year)


def name_of(window: Window, unit: Unit, *, year: bool = False) -> str:
    """`November`, `23–29 Nov` or `30 Nov–6 Dec`."""
    first, last = window.local(window.since), window.local(window.until - 1)
    days = f"{first.day}{f' {first:%b}' * (first.month != last.month)}–{last.day} {last:%b}"
    return (f"{first:%B}" if unit == "month" else days) + f" {last:%Y}" * year


def review_title(review: Review) -> str:
    sample = " of the sample fleet" * (review.audit.identity.source == "sample")
    return f"Alarm-fatigue review{sample}, {period_name(review.period, year=True)}"


def verdict(review: Review) -> list[str]:
    """The first sentence can stand alone, as a heading."""
    audit, period = review.audit, review.period
    sentences = [urgency_sentence(audit)]
    if audit.coverage.cards and period.graded:
        sentences = [_opening(review), *sentences, *_removable(review)]
    if not period.held.whole:
        sentences.append(held_sentence(period))
    if audit.coverage.gaps:
        sentences.append(f"The review has {count(len(audit.coverage.gaps), 'gap')}: see Coverage.")
    return sentences


def _opening(review: Review) -> str:
    cards, missed = review.period.undeserved, len(review.missed)
    if cards.sounding:
        noise = f"You were interrupted {'at least ' * bool(cards.unsure)}{count(cards.sounding, 'time')} without cause"
    else:
        noise = f"Nothing {'is known to have ' * bool(cards.unsure)}interrupted you without cause"
    alarms = f"{count(missed, 'real alarm')} {'was' if missed == 1 else 'were'} easy to miss"
    return f"{noise}, {'and' if cards.sounding else 'but'} {alarms}." if missed else f"{noise}."


def _removable(review: Review) -> Iterator[str]:
    if review.changes:
        removed, total = sum(it.cards.sounding for it in review.changes), review.period.undeserved.sounding
        yield (
            f"{count(len(review.changes), 'change')} would remove {removed:,} of the "
            f"{count(total, 'undeserved interruption')} ({share(removed, total)})."
        )


def held_sentence(period: Period) -> str:
    held, window = period.held, period.audit.window
    if not held.days:
        return f"The archive holds nothing of {period_name(period)}."
    if (held.since, held.until) == (window.since, window.until):
        chats = listing([chat.title for chat in held.lacking])
        return f"{period_name(period)} is only partly covered: some of {chats} is missing."
    return f"{period_name(period)} is only partly covered: {day(held.since, window)} to {day(held.until - 1, window)}."


def change_entry(change: Change) -> Entry:
    lead = change.conditions[0]
    facts = [f"{change.asleep:,} in sleeping hours"] * bool(change.asleep) + _apart(change.cards)
    step = _STEPS[change.remedy].format(reminders=change.reminders)
    if lead.verdict == "overstated" and lead.grade:
        step += f" Frame it as {FITTING_CLAIM[lead.grade]}, not {lead.claimed}."
    doubts = [f"`forum-audit ask {it.id}`" for it in change.conditions if it.in_doubt]
    if doubts and change.remedy == "defer":  # the other remedies still let a fault speak
        step = f"It may need you now: see {listing(doubts, 3)}. If not, {step[0].lower()}{step[1:]}"
    return Entry(
        title=_change_title(change),
        tag=f"{change.cards.sounding:,} fewer",
        tone="noise",
        facts=" · ".join([*facts, f"id {listing([it.id for it in change.conditions], 3)}"]),
        quote=readable(lead.quote, lead.lead.card.body),
        step=step,
        link=lead.link,
    )


def _change_title(change: Change) -> str:
    """A fault's title already names its job. A job's reports are one change, however they are worded."""
    source, title = change.source, change.conditions[0].title
    if len(jobs := list(dict.fromkeys(it.source.job for it in change.conditions))) > 1:
        return f"{listing(jobs)}: {shared_error(change.conditions)}"
    if not source.job:
        return f"{source.name}: {title}"
    return title if change.remedy in ("remind", "defer") else source.name


def changes_note(review: Review) -> str:
    apart = listing(_apart(review.period.undeserved))
    unknown = any(room.muted is None for room in review.audit.rooms.values() if room.cards)
    sentences = (
        "" if review.changes else "No change is suggested.",
        apart and f"Counted apart, over all cards: {apart}.",
        "Where the mute state is unknown, a card is taken to have made a sound." * unknown,
        KEEP_WANTED * bool(review.changes),
    )
    return " ".join(filter(None, sentences))


def _apart(cards: Undeserved) -> list[str]:
    kinds = {
        "in muted rooms": cards.muted,
        "soundless": cards.soundless,
        "wanted": cards.wanted,
        "unsure": cards.unsure,
    }
    return [f"{number:,} {kind}" for kind, number in kinds.items() if number]


def missed_note(review: Review, above: int = 0) -> str:
    """`above` of the missed alarms have been shown as new."""
    if not review.period.graded:
        return "Not every card could be graded, so real alarms may be missing here."
    found = "Framed too quietly, or never answered and left open or unread." if review.missed else "None was found."
    found += f" That includes {above:,} of the new ones above." * bool(above)
    doubtful = list(dict.fromkeys(condition.source.name for condition in review.maybe_missed))
    doubt = (
        f" The judge is unsure of {count(len(review.maybe_missed), 'other condition')}, from {listing(doubtful, 4)}."
    )
    return found + doubt * bool(doubtful)


def tiles(review: Review) -> list[Tile]:
    return [_tile(comparison, review) for comparison in review.comparisons]


def _tile(comparison: Comparison, review: Review) -> Tile:
    hours = review.load.sleeping_hours
    night = f" ({hours[0]:02}–{(hours[-1] + 1) % 24:02})" if hours else ""
    label, form = {
        "earned_share": ("Critical that was earned", ".0%"),
        "understated": ("Understated cards", ",.0f"),
        "undeserved_per_day": ("Undeserved interruptions a day", ",.1f"),
        "sleeping_hours_cards": (f"Cards in sleeping hours{night}", ",.0f"),
        "unread_concentration": ("Unread in the loudest rooms", ".0%"),
    }[comparison.name]
    now, before = ("–" if figure is None else format(figure, form) for figure in (comparison.now, comparison.before))
    now_basis, before_basis = (_basis(comparison.name, period) for period in (review.period, review.previous))
    return Tile(label, now, now_basis, before, before_basis, comparison.trend or "")


def _basis(name: str, period: Period) -> str:
    """The figure's denominator, or why there is no figure."""
    audit, unread = period.audit, period.audit.unread
    if not period.held.days:
        return "not in the archive"
    if name == "unread_concentration":
        if unread is None or not unread.total:
            return "nothing unread" if unread else "no read state"
        return f"of {unread.total:,}, in {unread.top} of {count(len(unread.rooms), 'room')}"
    if name != "sleeping_hours_cards" and not period.graded:
        return "not graded"
    if name == "earned_share":
        urgency = audit.urgency
        unsure = f", {urgency.unsure:,} unsure" * bool(urgency.unsure)
        return f"{urgency.earned:,} of {urgency.critical:,}{unsure}" if urgency.critical else "none critical"
    if name == "undeserved_per_day":
        days = max(1, round(period.held.days, 1))
        return f"{period.undeserved.sounding:,} in {days:g} day{'s' * (days > 1)}"
    return f"of {count(audit.coverage.cards, 'card')}"


def comparison_note(review: Review) -> str:
    partial = [held_sentence(period) for period in (review.period, review.previous) if not period.held.whole]
    as_of = [
        f"{_as_of(period)} for {period_name(period)}"
        for period in (review.period, review.previous)
        if period.audit.unread and period.held.days
    ]
    sentences = [
        *partial,
        f"The {review.period.unit}s are not compared." * bool(partial),
        f"Unread is {listing(as_of)}." * bool(as_of),
    ]
    return " ".join(filter(None, sentences))


def unread_note(period: Period) -> str:
    early = period.read_as_of is not None and period.read_as_of + 1 < period.audit.as_of
    return f"Unread is {_as_of(period)}." + " Later messages are not counted as unread." * early


def _as_of(period: Period) -> str:
    window, at = period.audit.window, period.read_as_of
    if at is None:
        return f"as of a pull before the {period.unit} began"
    return (
        f"as of the {period.unit}'s end" if abs(at - window.until) <= 1 else f"as of the pull of {moment(at, window)}"
    )
