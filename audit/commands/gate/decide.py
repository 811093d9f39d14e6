"""The gate's decision: the audit's own reading of a card, put to the same step that `replay` asks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import Literal

from audit.adjudication.verdicts import Adjudication
from audit.archive import Archive
from audit.archive.gated import Gated
from audit.commands.gate.books import file_card, read_failures, take_step
from audit.commands.gate.passage import BadTime, Call, Passage
from audit.commands.gate.pins import is_pinned
from audit.commands.gate.rulings import is_relapse, loud_rulings, read_rulings
from audit.commands.replay.arrivals import arrivals_of
from audit.delivery.decisions import Arrival, Level, Reason, Silence
from audit.delivery.ledger import gate_workspace
from audit.delivery.step import Rules
from audit.errors import AuditError, UsageError
from audit.home.policy_file import load_policy
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.judge.choice import Judges, judges_named
from audit.model.conditions import Ruling
from audit.model.history import Message
from audit.model.policy import Policy
from audit.model.time import DAY, END_OF_TIME, Window
from audit.pipeline import Auditor
from audit.text.dates import parse_time
from audit.text.secrets import mask_secrets

_DECISIONS: dict[str, Literal["speak", "silent", "held"]] = {"delivered": "speak", "held": "held", "silenced": "silent"}


def policy_in_force(workspace: Workspace, file: Path | None = None) -> Policy:
    """The file's or `[policy]`. Where that sets no filter: only what may call for action, on the reminder ladder."""
    chosen = load_policy(file) if file else workspace.config.policy
    default = replace(Rules.ladder(workspace.thresholds).policy, min_grade="act", never_silence=chosen.never_silence)
    return chosen if chosen.filters else default


def decide(owners: Workspace, text: str, call: Call, abandoned: Event) -> Passage:
    workspace = gate_workspace(owners)
    policy = policy_in_force(workspace, call.policy)
    try:
        at = parse_time(call.at, workspace.now(), workspace.zone()) if call.at else None
    except UsageError as error:
        raise BadTime(str(error)) from None
    with workspace.archive() as ledger:
        now = workspace.now() if at is None else at
        if not text.strip():  # the job is alive, and has nothing to say
            ledger.gated.add(Gated(0, 0, now, call.source, "", "", None, call.shadow, Reason.NO_NEWS.key))
            take_step(workspace, ledger, call.source, Silence(), now)
            return Passage("silent", Reason.NO_NEWS.key, shadow=call.shadow)
        message = file_card(ledger, call.source, text, now)
        # The deep reader takes longer to load than a job should wait. Without it there is more doubt, and doubt speaks.
        judges = replace(judges_named(workspace, None), deep=None)
        rulings = read_rulings(owners)
        history = _history(owners, ledger, message, call.source, judges, rulings)
        arrivals = [
            it._replace(after_fix=it.after_fix or is_relapse(rulings, it, history))
            for it in history
            if message.id in it.judged.card.message_ids
        ]
        masked = mask_secrets(text)
        unread_at = [it.at for it in read_failures(owners) if it.source == call.source and it.text != masked]
        passage = _take_steps(workspace, ledger, arrivals, masked, message, call, policy, unread_at)
        if abandoned.is_set():
            raise AuditError("The card went through without a decision.")
        return passage


class _GateAuditor(Auditor):
    """It goes by the rulings from the chats as well as by those on the gate's own records."""

    def __init__(self, workspace: Workspace, ledger: Archive, judges: Judges) -> None:
        super().__init__(workspace, ledger, Query(offline=True), None, judges)
        self.from_chats: Mapping[str, Sequence[Ruling]] = {}

    def rulings(self) -> dict[str, list[Ruling]]:
        own = super().rulings()
        both = {id: sorted([*it, *own.get(id, ())], key=lambda it: it.at) for id, it in self.from_chats.items()}
        return own | both


def _history(
    owners: Workspace, ledger: Archive, message: Message, source: str, judges: Judges, rulings: Sequence[Ruling]
) -> list[Arrival]:
    """The cards of the message's source, up to its own."""
    auditor = _GateAuditor(gate_workspace(owners), ledger, judges)
    window = Window(message.at - DAY, message.at + 1, auditor.workspace.zone())
    gaps = auditor.prepare(window)
    own = [it for it in ledger.cards.wordings().values() if it.source.sender_id == message.sender_id]

    def under(from_chats: Mapping[str, Sequence[Ruling]]) -> list[Arrival]:
        auditor.from_chats = from_chats
        ruled, more_gaps = auditor.adjudication_of([it.id for it in own], window)
        if gaps or more_gaps:
            raise AuditError(" ".join(gap.reason for gap in (*gaps, *more_gaps)))
        return _arrivals(ruled)

    loud = loud_rulings(owners, rulings, ledger, source, own)
    return list(_raised(under({}), under(loud))) if loud else under({})


def _raised(plain: Sequence[Arrival], ruled: Sequence[Arrival]) -> Iterator[Arrival]:
    """The same cards without and with the rulings from the chats, which lower no fault and hide no end of one."""
    seems_well: dict[str, bool] = {}
    for own, loud in zip(plain, ruled, strict=True):
        lead = loud if loud.level > own.level and (loud.level == Level.ACT or not own.ends) else own
        # What the owner was told of a raised success does not cover a real fault in the same condition.
        is_back = bool(own.level) and seems_well.get(own.condition, False)
        seems_well[own.condition] = bool(lead.level) and not own.level
        yield lead._replace(
            judged=lead.judged._replace(adds=own.judged.adds or loud.judged.adds),
            ends=tuple(dict.fromkeys(own.ends + loud.ends)),
            after_fix=own.after_fix or is_back,
            pinned=own.pinned or loud.pinned,
        )


def _arrivals(ruled: Adjudication) -> list[Arrival]:
    cards = [judged for own in ruled.history.values() for judged in own]
    cards.sort(key=lambda it: (it.card.at, it.card.message_ids, it.card.part))
    arrivals = arrivals_of(cards, ruled.conditions)
    return [it._replace(pinned="wanted" in ruled.marks[it.condition]) for it in arrivals]


def _take_steps(
    workspace: Workspace,
    ledger: Archive,
    arrivals: list[Arrival],
    masked: str,
    message: Message,
    call: Call,
    policy: Policy,
    unread_at: list[int],
) -> Passage:
    """A batch of alerts goes out whole if any of them speaks."""
    now, decided = message.at, []
    if not arrivals:
        raise AuditError("The text reads as a progress bubble, which no judge grades.")
    for arrival in arrivals:
        judged = arrival.judged
        own_text = judged.card.text if len(arrivals) > 1 else masked.strip()
        entry = Gated(0, message.id, now, call.source, own_text, arrival.condition, judged.grade, call.shadow)
        ticket = ledger.gated.add(entry)
        pinned = arrival.pinned or is_pinned(workspace, ledger, policy.never_silence, judged.card)
        arrival = arrival._replace(ticket=ticket, pinned=pinned)
        decided.append((arrival, take_step(workspace, ledger, call.source, arrival, now, policy, unread_at)))
    arrival, first = min(decided, key=lambda it: (it[1].delivered_at or END_OF_TIME, -it[0].level))
    passage = Passage(
        _DECISIONS[first.fate(now)], first.reason.key, arrival.judged.grade, arrival.condition, call.shadow
    )
    for arrival, (reason, due_at) in decided:
        ledger.gated.decide(arrival.ticket, reason.key, due_at, owed=not passage.send)
    return passage
