"""Why a wording is in its condition, as a phrase for the owner."""

from audit.conditions.specimens import Specimen
from audit.model.cards import Wording
from audit.text.phrases import clip

FIRST = "the same wording, apart from figures, times and ids"
SILENCE = "says only that there is nothing to say"
MERGED = "merged by the owner"


def named_subject(wording: Wording) -> str:
    return f"its format names the same subject: {clip(wording.subject or '', 80)}"


def split_off(words: str | None = None) -> str:
    return f"split off by the owner, as it says “{words}”" if words else "split off by the owner"


def resemblance(specimen: Specimen, nearest: Specimen) -> str:
    """`nearest` is the wording of the condition that it scores highest with."""
    if specimen.frame == nearest.frame:
        return "the same wording, apart from a list or an aside"
    if specimen.tone.recovery > 0.5:
        return "a recovery that is closest to this fault"
    if specimen.outage and specimen.outage == nearest.outage:
        return "the same outage, with another error text"
    if specimen.wording.source.job and min(specimen.tone.normal, nearest.tone.normal) > 0.5:
        return "normal reports of one job"
    return "other words that are close in meaning"
