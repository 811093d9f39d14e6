"""The account's chat list."""

from dataclasses import dataclass
from typing import Any

from telethon import functions, types, utils

from audit.model.history import Chat, ChatKind
from audit.sources.account.connection import Connection
from audit.sources.account.records import entities_of, name_of, seconds, username_of

PAGE = 100


@dataclass(frozen=True, slots=True)
class ListedChat:
    """A chat, with what it takes to ask about it."""

    chat: Chat
    peer: Any
    dialog: Any = None
    """None for a basic group that left the list when it was upgraded."""
    administered: bool = False
    forbidden: bool = False


def list_dialogs(connection: Connection) -> dict[int, ListedChat]:
    """Every chat by id, archived ones too. Telethon's own pager fails on a page that holds a community."""
    found: dict[int, ListedChat] = {}
    offset = (None, 0, types.InputPeerEmpty())
    while True:
        page = connection.ask(functions.messages.GetDialogsRequest(*offset, PAGE, 0, exclude_pinned=bool(found)))
        entities = entities_of(page)
        dates = {(utils.get_peer_id(top.peer_id), top.id): top.date for top in page.messages if top.peer_id}
        before = len(found)
        for dialog in page.dialogs:
            if isinstance(dialog, types.Dialog) and (id := utils.get_peer_id(dialog.peer)) in entities:
                date = dates.get((id, dialog.top_message))
                found[id] = _listed(entities[id], dialog, seconds(date))
                if date:
                    offset = (date, dialog.top_message, found[id].peer)
        if len(found) == before or not isinstance(page, types.messages.DialogsSlice):
            return found


def _listed(entity: Any, dialog: Any, active_at: int | None) -> ListedChat:
    successor = getattr(entity, "migrated_to", None)
    chat = Chat(
        id=utils.get_peer_id(entity),
        title=name_of(entity),
        kind=_kind(entity),
        has_topics=bool(getattr(entity, "forum", None) or getattr(entity, "bot_forum_view", None)),
        origin="account",
        username=username_of(entity),
        migrated_to=utils.get_peer_id(types.PeerChannel(successor.channel_id)) if successor else None,
        active_at=active_at,
    )
    administered = bool(getattr(entity, "creator", None) or getattr(entity, "admin_rights", None))
    forbidden = isinstance(entity, types.ChannelForbidden | types.ChatForbidden)
    return ListedChat(chat, utils.get_input_peer(entity, check_hash=False), dialog, administered, forbidden)


def _kind(entity: Any) -> ChatKind:
    if isinstance(entity, types.User):
        return "bot" if entity.bot else "private"
    if isinstance(entity, types.Channel | types.ChannelForbidden):
        return "channel" if entity.broadcast else "supergroup"
    return "group"
