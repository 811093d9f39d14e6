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


class _Job:
    """What a condition's cards tell of the job behind them."""

    def __init__(self, condition: Condition) -> None:
        cards = [judged.card for judged in condition.cards]
        self.names = {card.job for card in cards if card.job}
        self.faults = [judged.card for judged in condition.cards if is_firing(judged)]
        self._source = condition.source
        self._places = {(card.source, card.room) for card in cards}
        self._matter = stems("\n".join({card.quote for card in self.faults}))

    def has_like_fault(self, judged: Judged) -> bool:
        return is_about(judged.card.quote, self._matter)

    def may_have_sent(self, judged: Judged) -> bool:
        """A like fault is its own in any room. A leak says nothing of its job, so only a name or a room ties it."""
        card = judged.card
        is_in_its_room = (card.source, card.room) in self._places
        if (card.source == self._source and self.has_like_fault(judged)) or (is_in_its_room and is_leak(judged)):
            return True
        return card.job in self.names if card.job and self.names else is_in_its_room


def since_fix(audit: Audit, condition: Condition, fixed_at: int) -> SinceFix:
    job = _Job(condition)
    later = [judged for judged in audit.cards if judged.card.at > fixed_at]
    troubles = [it for it in later if (is_firing(it) or is_leak(it)) and job.may_have_sent(it)]
    troubled = {condition_of(it.card) for it in troubles} - {condition.id}
    replacements = [it for it in audit.conditions if it.id in troubled and it.first_seen > fixed_at]
    if not job.faults:
        sent = [it for it in later if it.card.source == condition.source or it.card.job in job.names]
        return SinceFix(replacements, older_faults=(), doubts=(), signs_of_life=sent)

    unsure = (it for other in audit.doubts for it in other.cards if it.may_have_deserved and not is_firing(it))
    doubts = [it for it in unsure if it.card.at > fixed_at and job.may_have_sent(it)]
    success = Successes(later).after(job.faults[-1])
    own = {condition.id, success and condition_of(success)}
    well = [it for it in later if not is_firing(it) and (it.card.job in job.names or condition_of(it.card) in own)]
    faults = (it for it in troubles if is_firing(it) and not it.card.wording.subject)  # a subject tells them apart
    return SinceFix(replacements, [it for it in faults if not well or job.has_like_fault(it)], doubts, well)
