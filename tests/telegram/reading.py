"""The answers to read requests. A method is named after its request, as `messages_GetHistory`."""

import inspect
from bisect import bisect_left
from copy import copy

from telethon import types, utils

from tests.telegram.world import FOREVER, date


class Refusal(Exception):
    """An RPC error, by Telegram's name for it."""

    @property
    def code(self):
        name = self.args[0]
        if name == "AUTH_KEY_DUPLICATED":
            return 406
        return 420 if name.startswith("FLOOD") else 401 if name.startswith(("AUTH_KEY", "SESSION")) else 400


class Reading:
    def __init__(self, server):
        self._server, self._world = server, server.world

    def help_GetConfig(self, request):
        fields = inspect.signature(types.Config).parameters.values()
        blank = {f.name: "" if f.annotation is str else 0 for f in fields if f.default is inspect.Parameter.empty}
        return types.Config(**blank | {"date": None, "expires": None, "this_dc": 2, "dc_options": []})

    def users_GetUsers(self, request):
        return [self._server.user]

    def updates_GetState(self, request):
        return types.updates.State(1, 0, date(self._world.now), 0, 0)

    def updates_GetDifference(self, request):
        return types.updates.DifferenceEmpty(date(self._world.now), 0)

    def account_GetNotifySettings(self, request):
        muted = type(request.peer).__name__.removeprefix("InputNotify") in self._world.muted_by_default
        return types.PeerNotifySettings(mute_until=date(FOREVER if muted else 0))

    def messages_GetDialogs(self, request):
        listed = [chat for chat in self._world.chats.values() if chat.listed]
        if request.folder_id is not None:
            listed = [chat for chat in listed if chat.archived == bool(request.folder_id)]
        chats = sorted(listed, key=_place, reverse=True)
        if not isinstance(request.offset_peer, types.InputPeerEmpty):
            offset = (_seconds(request.offset_date), request.offset_id, utils.get_peer_id(request.offset_peer))
            chats = [chat for chat in chats if _place(chat) < offset]
        chats = chats[: self._size(request)]
        dialogs = [*self._server.odd_dialogs, *map(_dialog, chats)]
        tops = [top for chat in chats if (top := _top(chat))]
        if len(chats) == len(listed):
            return types.messages.Dialogs(dialogs, tops, *self._entities(chats, tops))
        return types.messages.DialogsSlice(len(listed), dialogs, tops, *self._entities(chats, tops))

    def messages_GetForumTopics(self, request):
        chat = self._forum(request.peer)
        topics = sorted(chat.topics.values(), key=_place, reverse=True)
        if request.offset_topic:
            offset = (_seconds(request.offset_date), request.offset_id, request.offset_topic)
            topics = [topic for topic in topics if _place(topic) < offset]
        return self._topics(chat, [topic.id for topic in topics[: self._size(request)]])

    def messages_GetForumTopicsByID(self, request):
        return self._topics(self._forum(request.peer), request.topics)

    def messages_GetHistory(self, request):
        chat = self._chat(request.peer)
        return self._page(chat, chat, request)

    def messages_GetReplies(self, request):
        chat = self._forum(request.peer)
        return self._page(chat, chat.topics[request.msg_id], request)

    def messages_GetRichMessage(self, request):
        chat = self._chat(request.peer)
        whole = copy(chat.messages[request.id])
        whole.rich_message = chat.whole_rich_messages[request.id]
        return types.messages.Messages([whole], [], *self._entities([chat], [whole]))

    def channels_GetParticipants(self, request):
        members = self._chat(types.InputPeerChannel(request.channel.channel_id, request.channel.access_hash)).members
        shown = members[: min(request.limit, 200)]
        participants = [types.ChannelParticipant(user.id, date(0)) for user in shown]
        return types.channels.ChannelParticipants(len(members), participants, [], shown)

    def messages_GetFullChat(self, request):
        chat = self._chat(types.InputPeerChat(request.chat_id))
        participants = [types.ChatParticipant(user.id, self._world.owner.id, date(0)) for user in chat.members]
        everyone = types.ChatParticipants(request.chat_id, participants, 1)
        full = types.ChatFull(request.chat_id, "", everyone, chat.notify_settings())
        return types.messages.ChatFull(full, [chat.entity], chat.members)

    def _chat(self, peer):
        chat = self._world.chats.get(utils.get_peer_id(peer))
        if not chat or getattr(peer, "access_hash", None) != getattr(chat.entity, "access_hash", None):
            raise Refusal("PEER_ID_INVALID")
        if chat.forbidden:
            raise Refusal("CHANNEL_PRIVATE")
        return chat

    def _forum(self, peer):
        if not (chat := self._chat(peer)).has_topics:
            raise Refusal("CHANNEL_FORUM_MISSING")
        return chat

    def _size(self, request):
        return min(request.limit, self._server.page_size)

    def _page(self, chat, room, request):
        ids = list(room.messages)
        end = (bisect_left(ids, request.offset_id) if request.offset_id else len(ids)) - request.add_offset
        cut = ids[max(end - self._size(request), 0) : max(end, 0)]
        page = [room.messages[id] for id in reversed(cut) if request.min_id < id < (request.max_id or FOREVER)]
        if isinstance(chat.entity, types.Channel):
            return types.messages.ChannelMessages(1, len(ids), page, [], *self._entities([chat], page))
        return types.messages.MessagesSlice(len(ids), page, [], *self._entities([chat], page))

    def _topics(self, chat, ids):
        topics = [_topic(chat.topics[id]) if id in chat.topics else types.ForumTopicDeleted(id) for id in ids]
        tops = [top for id in ids if id in chat.topics and (top := _top(chat.topics[id]))]
        return types.messages.ForumTopics(len(chat.topics), topics, tops, *self._entities([chat], tops), 1)

    def _entities(self, chats, messages):
        """The chats and the users that an answer refers to."""
        ids = {chat.id for chat in chats} | {utils.get_peer_id(m.from_id) for m in messages if m.from_id}
        users = [self._world.users[id] for id in ids if id > 0]
        return [_entity(self._world.chats[id]) for id in ids if id < 0], users


def _seconds(moment):
    return int(moment.timestamp()) if moment else 0


def _top(room):
    return next(reversed(room.messages.values()), None)


def _place(room):
    top = _top(room)
    return (_seconds(top.date), top.id, room.id) if top else (0, 0, room.id)


def _entity(chat):
    entity = chat.entity
    if chat.forbidden and isinstance(entity, types.Channel):
        return types.ChannelForbidden(entity.id, entity.access_hash, entity.title, entity.broadcast, entity.megagroup)
    return entity


def _read_state(room):
    return {
        "top_message": _place(room)[1],
        "read_inbox_max_id": room.read_up_to,
        "read_outbox_max_id": 0,
        "unread_count": room.unread(),
        "unread_mentions_count": 0,
        "unread_reactions_count": 0,
        "unread_poll_votes_count": 0,
        "notify_settings": room.notify_settings(),
    }


def _dialog(chat):
    return types.Dialog(chat.peer, folder_id=1 if chat.archived else None, **_read_state(chat))


def _topic(topic):
    chat = topic.chat
    about = {"from_id": utils.get_peer(chat.world.owner), "closed": topic.closed, "hidden": topic.hidden}
    return types.ForumTopic(topic.id, date(0), chat.peer, topic.title, 0, **about, **_read_state(topic))
