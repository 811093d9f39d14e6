"""Drawing the review's charts. Every difference of colour is also one of pattern, shape or word."""

from collections.abc import Callable
from typing import Any

from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from audit.commands.review.figures import CLASS_LABELS, MERIT_LABELS, WEEKDAYS, ChartKind
from audit.commands.review.svg import COLOUR, canvas, label
from audit.measures.interruptions import open_stretches
from audit.model.cards import verdict_of
from audit.model.review import Review
from audit.model.time import DAY
from audit.model.volume import CLASSES
from audit.render.entries import room_name
from audit.text.phrases import share

_MOST_ROOMS = 8
_LABEL_CELLS = 50
_LEGEND: dict[str, Any] = {"loc": "upper left", "borderpad": 0, "borderaxespad": 0.2, "handlelength": 1.3}
_LEGEND |= {"handletextpad": 0.4, "columnspacing": 0.9, "ncols": 4}


def _solid(role: str) -> dict[str, Any]:
    return {"facecolor": COLOUR[role], "linewidth": 0}


def _hatched(role: str, hatch: str = "/////") -> dict[str, Any]:
    return {"facecolor": COLOUR["panel"], "edgecolor": COLOUR[role], "hatch": hatch, "linewidth": 0.7}


def draw_claims(review: Review, figure: Figure) -> None:
    axes = canvas(figure, 200, left=51, top=22)
    for row, (claim, merits) in enumerate(review.claims.items()):
        for column, (merit, cards) in enumerate(merits.items()):
            verdict = "unsure" if merit == "unsure" else verdict_of(claim, frozenset({merit}))
            wrong = {"understated": "alarm", "overstated": "noise"}.get(verdict) if cards else None
            ink = COLOUR[wrong or ("ink" if cards else "muted")]
            fill = {"facecolor": COLOUR[f"{wrong}-wash"], "edgecolor": ink} if wrong else _solid("wash")
            axes.add_patch(Rectangle((column - 0.475, row - 0.47), 0.95, 0.94, **fill))
            axes.text(
                column, row + 0.02, f"{cards:,}", ha="center", size=16, weight="bold" if wrong else None, color=ink
            )
            axes.text(column, row + 0.29, verdict, ha="center", size=9.5, color=ink if wrong else COLOUR["muted"])
    axes.set(xlim=(-0.5, 3.5), ylim=(2.5, -0.5))
    axes.xaxis.tick_top()
    axes.set_xticks(range(4), MERIT_LABELS)
    axes.set_yticks(range(3), [claim.capitalize() for claim in review.claims])


def draw_unread(review: Review, figure: Figure) -> None:
    audit = review.audit
    rooms = [room for room in audit.rooms.values() if room.messages][:_MOST_ROOMS]
    axes = canvas(figure, 24 + 46 * len(rooms), left=1, top=24)
    messages: list[int | None] = [room.messages for room in rooms]
    series = [("Share of messages", audit.coverage.messages, messages, _solid("calm"))]
    if audit.unread:
        series.append(("Share of unread", audit.unread.total, [room.unread for room in rooms], _hatched("noise")))
    for place, (name, total, figures, fill) in enumerate(series):
        widths = [(figure or 0) / (total or 1) for figure in figures]
        bars = axes.barh([row + 0.5 + 0.26 * place for row in range(len(rooms))], widths, 0.19, label=name, **fill)
        texts = ["unknown" if it is None else f"{it:,} · {share(it, total)}" if it else "0" for it in figures]
        axes.bar_label(bars, texts, padding=4, size=10, color=COLOUR["muted"])
    for row, room in enumerate(rooms):
        state = " (never opened)" if room.never_opened else " (muted)" if room.muted else ""
        axes.text(0, row + 0.3, label(room_name(room.key, audit), _LABEL_CELLS - len(state)) + state)
    axes.set(xlim=(0, axes.get_xlim()[1] * 1.3), ylim=(len(rooms), 0), xticks=[], yticks=[])
    figure.legend(**_LEGEND)


def draw_days(review: Review, figure: Figure) -> None:
    axes = canvas(figure, 220, left=38, top=28, bottom=20)
    days, window = review.load.by_day, review.audit.window
    first = window.local(window.since).date()
    fills = (_solid("calm"), _hatched("noise"), _hatched("muted", "....."), _hatched("ink", ""))
    stacked = dict.fromkeys(days, 0)
    for kind, name, fill in zip(CLASSES, CLASS_LABELS, fills, strict=True):
        if sent := {day: classes[kind] for day, classes in days.items() if classes[kind]}:
            places = [(day - first).days + 1 for day in sent]
            axes.bar(places, list(sent.values()), 0.72, [stacked[it] for it in sent], label=name, **fill)
            stacked |= {day: stacked[day] + messages for day, messages in sent.items()}
    axes.set(xlim=(0.3, round(window.days) + 0.7), ylim=(0, max(stacked.values()) * 1.05))
    ticks = _day_ticks(review)
    axes.set_xticks([place + 1 for place in ticks], list(ticks.values()))
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.grid(axis="y")
    figure.legend(**_LEGEND)


def draw_hours(review: Review, figure: Figure) -> None:
    axes = canvas(figure, 170, left=32, bottom=20)
    for hour in review.load.sleeping_hours:
        axes.axvspan(hour, hour + 1.03, **_solid("wash"))
    slots = [(hour + 0.5, day, cards) for day, row in enumerate(review.load.by_hour) for hour, cards in enumerate(row)]
    hours, weekdays, cards = zip(*(slot for slot in slots if slot[2]), strict=True)
    axes.scatter(hours, weekdays, [max(1.5, 125 * number / max(cards)) for number in cards], **_solid("calm"))
    axes.set(xlim=(0, 24), ylim=(6.5, -0.5))
    axes.set_xticks(range(0, 24, 3), [f"{hour:02}" for hour in range(0, 24, 3)])
    axes.set_yticks(range(7), WEEKDAYS)


def draw_episodes(review: Review, figure: Figure) -> None:
    audit, window = review.audit, review.audit.window
    axes = canvas(figure, 20 + 36 * len(review.worst), left=1, bottom=20)
    for row, condition in enumerate(review.worst):
        axes.text(0, row + 0.38, label(condition.title, _LABEL_CELLS))
        axes.barh(row + 0.66, window.days, 0.26, **_solid("wash"))
        # A fault of a few minutes must still be seen, and ten thousand of them need not be drawn one by one.
        stretches = open_stretches(condition, audit)
        bars = {
            (round((start - window.since) / DAY, 1), max(0.2, round((end - start) / DAY, 1)))
            for start, end in stretches
        }
        fill = _solid("alarm") if condition.grade == "act" else _hatched("noise")
        axes.broken_barh(sorted(bars), (row + 0.53, 0.26), **fill)
        if condition.episodes[-1].ending is None:
            end = (audit.as_of - window.since) / DAY
            axes.plot(end + window.days / 55, row + 0.66, marker=">", markersize=6, color=COLOUR["ink"], clip_on=False)
    axes.set(xlim=(0, window.days * 31 / 30), ylim=(len(review.worst), 0), yticks=[])
    ticks = _day_ticks(review)
    axes.set_xticks(list(ticks), list(ticks.values()), ha="left")


def _day_ticks(review: Review) -> dict[int, str]:
    """By days from the start: every day of a week, or every week of a month."""
    first = review.audit.window.local(review.audit.window.since)
    if review.period.unit == "week":
        return dict(enumerate(WEEKDAYS))
    return {place: f"{place + 1} {first:%b}" for place in range(0, 28, 7)}


CHARTS: dict[ChartKind, Callable[[Review, Figure], None]] = {
    "claims": draw_claims,
    "unread": draw_unread,
    "days": draw_days,
    "hours": draw_hours,
    "episodes": draw_episodes,
}
