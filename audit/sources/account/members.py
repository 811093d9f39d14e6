"""Who is in a small group, so that a member who never gets a word in can be named."""

from typing import Any

from telethon import functions, types, utils

from audit.sources.account.connection import Connection
from audit.sources.account.dialogs import ListedChat
from audit.sources.account.records import entities_of

SMALL_GROUP = 200
"""As many members as one request returns."""


def list_members(connection: Connection, listed: ListedChat) -> list[Any]:
    """Every member as a user, or nobody where the group is large or Telegram will not say."""
    if listed.chat.kind == "supergroup":
        channel, recent = utils.get_input_channel(listed.peer), types.ChannelParticipantsRecent()
        answer = connection.ask_optional(functions.channels.GetParticipantsRequest(channel, recent, 0, SMALL_GROUP, 0))
        if isinstance(answer, types.channels.ChannelParticipants) and answer.count <= len(answer.participants):
            return _users(answer, answer.participants)
    elif listed.chat.kind == "group" and not listed.chat.migrated_to:
        answer = connection.ask_optional(functions.messages.GetFullChatRequest(listed.peer.chat_id))
        if answer and isinstance(answer.full_chat.participants, types.ChatParticipants):
            return _users(answer, answer.full_chat.participants.participants)
    return []


def _users(answer: Any, participants: list[Any]) -> list[Any]:
    """The answer's users also include whoever invited or promoted a member."""
    ids = {getattr(participant, "user_id", None) for participant in participants}
    return [user for id, user in entities_of(answer).items() if id in ids]
