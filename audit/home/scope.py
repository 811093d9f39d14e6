"""Which chats and rooms the owner means."""

import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence

from audit.errors import UsageError, nearest
from audit.model.history import CHANNEL_OFFSET, NO_TOPIC, UNKNOWN_TOPIC, Chat, RoomKey, Sender, Topic
from audit.text.links import parse_link


def choose_chats(
    known: Collection[Chat], chats: Sequence[str], rooms: Sequence[str], saved: Sequence[str]
) -> list[Chat]:
    """The chats that `--chat` names, else the saved choice, else every forum and every imported chat.

    A `--room` that is a whole chat, or a link into one, brings that chat along. A supergroup and its old group
    go together.
    """
    if chats:
        chosen = [find_chat(known, name) for name in chats]
    else:
        # A saved chat that the account has left must not stop the audit of the others; coverage names it.
        chosen = [chat for name in saved for chat in chats_called(known, name)]
        chosen += [chat for chat in known if _is_imported(chat) or (chat.has_topics and not saved)]
        chosen += [chat for name in rooms for chat in chats_called(known, name)]
    ids = {chat.id for chat in chosen} | {chat.migrated_to for chat in chosen if chat.migrated_to}
    return [chat for chat in known if chat.id in ids or chat.migrated_to in ids]


def _is_imported(chat: Chat) -> bool:
    """An import stays in scope once it is pulled too, unless that would pull a private chat that nobody named."""
    return chat.origin != "account" or (chat.imported and chat.kind != "private")


def find_chat(known: Collection[Chat], name: str) -> Chat:
    found = [chat for chat in chats_called(known, name) if chat.migrated_to is None or name == str(chat.id)]
    if not found:
        hint = nearest(name, (chat.title for chat in known))
        raise UsageError(f"No chat is called {name!r}.{hint} `forum-audit rooms` lists them.")
    if len(found) > 1:
        ids = ", ".join(str(chat.id) for chat in found)
        raise UsageError(f"{len(found)} chats are called {name!r}. Name one by its id: {ids}.")
    return found[0]


def chats_called(known: Iterable[Chat], name: str) -> list[Chat]:
    link = parse_link(name)
    wanted = _plain(link.chat if link else name)
    return [
        chat
        for chat in known
        if wanted in (str(chat.id), str(CHANNEL_OFFSET - chat.id), _plain(chat.title))
        or (chat.username and wanted.removeprefix("@") == chat.username.casefold())
    ]


def find_room(chats: Collection[Chat], topics: Mapping[RoomKey, Topic], name: str) -> RoomKey:
    """The one room that a title, topic id or link names."""
    by_id = {chat.id: chat for chat in chats}
    keys = [key for key in topics if key.chat_id in by_id]
    titles = {key: topics[key].title for key in keys}
    titles |= {RoomKey(chat.id, NO_TOPIC): chat.title for chat in chats if not chat.has_topics}
    whole = {chat.id for chat in chats_called(chats, name)}
    link = parse_link(name)
    found = [key for key in titles if key.topic_id == NO_TOPIC and key.chat_id in whole]
    if link:
        found += [key for key in keys if key.chat_id in whole and key.topic_id == (link.topic_id or link.message_id)]
    else:
        labels = {key: (str(key.topic_id), titles[key], f"{by_id[key.chat_id].title}/{titles[key]}") for key in keys}
        found += [key for key in keys if _plain(name) in map(_plain, labels[key])]
        found = found or [key for key, title in titles.items() if _letters(title) == _letters(name) != ""]
    if not found:
        hint = " That is a whole forum: use --chat." if whole and not link else nearest(name, titles.values())
        raise UsageError(f"No room is called {name!r}.{hint} `forum-audit rooms` lists them.")
    if len(found) > 1:
        choices = "; ".join(f"--chat {key.chat_id} --room {key.topic_id}" for key in found)
        raise UsageError(f"{len(found)} rooms are called {name!r}. Name one of them: {choices}.")
    return found[0]


def room_title(key: RoomKey, chat: Chat, topics: Mapping[RoomKey, Topic]) -> str:
    if key.topic_id == NO_TOPIC:
        return chat.title
    if key.topic_id == UNKNOWN_TOPIC:
        return f"{chat.title} (topic unknown)"
    return topics[key].title if key in topics else "General" if key.topic_id == 1 else f"Topic {key.topic_id}"


def senders_called(known: Iterable[Sender], name: str) -> list[Sender]:
    """By name, @name or id, the last also as an export writes it (`user123`, `channel123`)."""
    wanted = _plain(name)
    return [
        sender
        for sender in known
        if wanted in (str(sender.id), f"user{sender.id}", f"channel{CHANNEL_OFFSET - sender.id}", _plain(sender.name))
        or (sender.username and wanted.removeprefix("@") == sender.username.casefold())
    ]


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _letters(text: str) -> str:
    """A title without its emoji and punctuation, which nobody types."""
    return "".join(filter(str.isalnum, _plain(text)))
