"""The one way from an id or a link to a condition or a card. It looks in the archive, and reads nothing new."""

import re

from audit.archive import Archive
from audit.errors import UsageError
from audit.home.scope import chats_called
from audit.model.cards import Card
from audit.model.history import Message
from audit.model.time import END_OF_TIME
from audit.text.links import Link

_PREFIX = re.compile(r"[0-9a-f]{4,8}")


def find_condition(archive: Archive, text: str) -> str | None:
    """The condition that an id, a unique prefix of four or more characters, or a merged id stands for."""
    found = conditions_meant(archive, text)
    return found.pop() if len(found) == 1 else None


def conditions_meant(archive: Archive, text: str) -> set[str]:
    """Several, if the text is a prefix that they share."""
    prefix = text.strip().lower()
    return archive.conditions.starting_with(prefix) if _PREFIX.fullmatch(prefix) else set()


def cards_of(archive: Archive, condition: str) -> list[Card]:
    """Of any age, oldest first."""
    return archive.cards.between(0, END_OF_TIME, archive.conditions.wording_ids(condition))


def linked_message(archive: Archive, link: Link) -> Message | None:
    if link.message_id is None:
        raise UsageError("That link names a chat, not a message. Use Copy Message Link on the card.")
    chats = chats_called(archive.chats.all().values(), link.chat)
    return archive.messages.get(chats[0].id, link.message_id) if chats else None


def linked_cards(archive: Archive, link: Link) -> list[Card]:
    message = linked_message(archive, link)
    return archive.cards.in_message(message.chat_id, message.id) if message else []
