"""Which cards earned an interruption."""

from collections.abc import Sequence

from audit.delivery.episodes import Run
from audit.delivery.movement import Ranges, is_worse, ranges_of
from audit.model.conditions import Judged
from audit.model.thresholds import Thresholds
from audit.model.time import HOUR


def next_reminder(elapsed: int, reminder_hours: Sequence[int]) -> int:
    """The first rung of the ladder after `elapsed` seconds: 1 h, 6 h, 24 h, then every multiple of the last."""
    rungs = sorted(hours * HOUR for hours in reminder_hours if hours) or [24 * HOUR]
    return next((rung for rung in rungs if rung > elapsed), (elapsed // rungs[-1] + 1) * rungs[-1])


def mark_deserved(cards: list[Judged], runs: Sequence[Run], thresholds: Thresholds) -> None:
    """In each episode: its first `act`, any that is clearly worse than the last deserved, and one on each rung."""
    for run in runs:
        acts = [place for place in run.places if cards[place].grade == "act"]
        due = 0
        last_deserved: Ranges = {}
        for place in acts:
            card = cards[place].card
            elapsed = card.at - cards[acts[0]].card.at
            if elapsed >= due or is_worse(card, last_deserved, thresholds.worse_factor):
                cards[place] = cards[place]._replace(deserved=True)
                due = next_reminder(elapsed, thresholds.reminder_hours)
                last_deserved = ranges_of([card])
