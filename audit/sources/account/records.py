"""Telethon's messages and users as this program's records."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from telethon import types, utils

from audit.model.history import GENERAL, NO_TOPIC, Chat, Message, Sender, SenderKind
from audit.sources.account.text import text_of

LAST_ID = 2**31 - 1
"""No message has a higher id."""
_PEERS = (types.User, types.Chat, types.ChatForbidden, types.Channel, types.ChannelForbidden)


def seconds(moment: datetime | None) -> int | None:
    return int(moment.timestamp()) if moment else None


def entities_of(answer: Any) -> dict[int, Any]:
    """The users and chats that came with an answer, by marked id."""
    return {utils.get_peer_id(it): it for it in (*answer.users, *answer.chats) if isinstance(it, _PEERS)}


def name_of(entity: Any) -> str:
    if not isinstance(entity, types.User):
        return str(entity.title)
    return utils.get_display_name(entity) or f"Deleted account {entity.id}"


def username_of(entity: Any) -> str | None:
    others = (it.username for it in getattr(entity, "usernames", None) or () if it.active)
    return getattr(entity, "username", None) or next(others, None)


def to_sender(entity: Any, owner_id: int) -> Sender:
    kind: SenderKind = "unknown"  # a channel, or a deleted account, which may have been a bot
    if isinstance(entity, types.User) and not entity.deleted:
        kind = "owner" if entity.id == owner_id else "bot" if entity.bot else "human"
    return Sender(utils.get_peer_id(entity), name_of(entity), kind, username_of(entity))


def to_message(raw: Any, chat: Chat, owner_id: int) -> Message:
    service = isinstance(raw, types.MessageService)
    header = raw.reply_to if isinstance(raw.reply_to, types.MessageReplyHeader) else None
    topic_id = _topic(raw, header, chat)
    return Message(
        chat_id=chat.id,
        id=raw.id,
        topic_id=topic_id,
        at=int(raw.date.timestamp()),
        sender_id=_sender_id(raw, chat, owner_id),
        text="" if service else text_of(raw),
        reply_to=None if service else _parent(header, topic_id, chat),
        service=service,
        forwarded=raw.fwd_from is not None,
        outgoing=bool(raw.out),
        silent=bool(raw.silent),
        mentioned=bool(raw.mentioned),
        edited_at=seconds(raw.edit_date),
        media=_media(raw.media),
        reactions=_reactions(raw.reactions),
        owner_reacted=_owner_reacted(raw.reactions),
    )


def _topic(raw: Any, header: Any, chat: Chat) -> int:
    if not chat.has_topics:
        return NO_TOPIC
    if isinstance(raw.action, types.MessageActionTopicCreate):
        return int(raw.id)
    if header and header.forum_topic:
        return int(header.reply_to_top_id or header.reply_to_msg_id or GENERAL)
    # In a supergroup, a top id without the flag is a thread of replies inside General.
    return int(header.reply_to_top_id or GENERAL) if header and chat.kind == "bot" else GENERAL


def _parent(header: Any, topic_id: int, chat: Chat) -> int | None:
    if not header or (header.reply_to_peer_id and utils.get_peer_id(header.reply_to_peer_id) != chat.id):
        return None
    # A plain post in a topic is sent as a reply to the message that created the topic.
    parent: int | None = header.reply_to_msg_id
    return None if parent == topic_id else parent


def _sender_id(raw: Any, chat: Chat, owner_id: int) -> int:
    if raw.from_id:
        return int(utils.get_peer_id(raw.from_id))
    return owner_id if raw.out and chat.kind in ("bot", "private") else chat.id


def _media(media: Any) -> str | None:
    if media is None or isinstance(media, types.MessageMediaEmpty | types.MessageMediaWebPage):
        return None
    return type(media).__name__.removeprefix("MessageMedia").lower()


def _reactions(reactions: Any) -> Mapping[str, int]:
    return {_reaction_name(it.reaction): it.count for it in reactions.results} if reactions else {}


def _reaction_name(reaction: Any) -> str:
    if isinstance(reaction, types.ReactionCustomEmoji):
        return f"custom:{reaction.document_id}"
    return str(getattr(reaction, "emoticon", "paid"))


def _owner_reacted(reactions: Any) -> bool | None:
    if not reactions:
        return False
    # The first choice has order 0.
    if any(it.chosen_order is not None for it in reactions.results):
        return True
    if any(it.my for it in reactions.recent_reactions or ()):
        return True
    return None if reactions.min else False
