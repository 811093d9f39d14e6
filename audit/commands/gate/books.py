"""The gate's archive, where each source is a room with one sender, and has a delivery state of its own."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from zlib import crc32

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from audit.archive import Archive
from audit.cards import read_notices
from audit.delivery.decisions import Decision, Event
from audit.delivery.ledger import failures_path
from audit.delivery.state import Revisions, State
from audit.delivery.step import Rules, step
from audit.errors import AuditError
from audit.home.workspace import Workspace
from audit.model.history import Chat, Message, Reach, Sender, Topic
from audit.model.policy import Policy
from audit.model.time import END_OF_TIME, MINUTE

CHAT = Chat(-1, "Gate", "group", has_topics=True, origin="export")


class _Stored(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")

    at: int = 0
    policy: Policy = Policy()
    """That of its last call, by which its held cards go out."""
    state: State = Field(default_factory=State)


class GateFailure(BaseModel):
    """A card that went through undecided."""

    at: int
    error: str
    source: str = ""
    text: str = ""


def read_failures(owners: Workspace) -> Iterator[GateFailure]:
    with suppress(FileNotFoundError), failures_path(owners).open("rb") as file:
        for line in file:
            with suppress(ValidationError):  # a full disk cuts a line short
                yield GateFailure.model_validate_json(line)


def file_card(ledger: Archive, source: str, text: str, now: int) -> Message:
    """Store a card as a message, for the audit's own steps to read, grade and group."""
    id = crc32(source.encode()) + 2
    message = Message(CHAT.id, ledger.gated.next_message_id(), id, now, id, _naming_its_job(source, text))
    ledger.chats.put(CHAT)
    ledger.chats.set_reach(CHAT.id, Reach(0, now + 1))
    ledger.chats.put_topics([Topic(CHAT.id, id, source)])
    ledger.senders.put([Sender(id, source, "bot")], "export")
    ledger.messages.put([message], "export")
    return message


def _naming_its_job(source: str, text: str) -> str:
    """A card that names no job gets the header that Hermes would give it, so that its job's next success ends it."""
    notice = read_notices(text)[0]
    nameless = not notice.job and notice.format in (None, "hermes") and notice.status != "restart"
    return f"Cronjob Response: {source}\n-------------\n\n{text.strip()}" if nameless else text


def policies_followed(ledger: Archive, since: int) -> Iterator[Policy]:
    """That of the last call of each source that has called since then."""
    for source, *_ in ledger.gated.calls(since, END_OF_TIME):
        with suppress(ValueError):  # the source's next call reports the damage
            yield _stored(ledger, source).policy


def _key(source: str) -> str:
    return f"gate {source}"


def _stored(ledger: Archive, source: str) -> _Stored:
    return _Stored.model_validate_json(ledger.state.get(_key(source)) or "{}")


def take_step(
    workspace: Workspace,
    ledger: Archive,
    source: str,
    event: Event,
    now: int,
    policy: Policy | None = None,
    unread_at: Iterable[int] = (),
) -> Decision:
    """Ask the delivery step, and store what it changed. At `unread_at`, other news of the source went out undecided."""
    key = _key(source)
    try:
        stored = _stored(ledger, source)
    except ValueError:
        ledger.state.put(key, None)
        ledger.commit()
        raise AuditError(f"The gate's state for {source!r} was damaged. It has started afresh.") from None
    if policy and now < stored.at - MINUTE:  # a timeline was tried with --at, and what it told has not been told
        stored = _Stored()
    if any(stored.at <= at <= now for at in unread_at):  # that may have told the owner that all is well
        for track in stored.state.tracks.values():
            track.told = None
    if policy:
        stored.at, stored.policy = now, policy
    revised: Revisions = {}
    decision = step(stored.state, event, now, Rules(stored.policy, workspace.thresholds, workspace.zone()), revised)
    for ticket, (reason, due_at) in revised.items():
        ledger.gated.decide(ticket, reason.key, due_at)
    ledger.state.put(key, stored.model_dump_json())
    return decision
