"""Checks of the gate's held cards and its do-not-silence list."""

from collections.abc import Iterator

from audit.commands.doctor.check import Check
from audit.commands.gate.pins import idle_pins
from audit.delivery.ledger import reading_ledger
from audit.home.workspace import Workspace
from audit.model.time import HOUR
from audit.text.phrases import clip, count, listing


def examine_gate(workspace: Workspace) -> Iterator[Check]:
    with reading_ledger(workspace) as ledger:
        overdue = ledger.gated.owed(workspace.now() - HOUR) if ledger else []
    if overdue:
        jobs = listing([clip(job, 40) for job in dict.fromkeys(it.source for it in overdue)], 4)
        yield Check(
            "gate",
            "warning",
            f"{count(len(overdue), 'held card')} of {jobs} should have gone out over an hour ago. "
            "Only `forum-audit watch` or `forum-audit bot` sends them: keep one running.",
        )
    for pin in idle_pins(workspace):
        entry = f"The do-not-silence entry “{clip(pin.entry, 60)}”"
        if pin.named:
            job = clip(pin.named[-1].source.name, 60)
            yield Check("gate", "note", f"{entry} names {job}, which the gate has not met. Check its --source.")
        else:
            yield Check("gate", "warning", f"{entry} matches no condition, source or gated card. Check its spelling.")
