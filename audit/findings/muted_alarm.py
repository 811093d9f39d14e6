"""Real alarms that go where they cannot be heard."""

from collections.abc import Iterator

from audit.findings.case import Case, Harm, finding
from audit.model.audit import Finding
from audit.text.phrases import count


def find(case: Case) -> Iterator[Finding]:
    deaf = {key: room for key, room in case.audit.rooms.items() if room.muted or room.never_opened}
    for condition in case.alarms:
        acts = [judged for judged in condition.cards if judged.grade == "act" and judged.card.room in deaf]
        if acts:
            room = deaf[acts[-1].card.room]
            acts = [judged for judged in acts if judged.card.room == room.key]
            yield finding(
                "muted-alarm",
                acts,
                Harm.UNHEARD,
                f"{count(len(acts), 'real alarm')} from {condition.source.name} went to {room.title}, which "
                + ("is muted now." if room.muted else "you have never opened."),
                f"Send its failures to a room that you watch, or {'unmute' if room.muted else 'open'} {room.title}.",
            )
