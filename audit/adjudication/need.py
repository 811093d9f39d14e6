"""Whether a condition needs its owner now: yes where we would bet on it, and in doubt where it only may."""

from collections.abc import Collection, Sequence
from itertools import takewhile
from typing import NamedTuple

from audit.delivery.episodes import Successes, is_all_clear, is_firing
from audit.model.cards import Card
from audit.model.conditions import OWNER, Episode, Judged

_LIKELY_FROM = 0.6
"""The chance of `act` from which a card is worth a finding, such as that nobody answered it."""
_DOUBT_FROM = 0.25
"""From this chance of `act`, a fault that was graded `watch` may not wait, and a report is no likely success."""


class Need(NamedTuple):
    cards: Sequence[Judged] = ()
    """Those that may call for action, and that nothing has ended."""
    danger: float = 0.0
    is_bet: bool = False
    why_not: str = ""
    """What keeps it in doubt, where its lead card does not show that."""


class Outcomes:
    """What went well after a fault. Only what surely did ends it, but less than that is reason not to bet on it."""

    def __init__(self, cards: Collection[Judged]) -> None:
        self.sure = Successes(cards)
        likely = (it for it in cards if not it.sure and it.grade in ("fyi", "resolved") and it.danger < _DOUBT_FROM)
        self._likely = Successes(it._replace(plausible=it.plausible - {"act", "watch"}) for it in likely)

    def against(self, bets: Sequence[Judged], last: Card) -> str | None:
        """Why a fault whose latest card is `last` may well be over."""
        if last.wording.status == "disabled" or bets[-1].judge == OWNER:
            return None
        if self._likely.after(last):
            return "Its job has since sent what is most likely a success."
        return None


def need_of(cards: Sequence[Judged], episodes: Sequence[Episode], outcomes: Outcomes, fixed_at: int) -> Need:
    """A doubtful card that was graded harmless opens no episode, but it ends as a fault would."""

    def is_open(judged: Judged) -> bool:
        return judged.card.at > fixed_at and not is_all_clear(judged) and not outcomes.sure.after(judged.card)

    unhealed = list(takewhile(lambda episode: not episode.healed, reversed(episodes)))
    firings = unhealed[0].firings if unhealed else ()
    since = (it for it in takewhile(is_open, reversed(cards)) if not is_firing(it))
    pressing = [it for it in (*firings, *since) if "act" in it.plausible or it.danger >= _DOUBT_FROM]
    if not pressing:
        return Need()
    danger = max(judged.danger for judged in pressing)
    # A fault that comes back after a silence is borne out by what it said before.
    bets = [it for episode in reversed(unhealed) for it in episode.firings if is_bet(it)]
    if not (bets and unhealed[0].is_act):
        can_wait = not any("act" in judged.plausible for judged in pressing)
        return Need(pressing, danger, why_not=f"The chance that it cannot wait is {danger:.0%}." if can_wait else "")
    if why_not := outcomes.against(bets, firings[-1].card):
        return Need(pressing, danger * _DOUBT_FROM, why_not=why_not)
    return Need(pressing, danger, is_bet=True)


def is_bet(judged: Judged) -> bool:
    """Where a card states that a run failed or an alert fires, it is a real fault, and only its urgency is in doubt."""
    return judged.grade == "act" and (judged.sure or bool(judged.card.wording.status))


def is_likely_act(judged: Judged) -> bool:
    return is_bet(judged) or (judged.grade == "act" and judged.danger >= _LIKELY_FROM)
