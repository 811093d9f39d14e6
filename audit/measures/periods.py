"""How much of a period the archive holds. Only whole periods are compared."""

from collections.abc import Collection, Mapping

from audit.model.history import Chat, Reach
from audit.model.review import HeldStretch
from audit.model.time import Window


def measure_held(window: Window, chats: Collection[Chat], reach: Mapping[int, Reach], slack: int) -> HeldStretch:
    """`slack` is how many seconds may be missing at the end, and at the start of an export.

    An export's reach is known only from its first and last message, which never fall on the stroke of midnight.
    """
    successors = {chat.migrated_to for chat in chats}
    stretches, lacking = [], []
    for chat in chats:
        held = reach[chat.id]
        if held.since is None or held.until is None:
            lacking.append(chat)
            continue
        stretches.append((max(held.since, window.since), min(held.until, window.until)))
        imported = chat.origin != "account"
        # An upgraded group ends, and its supergroup begins, without anything being lost.
        starts = held.since <= window.since + slack * imported or (imported and chat.id in successors)
        ends = held.until >= window.until - slack or (imported and chat.migrated_to is not None)
        if held.problem or not (starts and ends):
            lacking.append(chat)
    if not lacking:
        return HeldStretch(window.since, window.until, ())
    starts_at, ends_at = zip(*([it for it in stretches if it[0] < it[1]] or [(window.since,) * 2]), strict=True)
    return HeldStretch(min(starts_at), max(ends_at), tuple(lacking))


def period_before(window: Window) -> Window:
    """The period of the same length that ends where this one starts. Whole days stay whole when the clocks change."""
    start, end = window.local(window.since), window.local(window.until)
    whole_days = start.time() == end.time() and start < end
    since = int((start - (end - start)).timestamp()) if whole_days else 2 * window.since - window.until
    return Window(since, window.since, window.zone)
