"""Putting one exported chat into the archive, beside whatever pulls and earlier imports left there."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

from audit.archive import Archive
from audit.model.history import CHANNEL_OFFSET, GENERAL, NO_TOPIC, UNKNOWN_TOPIC, Chat, Message, Reach, RoomKey, Topic
from audit.model.time import DAY
from audit.sources.export.contents import ExportedChat
from audit.sources.export.entries import ExportEntry
from audit.sources.export.topics import Lookup

UPGRADE_SHIFT = 1_000_000_000
"""An export lists a group's history from before its upgrade in the supergroup, with ids lowered by this much."""
ONLY_OWN = 'the whole-account export holds only your own messages here; use "Export chat history" in the chat itself'
ONLY_TOPICS = 'only single topics were exported; use "Export chat history" in the forum itself to cover the others'
MAYBE_TOPICS = (
    "only single topics may have been exported: from a start date, a whole public forum looks the same; "
    'use "Export chat history" in the forum itself, with no start date'
)
_PARTIAL = (ONLY_OWN, ONLY_TOPICS, MAYBE_TOPICS)


@dataclass(frozen=True, slots=True)
class ImportedChat:
    """What the export held of one chat. Service messages are not counted."""

    chat_id: int
    title: str
    messages: int
    new: int
    topics: int
    topic_unknown: int
    since: int
    until: int
    only_own: bool
    """A whole-account export left out what everyone else wrote."""
    leaves_hole: bool
    """There is a stretch between this export and an earlier one that neither covers."""
    only_topic: str | None
    """The title of the one topic that the export holds."""


class ChatImport:
    def __init__(self, archive: Archive, exported: ExportedChat, known: dict[int, Chat], owner_id: int | None) -> None:
        self._archive = archive
        self._known = known.get(exported.id)
        self._exported = exported
        self._only_topic = _only_topic(archive, exported, self._known)
        self._old_group = next((chat.id for chat in known.values() if chat.migrated_to == exported.id), None)
        self._owner_id = owner_id

    def store(self, *, whole_account: bool, advance: Callable[[int], None]) -> ImportedChat:
        chat, history, only = self._exported, self._exported.history, self._only_topic
        before = self._count_held()
        stored = self._store_chat(whole_account)
        topic_of = self._store_topics(stored) if stored.has_topics else None
        unknown = 0
        for batch in history.spool.batches():
            messages = [self._message(entry, topic_of) for entry in batch]
            self._archive.messages.put(messages, "export")
            unknown += sum(message.topic_id == UNKNOWN_TOPIC and not message.service for message in messages)
            advance(sum(not message.service for message in messages))
        # Where the export does not say who the owner is, a group's only writer may be them.
        alone = set(history.written) <= {self._owner_id} if self._owner_id else len(history.written) <= 1
        only_own = whole_account and chat.kind in ("group", "supergroup") and alone
        self._archive.unexported.add(chat.id, history.unsupported)
        some_topics = MAYBE_TOPICS if history.chains.may_name_forum(chat.name) else ONLY_TOPICS
        return ImportedChat(
            chat.id,
            stored.title if only else chat.title,
            messages=history.written.total(),
            new=self._count_held() - before,
            topics=len(history.chains.titles),
            topic_unknown=unknown,
            since=chat.first.at,
            until=chat.until,
            only_own=only_own,
            leaves_hole=not self._extend_reach(some_topics if only else ONLY_OWN if only_own else None),
            only_topic=only.title if only else None,
        )

    def _count_held(self) -> int:
        return sum(self._archive.messages.count(id) for id in (self._exported.id, self._old_group) if id)

    def _store_chat(self, whole_account: bool) -> Chat:
        exported, known, chains = self._exported, self._known, self._exported.history.chains
        if known and known.origin == "account":
            # That brings it into audits and so into pulls, which nobody means for every chat of an account.
            self._archive.chats.put(replace(known, imported=not whole_account))
            return known
        forum = bool(exported.topic) or chains.names_topics()
        forum = forum or (exported.kind == "supergroup" and chains.suggests_topics())
        # The newest export names the chat. One that may be of a topic counts as older than any.
        active_at = None if exported.topic or self._only_topic else exported.last.at
        title = f"Forum {CHANNEL_OFFSET - exported.id}" if self._only_topic else exported.title
        chat = Chat(exported.id, title, exported.kind, forum, "export", active_at=active_at)
        if known:
            newer = known if active_at is None or (known.active_at or 0) > active_at else chat
            chat = replace(newer, has_topics=forum or known.has_topics, migrated_to=known.migrated_to)
        self._archive.chats.put(chat)
        return chat

    def _store_topics(self, chat: Chat) -> Lookup:
        if (only := self._only_topic) and only.id != UNKNOWN_TOPIC:
            self._archive.chats.put_topics([only], replace=chat.origin != "account")
            return lambda message_id: only.id
        chat_id, chains = self._exported.id, self._exported.history.chains
        titles = {GENERAL: "General"} | chains.titles
        self._archive.chats.put_topics((Topic(chat_id, id, title) for id, title in titles.items()), replace=False)
        topics = self._archive.chats.topics()
        if chat.origin != "account" and not only:  # an earlier export of the forum may have been taken for one of these
            misnamed = (id for id in titles if topics[RoomKey(chat_id, id)].title == self._exported.name)
            self._archive.chats.put_topics([Topic(chat_id, id, titles[id]) for id in misnamed])

        @lru_cache(maxsize=4096)
        def archived(message_id: int) -> int | None:
            if RoomKey(chat_id, message_id) in topics:
                return message_id
            held = self._archive.messages.get(chat_id, message_id)
            return held.topic_id if held else None

        return chains.follow(archived)

    def _message(self, entry: ExportEntry, topic_of: Lookup | None) -> Message:
        chat_id, message_id, topic_id = self._exported.id, entry.id, NO_TOPIC
        parent = None if entry.parent_elsewhere or entry.action else entry.parent
        if entry.id < 0 and self._old_group:
            chat_id, message_id, parent = self._old_group, entry.id + UPGRADE_SHIFT, parent and parent + UPGRADE_SHIFT
        elif topic_of:
            topic_id = topic_of(entry.id) or UNKNOWN_TOPIC
            # A plain post replies to the message that opened its topic, and a parent that is missing may be that one.
            if parent and topic_of(parent) in (parent, None):
                parent = None
        sender_id = entry.sender_id or self._exported.id
        return Message(
            chat_id,
            message_id,
            topic_id,
            entry.at,
            sender_id,
            entry.text,
            reply_to=parent,
            service=entry.action is not None,
            forwarded=entry.forwarded,
            outgoing=sender_id == self._owner_id if self._owner_id else None,
            edited_at=entry.edited_at,
            media=entry.media,
            reactions=entry.reactions,
            owner_reacted=self._owner_reacted(entry),
        )

    def _owner_reacted(self, entry: ExportEntry) -> bool | None:
        if not entry.reactions:
            return False
        if self._owner_id in entry.reactors:
            return True
        return False if self._owner_id and len(entry.reactors) >= sum(entry.reactions.values()) else None

    def _extend_reach(self, problem: str | None) -> bool:
        """Reach is one unbroken stretch. False if this export does not join the one before: the later is kept."""
        chat = self._exported
        had = self._archive.chats.reach()[chat.id] if self._known else Reach()
        pulled = self._known and self._known.origin == "account" and self._archive.spans.of_chat(chat.id)
        if pulled or not (chat.history.written or problem):
            return True
        since, until, joins = chat.first.at, chat.until, True
        if had.problem in (ONLY_TOPICS, MAYBE_TOPICS) and until < (had.until or 0):
            problem = problem or had.problem  # after this export's end there are still only single topics
        # A part of a chat never passes for the whole: it leaves a problem, which only a whole export ends.
        if had.since is not None and had.until is not None and (problem or had.problem not in _PARTIAL):
            if problem and had.problem not in _PARTIAL and (problem == ONLY_OWN or until <= had.until):
                return True
            joins = bool(problem) or self._joins(had.since, had.until)
            if joins:
                since, until = min(since, had.since), max(until, had.until)
            else:
                since, until = max((since, until), (had.since, had.until))
        self._archive.chats.set_reach(chat.id, Reach(since, until, problem))
        return joins

    def _joins(self, since: int, until: int) -> bool:
        """Whether the export comes within a day of a stretch, or goes on from it with the next message id."""
        chat = self._exported
        neighbours = (self._archive.messages.get(chat.id, id) for id in (chat.first.id - 1, chat.last.id + 1))
        near = chat.first.at <= until + DAY and since <= chat.last.at + DAY
        return near or any(it and since <= it.at and (it.at < until or it.service) for it in neighbours)


def _only_topic(archive: Archive, exported: ExportedChat, known: Chat | None) -> Topic | None:
    """From a date, General under a new title looks like a whole chat. Only the forum's known name tells them apart."""
    if exported.topic:
        return None if _is_whole_forum(archive, exported, known) else exported.topic
    is_misnamed = known and known.has_topics and known.title != exported.name
    if is_misnamed and exported.may_be_topic and not exported.history.chains.titles:
        return Topic(exported.id, UNKNOWN_TOPIC, exported.title)
    return None


def _is_whole_forum(archive: Archive, exported: ExportedChat, known: Chat | None) -> bool:
    """What looks like one topic is the forum only if it bears a name that is surely the forum's, and not the topic's.

    Consecutive ids prove nothing: other topics may have spoken before or after a burst in this one.
    """
    topic = exported.topic
    if not (topic and known and known.title == exported.name and exported.history.chains.may_name_forum(known.title)):
        return False
    held = (
        it for it in archive.chats.topics().values() if it.chat_id == known.id and topic.id in (it.id, UNKNOWN_TOPIC)
    )
    return (known.origin == "account" or known.active_at is not None) and all(it.title != known.title for it in held)
