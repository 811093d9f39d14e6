"""The check before a client meeting: who fills each room, through one login or all of them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from audit.archive import Archive
from audit.commands.volume.counting import CountedRooms, count_rooms
from audit.commands.volume.logins import Logins, PulledLogin, pull_all, pull_one
from audit.commands.volume.selection import RoomSet, Selection, select
from audit.errors import UsageError
from audit.home.query import Query
from audit.home.scope import find_owner
from audit.home.workspace import Workspace, in_account
from audit.measures.coverage import history_gaps
from audit.measures.periods import period_before
from audit.measures.rooms import measure_rooms
from audit.measures.volume import measure_owners
from audit.model.audit import Coverage, Gap
from audit.model.history import Chat, RoomKey, Scope
from audit.model.time import END_OF_TIME, Window
from audit.model.volume import RoomReader, RoomVolume, Volume
from audit.pipeline import auditing
from audit.text.phrases import listing

_OWN_READ_STATE = "Telegram shows only your own read state. Whether other people read these messages is not visible."
_Place = tuple[str | None, RoomKey]
"""A room, the same in every archive. A one-to-one chat is told from its namesakes by its account."""


@dataclass(frozen=True, slots=True)
class VolumeQuery:
    query: Query
    owner: str | None = None
    all_accounts: bool = False
    share: bool = False


def run_volume(workspace: Workspace, asked: VolumeQuery) -> Volume:
    query, owners = asked.query, workspace.config.owners
    owner = None if asked.owner is None else find_owner(owners, asked.owner, in_full=asked.share)
    # A chat of this owner's comes along like a named room, whether or not it is audited by default.
    wider = replace(query, rooms=(*query.rooms, *map(str, owners[owner]))) if owner else query
    since = max(0, period_before(query.window(workspace)).since)
    logins = (pull_all if asked.all_accounts else pull_one)(workspace, wider, since)
    try:
        selection = select(logins, query, owner, share=asked.share)
    except UsageError as error:
        raise UsageError(" ".join([str(error), *(gap.reason for gap in logins.gaps)])) from None
    if asked.share and selection.notes:  # the brief has no place for them
        workspace.progress.note("\n".join(selection.notes))

    counts = _count(logins, selection, replace(wider, offline=True))
    audit = counts[0].audit
    readers, unread_gaps = _readers(logins, selection, audit.window)
    rooms = [
        replace(it, readers=tuple(readers[_place(it.account, it.room.chat, it.room.key)]))
        for count in counts
        for it in count.rooms
    ]
    rooms.sort(key=lambda it: -it.room.machine_messages)
    findings = sorted((finding for it in rooms for finding in it.findings), key=lambda finding: -finding.harm)
    coverage = _coverage(counts, [*logins.gaps, *unread_gaps], [_whose_view(logins), *logins.notes, *selection.notes])
    return Volume(
        audit=replace(audit, findings=tuple(findings), coverage=coverage),
        whole=all(count.whole for count in counts),
        previous=period_before(audit.window),
        rooms=tuple(it for it in rooms if owner or _is_shown(it, query)),
        owners=measure_owners([owner] if owner else owners, rooms),
        owner=owner,
        named=bool(query.rooms),
    )


def _count(logins: Logins, selection: Selection, query: Query) -> list[CountedRooms]:
    """Each chat is counted in one archive, and all over the same period."""
    counts: list[CountedRooms] = []
    for login in logins.read:
        chats = [chat for chat in _chats(logins, login, selection) if logins.counting(login, chat) is login]
        if chats:
            with auditing(login.workspace, query) as auditor:
                auditor.scope = _scope(auditor.archive, chats, selection.named)
                audit = auditor.audit(counts[0].audit.window if counts else None)
                namesakes = {chat.id for chat in chats if logins.is_namesake(login, chat)}
                owned = {name: rooms.without(namesakes) for name, rooms in selection.owned.items()}
                counts.append(count_rooms(auditor, audit, owned, logins.operator))
    if not counts:
        raise UsageError("No login audits that chat. `forum-audit rooms` lists the chats of each --account.")
    return counts


def _chats(logins: Logins, login: PulledLogin, selection: Selection) -> list[Chat]:
    chats, named = login.chosen.values(), selection.named
    return [it for it in chats if named is None or (it.id in named.chat_ids and not logins.is_namesake(login, it))]


def _scope(archive: Archive, chats: Sequence[Chat], named: RoomSet | None) -> Scope:
    by_id = {chat.id: chat for chat in chats}
    if named is None or not named.rooms:
        return Scope(by_id)
    written_in = (key for id in named.chats for key in archive.talk.last_wrote(id, END_OF_TIME))
    keys = {*named.rooms, *archive.chats.topics(), *written_in}
    return Scope(by_id, frozenset(key for key in keys if key.chat_id in by_id and key in named))


def _readers(
    logins: Logins, selection: Selection, window: Window
) -> tuple[Mapping[_Place, list[RoomReader]], list[Gap]]:
    """Every login's own state of each room, and the gaps in the copies that were not counted."""
    readers, gaps = defaultdict(list), list[Gap]()
    for login in logins.read:
        workspace, who = login.workspace, login.identity
        with workspace.archive() as archive:
            scope = _scope(archive, _chats(logins, login, selection), selection.named)
            tallies = [tally for tally in archive.messages.tally(window) if tally.room in scope]
            marks = {key: it for key, it in archive.watermarks.latest().items() if not login.reach[key.chat_id].problem}
        you = who.user_id == logins.operator
        for key, room in measure_rooms(scope, tallies, (), login.topics, {}, marks).items():
            reader = RoomReader(
                workspace.account, who.user_id, who.name, room.unread, room.muted, room.never_opened, you
            )
            readers[_place(workspace.account, room.chat, key)].append(reader)
        uncounted = Scope({id: chat for id, chat in scope.chats.items() if logins.counting(login, chat) is not login})
        for gap in history_gaps(uncounted, login.reach, window, workspace):
            reason = in_account(gap.reason, workspace.account)
            gaps.append(gap._replace(reason=f"For the account {workspace.account}: {reason}"))
    return readers, gaps


def _place(account: str, chat: Chat, key: RoomKey) -> _Place:
    return account if chat.is_one_to_one else None, key


def _is_shown(volume: RoomVolume, query: Query) -> bool:
    return bool(volume.people or query.rooms or (query.chats and not volume.room.chat.has_topics))


def _whose_view(logins: Logins) -> str:
    if len(logins.read) == 1 and not logins.gaps:
        return _OWN_READ_STATE
    accounts = [it.workspace.account for it in logins.read]
    return f"Accounts joined: {listing(accounts, len(accounts))}. Whether anyone else read a message is not visible."


def _coverage(counts: Sequence[CountedRooms], gaps: Sequence[Gap], notes: Sequence[str]) -> Coverage:
    parts = [count.audit.coverage for count in counts]
    return replace(
        parts[0],
        rooms=sum(it.rooms for it in parts),
        messages=sum(it.messages for it in parts),
        cards=sum(it.cards for it in parts),
        graded=sum(it.graded for it in parts),
        unsure=sum(it.unsure for it in parts),
        judges=dict(sum((Counter(it.judges) for it in parts), Counter[str]()).most_common()),
        gaps=tuple(dict.fromkeys([*gaps, *(gap for it in parts for gap in it.gaps)])),
        notes=tuple(dict.fromkeys([*notes, *(note for it in parts for note in it.notes)])),
    )
