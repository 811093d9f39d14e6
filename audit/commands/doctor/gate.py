"""Checks of the gate's do-not-silence list."""

from collections.abc import Iterator

from audit.commands.doctor.check import Check
from audit.commands.gate.pins import idle_pins
from audit.home.workspace import Workspace
from audit.text.phrases import clip


def examine_gate(workspace: Workspace) -> Iterator[Check]:
    for pin in idle_pins(workspace):
        entry = f"The do-not-silence entry “{clip(pin.entry, 60)}”"
        if pin.named:
            job = clip(pin.named[-1].source.name, 60)
            yield Check("gate", "note", f"{entry} names {job}, which the gate has not met. Check its --source.")
        else:
            yield Check("gate", "warning", f"{entry} matches no condition, source or gated card. Check its spelling.")
