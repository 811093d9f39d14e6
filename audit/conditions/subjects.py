"""The conditions that need no comparing: what a format names, a job's silence leaks, and its ordinary reports."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from audit.archive import Archive
from audit.archive.specimens import Debut
from audit.cards.formats import silence
from audit.cards.runs import LONGEST_PAUSE, runs
from audit.conditions import reasons
from audit.conditions.sides import FAULTS
from audit.conditions.specimens import is_long
from audit.model.cards import Reading, Wording
from audit.model.time import END_OF_TIME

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
    if narrated or _leaks_silence(wording, readings):
        return Subject(f"{_SILENCE}{tuple(wording.room or ())}", reasons.SILENCE)
    # A harmless card under a banner may be a false alarm of its own, which is mended apart from the report.
    loud = debut.claimed == "critical" or (debut.claimed == "warning" and not is_long(wording))
    if wording.source.job and wording.side == "report" and not loud:
        return Subject(REPORTS, reasons.REPORTS)
    return None


def narration(archive: Archive, waiting: Sequence[Wording], wordings: Collection[Wording]) -> set[int]:
    """The short wordings that were said on the way to a bare silence token, within its run."""
    signing_off = {it.source.id for it in wordings if silence.is_token(it.template)}
    candidates = [it for it in waiting if it.source.id in signing_off and silence.is_short(it.template)]
    if not candidates:
        return set()
    since = min(archive.specimens.debut(it.id).at for it in candidates) - LONGEST_PAUSE
    wanted = [*candidates, *(it for it in wordings if silence.is_token(it.template))]
    cards = archive.cards.between(since, END_OF_TIME, (it.id for it in wanted))
    return {card.wording.id for run in runs(cards) if silence.is_token(run[-1].body) for card in run}


def _leaks_silence(wording: Wording, readings: Sequence[tuple[Reading, int]]) -> bool:
    """Whether most of its cards do, by a known token or by the judge's word."""
    if silence.holds_token(wording.template):
        return True
    leaks = sum(cards for reading, cards in readings if reading.trait == "silence" and reading.grade not in FAULTS)
    return silence.is_short(wording.template) and 2 * leaks > sum(cards for _, cards in readings)
