"""What a condition's history adds to the reading of each card alone."""

from bisect import bisect_left
from collections.abc import Sequence

from audit.adjudication.regrade import regrade
from audit.delivery.episodes import Run
from audit.model.conditions import Judged
from audit.model.time import DAY, HOUR
from audit.text.phrases import span

HISTORY = "history"
_FEWEST_FAILURES = 3
_LONGEST_PAUSE = 3 * DAY
"""Between failures that are further apart, a job that is silent on success has probably worked."""


def raise_crash_loops(cards: list[Judged], per_hour: int) -> None:
    """One restart notice is chatter. Many within an hour are a process that cannot stay up."""
    places = [place for place, judged in enumerate(cards) if judged.card.wording.status == "restart"]
    times = [cards[place].card.at for place in places]
    raised = 0
    for last, at in enumerate(times):
        first = bisect_left(times, at - HOUR)
        if last - first + 1 >= per_hour:
            reason = f"At least {per_hour} restarts within an hour are a crash loop."
            for place in places[max(first, raised) : last + 1]:
                if cards[place].as_read:
                    cards[place] = regrade(cards[place], "act", HISTORY, reason)
            raised = last + 1


def raise_unhealed(cards: list[Judged], runs: Sequence[Run], hours: int) -> None:
    """A failure that "may heal by itself" has had its chance once it has recurred for days with no success."""
    for run in runs:
        streak: list[int] = []
        for place in run.places:
            judged = cards[place]
            if judged.card.wording.status != "failed":
                continue
            if streak and judged.card.at - streak[-1] > _LONGEST_PAUSE:
                streak = []
            streak.append(judged.card.at)
            lasted = streak[-1] - streak[0]
            undecided = judged.as_read and judged.plausible != {"act"}
            if undecided and len(streak) >= _FEWEST_FAILURES and lasted >= hours * HOUR:
                reason = f"It has failed {len(streak)} times over {span(lasted)} with no success, so it is not healing."
                cards[place] = regrade(judged, "act", HISTORY, reason)
