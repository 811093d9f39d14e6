"""The account's chats and rooms, with the read and mute state that Telegram last gave."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from audit.archive import Archive
from audit.errors import AuditError
from audit.home.query import Query
from audit.home.scope import choose_chats
from audit.home.workspace import Workspace
from audit.model.history import NO_TOPIC, Chat, RoomKey, Topic, Watermark
from audit.sources import live_source


@dataclass(frozen=True, slots=True)
class ListedRoom:
    topic: Topic | None
    """None where the whole chat is the room."""
    mark: Watermark | None


@dataclass(frozen=True, slots=True)
class ChatRow:
    chat: Chat
    audited: bool
    """Whether a report covers it when no chat is named."""
    rooms: tuple[ListedRoom, ...]
    problem: str | None


def list_rooms(workspace: Workspace, query: Query) -> list[ChatRow]:
    """The named chats, or all of them with the audited ones first."""
    with workspace.archive() as archive:
        problems = _refresh(workspace, archive, query)
        known = archive.chats.all().values()
        if not known and query.offline:
            raise AuditError("The archive is empty. Run `forum-audit pull` or `forum-audit import FILE` first.")
        audited = {chat.id for chat in choose_chats(known, (), (), workspace.chosen_chats)}
        shown = choose_chats(known, query.chats, (), ()) if query.chats else known
        marks = archive.watermarks.latest()
        topics = defaultdict(list)
        for key, topic in archive.chats.topics().items():
            if not topic.deleted:
                topics[key.chat_id].append(ListedRoom(topic, marks.get(key)))

    def listed(chat: Chat) -> ChatRow:
        rooms = topics[chat.id] if chat.has_topics else [ListedRoom(None, marks.get(RoomKey(chat.id, NO_TOPIC)))]
        return ChatRow(chat, chat.id in audited, tuple(rooms), problems.get(chat.id))

    return sorted(map(listed, shown), key=lambda it: (not it.audited, not it.chat.has_topics, it.chat.title.casefold()))


def kind_of(chat: Chat) -> str:
    if chat.migrated_to:
        return "group, since upgraded"
    if chat.kind == "bot":
        return "bot chat with topics" if chat.has_topics else "bot chat"
    return "forum" if chat.has_topics else {"supergroup": "group", "private": "private chat"}.get(chat.kind, chat.kind)


def _refresh(workspace: Workspace, archive: Archive, query: Query) -> Mapping[int, str]:
    if not live_source(workspace, archive, query):
        return {chat_id: reach.problem for chat_id, reach in archive.chats.reach().items() if reach.problem}
    from audit.sources import account

    return account.survey(workspace, archive, query.chats)
