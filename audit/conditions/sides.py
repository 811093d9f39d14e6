"""The line between faults and healthy reports, which no condition crosses unless the owner says so."""

from audit.model.cards import Grade, Reading, Side, Status

FAULTS = frozenset({"act", "watch"})
SLIGHT_DOUBT: frozenset[Grade] = frozenset({"watch", "fyi"})
"""The plausible grades of a card that can wait, and may be no fault at all."""
LIKELY = 0.5
"""From this chance of `act` on, a card counts as a fault whatever else it could be."""


def side_of(reading: Reading, status: Status | None) -> Side | None:
    """None for a recovery, and where the judge cannot tell. Such a card goes with what it is most like."""
    if status in ("resolved", "restart"):
        return None
    if status in ("firing", "disabled"):
        return "fault"
    if reading.plausible.isdisjoint(FAULTS):
        return "report" if reading.grade == "fyi" and status is None else None
    return "fault" if reading.plausible <= FAULTS or reading.danger >= LIKELY or status == "failed" else None
