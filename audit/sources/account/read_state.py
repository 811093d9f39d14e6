"""Storing a chat's rooms, each with its watermark and mute state."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from telethon import functions, types

from audit.archive import Archive
from audit.model.history import GENERAL, NO_TOPIC, ChatKind, RoomKey, Topic, Watermark
from audit.sources.account.connection import Connection
from audit.sources.account.dialogs import ListedChat
from audit.sources.account.records import LAST_ID
from audit.sources.account.topics import list_topics, look_up_topics

_DEFAULT_SCOPES: dict[ChatKind, type] = {
    "supergroup": types.InputNotifyChats,
    "group": types.InputNotifyChats,
    "channel": types.InputNotifyBroadcasts,
    "bot": types.InputNotifyUsers,
    "private": types.InputNotifyUsers,
}


class ReadState:
    def __init__(self, connection: Connection, archive: Archive) -> None:
        self._connection = connection
        self._archive = archive
        self._defaults: dict[type, Any] = {}

    def store(self, listed: ListedChat) -> set[int]:
        """Store every room of a chat, and return the ids of the topics that Telegram listed."""
        if not listed.chat.has_topics:
            self._archive.watermarks.record([self._whole_chat(listed)])
            return set()
        topics = list_topics(self._connection, listed.peer)
        self._store_topics(listed, topics.values())
        if GENERAL not in topics and listed.chat.kind == "bot":
            # What is in no topic has only the chat's own watermark, whose count covers the topics too.
            self._archive.chats.put_topics([Topic(listed.chat.id, GENERAL, "General")])
            mark = self._watermark(listed, GENERAL, listed.dialog)
            self._archive.watermarks.record([replace(mark, server_unread=None)])
            return {GENERAL, *topics}
        return set(topics)

    def settle_unlisted(self, listed: ListedChat, topic_ids: Collection[int]) -> None:
        """Ask after the topics that the list left out: deleted ones, and any that moved while it was being paged."""
        if not listed.chat.has_topics:
            return
        unlisted = sorted(self._archive.messages.live_topics(listed.chat.id).difference(topic_ids))
        live, deleted = look_up_topics(self._connection, listed.peer, unlisted)
        self._store_topics(listed, live)
        for topic_id in deleted - {GENERAL}:
            self._archive.messages.mark_topic_deleted(listed.chat.id, topic_id)

    def _store_topics(self, listed: ListedChat, topics: Collection[Any]) -> None:
        self._archive.chats.put_topics(
            Topic(listed.chat.id, topic.id, topic.title, bool(topic.closed), bool(topic.hidden)) for topic in topics
        )
        # The read state of a short topic is meaningless.
        self._archive.watermarks.record([self._watermark(listed, it.id, it) for it in topics if not it.short])

    def _whole_chat(self, listed: ListedChat) -> Watermark:
        if listed.chat.migrated_to:
            # Telegram's apps count all of an upgraded group as read.
            now = self._connection.workspace.now()
            return Watermark(RoomKey(listed.chat.id, NO_TOPIC), now, now, LAST_ID, None, None)
        return self._watermark(listed, NO_TOPIC, listed.dialog)

    def _watermark(self, listed: ListedChat, topic_id: int, state: Any) -> Watermark:
        now = self._connection.workspace.now()
        muted = self._muted(listed.chat.kind, (state.notify_settings, listed.dialog.notify_settings), now)
        never_opened = state.read_inbox_max_id <= (0 if topic_id == NO_TOPIC else 1)
        room = RoomKey(listed.chat.id, topic_id)
        return Watermark(room, now, now, state.read_inbox_max_id, state.unread_count, muted, never_opened)

    def _muted(self, kind: ChatKind, settings: Iterable[Any], now: int) -> bool | None:
        """The topic's setting, else the chat's, else the account's default. A past date is an explicit unmute."""
        setting = next((it for it in settings if it.mute_until is not None), None) or self._default(kind)
        if setting is None:
            return None
        return setting.mute_until is not None and bool(setting.mute_until.timestamp() > now)

    def _default(self, kind: ChatKind) -> Any:
        scope = _DEFAULT_SCOPES[kind]
        if scope not in self._defaults:
            self._defaults[scope] = self._connection.ask_optional(functions.account.GetNotifySettingsRequest(scope()))
        return self._defaults[scope]
