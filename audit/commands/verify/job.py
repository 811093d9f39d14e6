"""What else a condition's job has sent since a fix. Its sender may run other jobs, which prove nothing about it."""

from collections.abc import Sequence
from typing import NamedTuple

from audit.adjudication.novelty import is_about, stems
from audit.adjudication.verdicts import condition_of
from audit.delivery.episodes import Successes, is_firing
from audit.findings.silence_leak import is_leak
from audit.model.audit import Audit
from audit.model.conditions import Condition, Judged


class SinceFix(NamedTuple):
    replacements: Sequence[Condition]
    """New faults that may be the job's; or the usual way to get a silence contract wrong, a leak."""
    older_faults: Sequence[Judged]
    """Cards of other faults, older than the fix, that may be this one in other words or keep it from showing."""
    doubts: Sequence[Judged]
    """After a fault, the cards that read as harmless but are listed as in doubt."""
    signs_of_life: Sequence[Judged]
    """After a fault, the job's runs that did not fail. After a mere report, whatever its source sent."""


def since_fix(audit: Audit, condition: Condition, fixed_at: int) -> SinceFix:
    cards = [judged.card for judged in condition.cards]
    jobs, places = {card.job for card in cards if card.job}, {(card.source, card.room) for card in cards}
    faults = [judged.card for judged in condition.cards if is_firing(judged)]
    matter = stems("\n".join({card.quote for card in faults}))

    def may_be_its_jobs(judged: Judged) -> bool:
        card = judged.card
        if card.source == condition.source and (is_leak(judged) or is_about(card.quote, matter)):
            return True
        return card.job in jobs if card.job and jobs else (card.source, card.room) in places

    later = [judged for judged in audit.cards if judged.card.at > fixed_at]
    troubles = [it for it in later if (is_firing(it) or is_leak(it)) and may_be_its_jobs(it)]
    troubled = {condition_of(it.card) for it in troubles} - {condition.id}
    new = [it for it in audit.conditions if it.id in troubled and it.first_seen > fixed_at]
    if not faults:
        return SinceFix(new, (), (), [it for it in later if it.card.source == condition.source or it.card.job in jobs])

    unsure = (it for other in audit.doubts for it in other.cards if it.may_have_deserved and not is_firing(it))
    doubts = [it for it in unsure if it.card.at > fixed_at and may_be_its_jobs(it)]
    success = Successes(later).after(faults[-1])
    own = {condition.id, success and condition_of(success)}
    well = [it for it in later if not is_firing(it) and (it.card.job in jobs or condition_of(it.card) in own)]
    older = [it for it in troubles if is_firing(it) and not it.card.wording.subject]  # a subject tells them apart
    return SinceFix(new, [it for it in older if not well or is_about(it.card.quote, matter)], doubts, well)
