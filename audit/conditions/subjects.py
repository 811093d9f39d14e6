"""The conditions that need no comparing: what a format names, a job's silence leaks, and its ordinary reports."""

from collections.abc import Sequence
from typing import NamedTuple

from audit.archive.specimens import Debut
from audit.cards.formats import silence
from audit.conditions import reasons
from audit.conditions.sides import FAULTS
from audit.conditions.specimens import is_long
from audit.model.cards import Reading, Wording

REPORTS = "‹reports›"
_SILENCE = "‹silence›"


class Subject(NamedTuple):
    key: str
    why: str


def subject_of(
    wording: Wording, readings: Sequence[tuple[Reading, int]], debut: Debut, *, narrated: bool
) -> Subject | None:
    """`readings` are those of the wording's cards, each with its number of cards."""
    # A format that sees an ordinary outcome, such as a trade, says nothing of the one that went wrong.
    if wording.subject is not None and (wording.status or wording.side != "fault"):
        return Subject(wording.subject, reasons.named_subject(wording))
    if wording.status or wording.side == "fault":
        return None
    if (narrated and silence.is_short(wording.template)) or _leaks_silence(wording, readings):
        return Subject(f"{_SILENCE}{tuple(wording.room or ())}", reasons.SILENCE)
    # A harmless card under a banner may be a false alarm of its own, which is mended apart from the report.
    loud = debut.claimed == "critical" or (debut.claimed == "warning" and not is_long(wording))
    if wording.source.job and wording.side == "report" and not loud:
        return Subject(REPORTS, reasons.REPORTS)
    return None


def _leaks_silence(wording: Wording, readings: Sequence[tuple[Reading, int]]) -> bool:
    """Whether most of its cards do, by a known token or by the judge's word."""
    if silence.holds_token(wording.template):
        return True
    leaks = sum(cards for reading, cards in readings if reading.trait == "silence" and reading.grade not in FAULTS)
    return silence.is_short(wording.template) and 2 * leaks > sum(cards for _, cards in readings)
