"""What the server holds: users, chats, topics, messages and the owner's read state. Times are Unix seconds."""

import time
from datetime import UTC, datetime
from itertools import count

from telethon import types, utils

FOREVER = 2**31 - 1
GENERAL = 1


def date(at):
    return datetime.fromtimestamp(at, UTC)


class World:
    def __init__(self, now=None):
        self.now = int(time.time()) if now is None else now
        self.users = {}
        self.chats = {}
        self.muted_by_default = set()
        """Any of "Users", "Chats" and "Broadcasts"."""
        self._ids = count(1001)
        self._shared_message_ids = count(1)
        self.owner = self.person("Olive Owner", is_self=True)

    def person(self, name, *, id=None, **fields):
        id = id or next(self._ids)
        self.users[id] = types.User(id, access_hash=id * 7, first_name=name, **fields)
        return self.users[id]

    def bot(self, name, **fields):
        return self.person(name, bot=True, bot_info_version=1, **fields)

    def forum(self, title, **fields):
        """A supergroup with topics. `id` is its bare id; other fields go to `Channel`, such as `username`."""
        return self.supergroup(title, forum=True, **fields)

    def supergroup(self, title, **fields):
        return self._channel(title, megagroup=True, **fields)

    def channel(self, title, **fields):
        return self._channel(title, broadcast=True, **fields)

    def group(self, title, *, id=None, creator=True):
        entity = types.Chat(id or next(self._ids), title, types.ChatPhotoEmpty(), 2, date(0), 1, creator=creator)
        return Chat(self, entity, self._shared_message_ids)

    def private(self, user):
        """The chat with a person or a bot. It has topics if the bot was made with `bot_forum_view=True`."""
        return Chat(self, user, self._shared_message_ids)

    def upgrade(self, group, **fields):
        """Turn a basic group into a supergroup, and leave the old group behind."""
        new = self.supergroup(group.entity.title, **fields)
        group.entity.migrated_to = utils.get_input_channel(new.entity)
        group.entity.deactivated = True
        last = group.service(types.MessageActionChatMigrateTo(new.entity.id))
        action = types.MessageActionChannelMigrateFrom(group.entity.title, group.entity.id)
        new.service(action, at=int(last.date.timestamp()))
        return new

    def _channel(self, title, *, id=None, creator=True, **fields):
        id = id or next(self._ids)
        entity = types.Channel(id, title, types.ChatPhotoEmpty(), date(0), creator, access_hash=id * 7, **fields)
        # As on Telegram, id 1 belongs to the channel's creation, so that no topic can take General's id.
        return Chat(self, entity, count(2))


class Room:
    """What a topic and a chat without topics share. A new room has never been opened."""

    read_up_to = 0
    mute_until = None
    server_unread = None
    """Set it to make the server's count disagree with the messages."""

    def post(self, sender, text="", *, at=None, reply_to=None, **fields):
        """Add a message, oldest first, by default within the last hour. `fields` go to `Message`, such as `silent`."""
        fields.setdefault("reply_to", self._header(reply_to))
        return self.chat.add(self, types.Message, sender, at, message=text, **fields)

    def service(self, action, *, at=None):
        at = at or self.chat.last_at
        owner = self.chat.world.owner
        return self.chat.add(self, types.MessageService, owner, at, action=action, reply_to=self._header(None))

    def read(self, up_to=None):
        """Move the watermark to a message, or past everything so far."""
        self.read_up_to = up_to.id if up_to else max(self.chat.messages, default=0)

    def mute(self, until=FOREVER):
        self.mute_until = until

    def unread(self):
        if self.server_unread is not None:
            return self.server_unread
        return sum(message.id > self.read_up_to and not message.out for message in self.messages.values())

    def notify_settings(self):
        return types.PeerNotifySettings(mute_until=None if self.mute_until is None else date(self.mute_until))

    def _header(self, parent):
        return parent and types.MessageReplyHeader(reply_to_msg_id=parent.id)


class Topic(Room):
    def __init__(self, chat, id, title, closed=False, hidden=False):
        self.chat, self.id, self.title, self.closed, self.hidden = chat, id, title, closed, hidden
        self.messages = {}

    def delete(self):
        self.chat.delete(*self.messages.values())
        del self.chat.topics[self.id]

    def _header(self, parent):
        if self.id == GENERAL:
            return super()._header(parent)
        if parent:
            return types.MessageReplyHeader(forum_topic=True, reply_to_msg_id=parent.id, reply_to_top_id=self.id)
        return types.MessageReplyHeader(forum_topic=True, reply_to_msg_id=self.id)


class Chat(Room):
    def __init__(self, world, entity, message_ids):
        self.world, self.entity, self.chat = world, entity, self
        self.id = utils.get_peer_id(entity)
        """The marked id."""
        self.peer = utils.get_peer(entity)
        self.messages = {}
        self.members = [world.owner]
        self.archived = False
        self.listed = True
        """Whether the account's chat list shows it."""
        self.forbidden = False
        self.whole_rich_messages = {}
        self.general = Topic(self, GENERAL, "General")
        self.topics = {GENERAL: self.general}
        self.last_at = world.now - 400 * 86400
        self._message_ids = message_ids
        world.chats[self.id] = self

    @property
    def has_topics(self):
        return bool(getattr(self.entity, "forum", None) or getattr(self.entity, "bot_forum_view", None))

    def topic(self, title, *, closed=False):
        topic = Topic(self, None, title, closed)
        action = types.MessageActionTopicCreate(title, 0)
        topic.id = self.add(topic, types.MessageService, self.world.owner, self.last_at, action=action).id
        self.topics[topic.id] = topic
        return topic

    def add(self, room, kind, sender, at, **fields):
        """`sender` is a user, a chat that posts as itself, or None."""
        self.last_at = at or min(max(self.last_at + 1, self.world.now - 3600), self.world.now)
        # Channel posts and private messages do not name their sender.
        named = sender is not None and not isinstance(self.entity, types.User)
        from_id = utils.get_peer(getattr(sender, "entity", sender)) if named else None
        id = next(number for number in self._message_ids if number != GENERAL or not self.has_topics)
        message = kind(id, self.peer, date(self.last_at), out=sender is self.world.owner, from_id=from_id, **fields)
        self.messages[id] = (self.general if room is self else room).messages[id] = message
        return message

    def edit(self, message, text, *, at=None):
        message.message, message.edit_date = text, date(at or self.world.now)

    def react(self, message, emoji="👍", *, by_owner=True):
        reaction = types.ReactionCount(types.ReactionEmoji(emoji), 1, chosen_order=0 if by_owner else None)
        message.reactions = types.MessageReactions(
            [*(message.reactions.results if message.reactions else ()), reaction]
        )

    def delete(self, *messages):
        for message in messages:
            for room in (self, *self.topics.values()):
                room.messages.pop(message.id, None)


def rich(*paragraphs, part=False):
    """For `post(sender, rich_message=rich(...))`."""
    return types.RichMessage(
        [types.PageBlockParagraph(types.TextPlain(text)) for text in paragraphs], [], [], part=part
    )
