"""What could not be read or graded, and what was left out on purpose."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from audit.archive import Archive, open_archive
from audit.errors import AuditError, nearest
from audit.home.scope import chats_called, senders_called
from audit.home.workspace import Workspace
from audit.measures.periods import measure_held
from audit.model.audit import Coverage, Gap, Room
from audit.model.cards import EMBEDDED
from audit.model.conditions import Condition, Judged
from audit.model.history import UNKNOWN_TOPIC, Chat, Reach, Scope
from audit.model.time import DAY, HOUR, Window
from audit.text.phrases import count, listing, moment, period

_MANY_DOUBTS, _SHARE_OF_DOUBTS, _MANY_IN_DOUBT = 10, 0.1, 4


def measure_coverage(
    rooms: Collection[Room],
    cards: Sequence[Judged],
    reach: Mapping[int, Reach],
    gaps: Iterable[Gap],
    notes: Iterable[str],
) -> Coverage:
    judges = Counter(judged.judge for judged in cards if judged.judge)
    return Coverage(
        rooms=len(rooms),
        messages=sum(room.messages for room in rooms),
        cards=len(cards),
        graded=judges.total(),
        unsure=sum(judged.verdict == "unsure" for judged in cards),
        gaps=tuple(gaps),
        reach=reach,
        judges=dict(judges.most_common()),
        notes=tuple(notes),
    )


def history_gaps(scope: Scope, reach: Mapping[int, Reach], window: Window, workspace: Workspace) -> Iterator[Gap]:
    """A pulled chat whose last pull is stale is missing the end of the window.

    An export cannot be pulled further, so it leaves a gap only where no chat covers any of the window.
    """
    fresh_from = min(window.until, workspace.now()) - workspace.thresholds.stale_archive_hours * HOUR
    if all(chat.origin != "account" for chat in scope.chats.values()):
        yield from beyond_reach([reach[id] for id in scope.chats], window)
    for chat in scope.chats.values():
        held = reach[chat.id]
        if held.problem:
            yield Gap(chat.id, f"{chat.title}: {held.problem}")
        elif chat.origin != "account":
            continue
        elif held.since is None or held.until is None:
            yield Gap(chat.id, f"{chat.title} has not been pulled. Run the command without --offline.")
        elif held.since > window.since:
            start = moment(held.since, window)
            yield Gap(chat.id, f"{chat.title} is archived only from {start}. Run the command without --offline.")
        elif held.until < fresh_from:
            yield Gap(chat.id, f"{chat.title} was last pulled on {moment(held.until, window)}. Run `forum-audit pull`.")


def beyond_reach(reach: Iterable[Reach], window: Window) -> list[Gap]:
    """One gap, if the window lies outside what is held of every chat."""
    held = [(it.since, it.until) for it in reach if it.since is not None and it.until is not None]
    if not held or any(since < window.until and window.since < until for since, until in held):
        return []
    covered = Window(min(since for since, _ in held), max(until for _, until in held), window.zone)
    return [Gap(None, f"The archive does not reach the period asked about. It covers {period(covered)}.")]


def short_history(scope: Scope, reach: Mapping[int, Reach], window: Window, wanted: int) -> Iterator[str]:
    """Notes on what the archive lacks, where that is no gap."""
    yield from _short_exports(scope, reach, window)
    yield from _short_pulls(scope, reach, window, wanted)


def _short_exports(scope: Scope, reach: Mapping[int, Reach], window: Window) -> Iterator[str]:
    """Exports that hold only a part of the window."""
    exported = defaultdict(list)
    for chat in measure_held(window, scope.chats.values(), reach, DAY).lacking:
        if chat.origin == "export" and (held := reach[chat.id]).since and held.until:
            exported[period(Window(held.since, held.until, window.zone))].append(chat.title)
    if exported and not beyond_reach(reach.values(), window):
        stretches = [f"{days} of {listing(titles, 4)}" for days, titles in exported.items()]
        yield f"The export covers only {listing(stretches, 4)}."


def _short_pulls(scope: Scope, reach: Mapping[int, Reach], window: Window, wanted: int) -> Iterator[str]:
    """Pulled chats that hold the whole window, but not the history since `wanted` that verdicts rest on."""
    starts = {chat: reach[chat.id].since or 0 for chat in scope.chats.values() if chat.origin == "account"}
    if short := {chat: since for chat, since in starts.items() if wanted < since <= window.since}:
        yield (
            f"Nothing before {moment(max(short.values()), window)} is archived of "
            f"{listing([chat.title for chat in short], 8)}, so a job that died earlier, or how long a fault has "
            "lasted, may be missed. Run the command without --offline."
        )


def idle_names(workspace: Workspace, archive: Archive) -> Iterator[str]:
    """Names in audit.toml that fit nothing. They are no gap, since an agent may be named before its first message."""
    if workspace.account not in workspace.config.accounts:
        for name in workspace.config.accounts.keys() - {it.stem for it in workspace.archive_path.parent.iterdir()}:
            yield f"audit.toml has [accounts.{name}], but this home has no such account. Correct it there."
    senders = archive.senders.all().values()
    for name in map(str, workspace.config.agents):
        if not (senders_called(senders, name) or _is_known_elsewhere(workspace, name)):
            hint = nearest(name, (f"@{it.username}" if it.username else it.name for it in senders))
            cause = f"audit.toml names {name!r} under `agents`, but no sender is called that, so it is not graded."
            yield f"{cause}{hint} Correct or remove it there."


def _is_known_elsewhere(workspace: Workspace, sender: str) -> bool:
    """All accounts share one list of agents."""
    for path in set(workspace.archive_path.parent.glob("*.sqlite")) - {workspace.archive_path}:
        with suppress(AuditError), open_archive(path) as other:
            if senders_called(other.senders.all().values(), sender):
                return True
    return False


def missing_chats(known: Collection[Chat], saved: Iterable[str]) -> Iterator[Gap]:
    for name in saved:
        if not chats_called(known, name):
            yield Gap(None, f"audit.toml names the chat {name!r}, which this account does not have. Correct it there.")


def unknown_senders(rooms: Iterable[Room]) -> Iterator[str]:
    unknown = Counter[str]()
    for room in rooms:
        unknown.update({it.sender.name: it.messages for it in room.senders if it.sender.kind == "unknown"})
    if unknown:
        names = listing([f"{name} ({messages:,})" for name, messages in unknown.most_common()], 12)
        loudest = shlex.quote(unknown.most_common(1)[0][0])
        yield (
            f"Not known to be people or machines, so not graded: {names}. Name a machine with "
            f"`forum-audit import FILE --bot {loudest}`, or under `agents` in audit.toml."
        )


def blind_spots(rooms: Collection[Room], blank: int) -> Iterator[str]:
    """Sentences about the messages that were counted but could not be placed, graded or called unread."""
    yield from unknown_senders(rooms)
    if homeless := sum(room.messages for room in rooms if room.key.topic_id == UNKNOWN_TOPIC):
        yield f"The export does not give the topic of {count(homeless, 'message')}."
    unmarked = sum(room.messages for room in rooms if room.unread is None)
    if unmarked and any(room.unread is not None for room in rooms):
        yield f"The unread figures leave out {count(unmarked, 'message')} whose read state is unknown."
    if blank:
        yield f"Not graded for lack of text (pictures, files): {count(blank, 'message')} from machines."


def many_doubts(cards: Sequence[Judged], conditions: Iterable[Condition]) -> Iterator[str]:
    unsure = sum(judged.verdict == "unsure" and judged.judge == EMBEDDED for judged in cards)
    in_doubt = sum(condition.in_doubt and condition.lead.judge == EMBEDDED for condition in conditions)
    if unsure >= max(_MANY_DOUBTS, _SHARE_OF_DOUBTS * len(cards)) or in_doubt >= _MANY_IN_DOUBT:
        yield "The embedded judge leaves much in doubt: `forum-audit judge` sets up a stronger one."


def left_out(known: Iterable[Chat], scope: Scope, window: Window) -> Iterator[str]:
    active = (chat for chat in known if chat.kind == "bot" and (chat.active_at or 0) >= window.since)
    if titles := [chat.title for chat in active if chat.id not in scope.chats]:
        yield f"Active bot chats that were left out: {listing(titles, 8)}. Add one with --chat."
