"""The gate's part of the review."""

from dataclasses import asdict

from audit.commands.replay.view import flag_sentence, reasons_table
from audit.model.review import GateReview
from audit.render.document import Json
from audit.render.page import Section
from audit.text.phrases import count, share


def gate_sections(gate: GateReview | None) -> list[Section]:
    if gate is None:
        return []
    reception = f"{count(gate.spoke, 'card')} spoke, and none is in the audited chats, so no answer can be seen."
    if gate.answered is not None and gate.dismissed is not None:
        reception = (
            f"Of the {count(gate.spoke, 'card')} that spoke, the audited chats hold {gate.found:,}. You answered "
            f"{share(gate.answered, gate.found)} of those and dismissed {share(gate.dismissed, gate.found)}."
        )
    summary = " ".join([*gate.notes, reception])
    return [Section("The gate", [summary, *reasons_table(gate.reasons), *map(flag_sentence, gate.flags)])]


def gate_json(gate: GateReview | None) -> Json | None:
    if gate is None:
        return None
    return asdict(gate) | {
        "reasons": [it._asdict() for it in gate.reasons],
        "flags": [it._asdict() for it in gate.flags],
    }
