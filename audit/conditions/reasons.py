"""Why a wording is in its condition, as a phrase for the owner."""

from audit.model.cards import Wording
from audit.text.phrases import clip

FIRST = "the same wording, apart from figures, times and ids"
SILENCE = "says only that there is nothing to say"
REPORTS = "normal reports of one job"
SCHEDULE = "reports that take turns on one schedule, in one room"
PHRASING = "reports in one room that keep using the same words"
MERGED = "merged by the owner"
KEPT = "kept as the owner merged or split it"

RESEMBLANCE = {
    "meaning": "other words that are close in meaning",
    "words": "rare words in common",
    "frame": "the same wording, apart from a list or an aside",
    "outage": "the same outage, with another error text",
    "reports": REPORTS,
    "layout": "the same layout",
}
"""By the term of likeness that weighed most."""


def named_subject(wording: Wording) -> str:
    if not wording.subject:
        return "an update on the problem that its format named last"
    return f"its format names the same subject: {clip(wording.subject, 80)}"


def split_off(words: str | None = None) -> str:
    return f"split off by the owner, as it says “{words}”" if words else "split off by the owner"


def split_by_room() -> str:
    return f"{split_off()}, for its room"


def is_owners(why: str) -> bool:
    return why.startswith((MERGED, KEPT, split_off()))


def is_given(why: str) -> bool:
    """Whether the owner, an agent or an LLM placed it, so that grouping must leave it there."""
    return is_owners(why) or why.startswith("grouped by ")
