"""Counts, spans and times as a sentence needs them."""

from collections.abc import Sequence

from audit.model.time import DAY, HOUR, MINUTE, Window


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def share(part: float, whole: float) -> str:
    """A percentage, which is a CSS width too. It has decimals only where rounding would say all or none."""
    if not whole:
        return "n/a"
    percent, decimals = part / whole * 100, 0
    while percent not in (0, 100) and round(percent, decimals) in (0, 100):
        decimals += 1
    return f"{percent:.{decimals}f}%"


def span(seconds: float) -> str:
    if seconds < MINUTE:
        return f"{seconds:.0f} s"
    if seconds < HOUR:
        return f"{seconds / MINUTE:.0f} min"
    if seconds < 4 * DAY:
        return f"{seconds / HOUR:.0f} h"
    return f"{seconds / DAY:.0f} days"


def day(at: int, window: Window) -> str:
    local = window.local(at)
    return f"{local.day} {local:%b %Y}"


def moment(at: int, window: Window) -> str:
    local = window.local(at)
    return f"{local.day} {local:%b %H:%M}"


def period(window: Window) -> str:
    return f"{day(window.since, window)} to {day(window.until - 1, window)}"


def listing(items: Sequence[str], most: int = 5) -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    shown = list(items) if len(items) <= most else [*items[: most - 1], f"{len(items) - most + 1} more"]
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


def clip(text: str, length: int) -> str:
    """One line of at most `length` characters."""
    line = " ".join(text.split())
    if len(line) <= length:
        return line
    return cut_short(line[: length - 1], line[:length].rpartition(" ")[0])


def cut_short(fitting: str, whole_words: str) -> str:
    """The start of a line and an ellipsis: its whole words where that loses little, else all that fits."""
    return (whole_words if len(whole_words) > (len(fitting) + 1) * 0.8 else fitting).rstrip() + "…"


def task(words: str, done: bool | None) -> str:
    """An item of a list behind its box, as Markdown writes it. None is an item that has no box."""
    return words if done is None else f"[{'x' if done else ' '}] {words}"
