"""How much of what was framed critical earned it."""

from collections import Counter
from collections.abc import Sequence

from audit.model.audit import Urgency
from audit.model.conditions import Judged


def measure_urgency(cards: Sequence[Judged]) -> Urgency:
    split = Counter(_share(judged) for judged in cards if judged.card.claimed == "critical")
    verdicts = Counter(judged.verdict for judged in cards)
    return Urgency(
        critical=split.total(),
        earned=split["earned"],
        repeated=split["repeated"],
        unearned=split["unearned"],
        unsure=split["unsure"],
        overstated=verdicts["overstated"],
        understated=verdicts["understated"],
    )


def _share(judged: Judged) -> str:
    """Repeats are counted apart, so that reprinting a real alarm cannot improve the score."""
    if judged.verdict in ("unsure", None):
        return "unsure"
    if judged.grade != "act":
        return "unearned"
    return "earned" if judged.deserved else "repeated"
