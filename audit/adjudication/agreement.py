"""How often each judge had said what the owner then ruled."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from audit.model.audit import Agreement
from audit.model.conditions import OWNER, Ruling
from audit.text.phrases import count, listing


def measure_agreement(rulings: Mapping[str, Sequence[Ruling]]) -> dict[str, Agreement]:
    """By judge, against the owner's latest grade on each condition. A ruling that a split doubled counts once."""
    matches: dict[str, dict[int | None, bool]] = defaultdict(dict)
    for on_condition in rulings.values():
        latest = {ruling.by: ruling for ruling in on_condition if ruling.grade}
        if owner := latest.pop(OWNER, None):
            grades = {owner.judged_by: owner.judged} | {by: ruling.grade for by, ruling in latest.items()}
            for judge in filter(grades.get, grades):
                matches[judge][owner.id] = grades[judge] == owner.grade
    return {judge: Agreement(sum(agreed.values()), len(agreed)) for judge, agreed in matches.items()}


def agreement_notes(agreement: Mapping[str, Agreement]) -> Iterator[str]:
    if agreement:
        scores = [f"{judge} on {it.agreed:,} of {count(it.rulings, 'ruling')}" for judge, it in agreement.items()]
        yield f"Agreed with your grades so far: {listing(scores)}. Rulings tend to be corrections, so this runs low."
