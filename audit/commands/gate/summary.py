"""What the gate did in a period, for the daily heartbeat and for the review."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from audit.archive.gated import Gated
from audit.commands.gate.books import GateFailure, read_failures
from audit.commands.gate.decide import policy_in_force
from audit.commands.gate.held import gated_as
from audit.commands.gate.pins import idle_pins
from audit.commands.replay.diagnosis import count_reasons, flag_rules
from audit.delivery.decisions import Decision, Reason
from audit.delivery.ledger import gated_jobs, reading_ledger
from audit.errors import AuditError
from audit.home.workspace import Workspace
from audit.measures.drivers import overdue_interval
from audit.model.audit import Audit
from audit.model.review import GateReview
from audit.model.time import DAY
from audit.text.phrases import clip, count, listing

_REASONS = {reason.key: reason for reason in Reason} | {"mixed": Reason.ANOTHER}  # older records hold it


class KeptBack(NamedTuple):
    cards: Sequence[Gated]
    """Every card that came, whatever became of it."""
    failures: Sequence[GateFailure]
    stopped: Sequence[str]
    """The jobs that called on a schedule, and no longer do."""

    def lines(self) -> Iterator[str]:
        """Nothing where no gate is in use."""
        if self.cards:
            silenced = [card for card in self.cards if card.due_at is None]
            verb = "would have kept" if all(card.shadow for card in self.cards) else "kept"
            loudest = Counter(card.source for card in silenced).most_common()
            sources = listing([f"{cards:,} from {clip(source, 40)}" for source, cards in loudest], 4)
            kept = f"The gate {verb} back {len(silenced):,} of {count(len(self.cards), 'card')}"
            yield f"{kept}: {sources}." if sources else f"{kept}."
        if self.failures:
            cause = clip(self.failures[-1].error, 600)
            yield f"The gate failed {count(len(self.failures), 'time')}, and let those cards through. {cause}"
        if self.stopped:
            yield f"Gone quiet, and no longer calling the gate: {listing([clip(it, 40) for it in self.stopped])}."


def kept_back(workspace: Workspace, since: int, until: int) -> KeptBack:
    limits = workspace.thresholds
    with reading_ledger(workspace) as ledger:
        cards = [card for card in ledger.gated.between(since, until) if card.text] if ledger else []
    jobs = gated_jobs(workspace, since - limits.history_days * DAY, until)
    failures = [it for it in read_failures(workspace) if it.at < until]
    calls = {job.name: sorted({*job.calls, *(it.at for it in failures if it.source == job.name)}) for job in jobs}
    now = min(until, workspace.now())
    stopped = [name for name, times in calls.items() if overdue_interval(times, now, limits.missed_repeats)]
    return KeptBack(cards, [it for it in failures if it.at >= since], stopped)


def review_gate(workspace: Workspace, audit: Audit, answered: Collection[tuple[int, int]]) -> GateReview | None:
    """None if no card came to the gate in the audit's period."""
    try:
        kept = kept_back(workspace, audit.window.since, audit.window.until)
    except AuditError:  # the audit's coverage says why
        return None
    if not (kept.cards or kept.failures):
        return None
    idle = [pin.entry for pin in idle_pins(workspace, audit.window.since, audit.window.until)]
    found: dict[int, tuple[bool, bool]] = {}
    with reading_ledger(workspace) as ledger:
        for card in (judged.card for judged in audit.cards):
            if ledger and (entry := gated_as(ledger, card)) and entry.due_at is not None:
                found[entry.ticket] = card.is_among(answered), entry.dismissed
    decided = [(card.at, Decision(_REASONS[card.reason], card.due_at)) for card in kept.cards]
    policy = policy_in_force(workspace).never_silencing(idle)
    return GateReview(
        notes=tuple(kept.lines()),
        reasons=tuple(count_reasons(decided)),
        flags=tuple(flag_rules(policy, [decision for _, decision in decided], lambda entry: entry not in idle)),
        spoke=sum(card.due_at is not None for card in kept.cards),
        found=len(found),
        answered=sum(was_answered for was_answered, _ in found.values()) if found else None,
        dismissed=sum(was_dismissed for _, was_dismissed in found.values()) if found else None,
    )
