"""Which chats, rooms and people a name means."""

import shlex
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence

from audit.errors import UsageError, nearest
from audit.model.history import CHANNEL_OFFSET, NO_TOPIC, UNKNOWN_TOPIC, Chat, RoomKey, Sender, Topic
from audit.text.links import parse_link
from audit.text.phrases import listing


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


def find_room(chats: Collection[Chat], topics: Mapping[RoomKey, Topic], name: str, *, in_full: bool = False) -> RoomKey:
    """The one room that a title, topic id or link names. Unless `in_full`, a part of one title is enough."""
    by_id = {chat.id: chat for chat in chats}
    titles = {key: topic.title for key, topic in topics.items() if key.chat_id in by_id}
    titles |= {RoomKey(chat.id, NO_TOPIC): chat.title for chat in chats if not chat.has_topics}
    names = {key: full_title(by_id[key.chat_id], title) for key, title in titles.items()}
    whole = chats_called(chats, name)
    found = [key for key in titles if key.topic_id == NO_TOPIC and by_id[key.chat_id] in whole]
    in_topics = {key: title for key, title in titles.items() if key.topic_id != NO_TOPIC}
    if link := parse_link(name):
        topic_id = link.topic_id or link.message_id
        found += [key for key in in_topics if by_id[key.chat_id] in whole and key.topic_id == topic_id]
    else:
        for key, title in in_topics.items():
            labels = (str(key.topic_id), title, f"{by_id[key.chat_id].title}/{title}", names[key])
            found += [key] * (_plain(name) in map(_plain, labels))
        found = found or [key for key, title in titles.items() if _letters(title) == _letters(name) != ""]
    if not (found or whole):
        found = [key for key, title in titles.items() if _is_part(name, title) and not _is_gone(key, by_id, topics)]
        if found and in_full:
            raise _not_in_full(name, [names[key] for key in found])
    if not found:
        forums = [] if link else whole or [it for it in chats if it.has_topics and _is_part(name, it.title)]
        hint = _forum_hint(forums[0], titles) if len(forums) == 1 else nearest(name, titles.values())
        raise UsageError(f"No room is called {name!r}.{hint} `forum-audit rooms` lists them.")
    if len(found) > 1:
        distinct = len({names[key] for key in found}) == len(found)
        choices = (
            f"--room {shlex.quote(names[key])}" if distinct else f"--chat {key.chat_id} --room {key.topic_id}"
            for key in found
        )
        forums = [it for it in chats if it.has_topics and _is_part(name, it.title)]
        hint = f" For all of its forum: --chat {shlex.quote(forums[0].title)}." if len(forums) == 1 else ""
        raise UsageError(f"{len(found)} rooms are called {name!r}. Name one of them: {'; '.join(choices)}.{hint}")
    return found[0]


def _is_gone(key: RoomKey, chats: Mapping[int, Chat], topics: Mapping[RoomKey, Topic]) -> bool:
    return chats[key.chat_id].migrated_to is not None or (key in topics and topics[key].deleted)


def _forum_hint(forum: Chat, titles: Mapping[RoomKey, str]) -> str:
    rooms = listing([title for key, title in titles.items() if key.chat_id == forum.id], 8)
    others = f", or name one of its rooms: {rooms}" if rooms else ""
    return f" {forum.title} is a whole forum: use --chat {shlex.quote(forum.title)}{others}."


def find_owner(owners: Collection[str], name: str, *, in_full: bool = False) -> str:
    """The one name under `[owners]` that is meant. Unless `in_full`, a part of one name is enough."""
    if not owners:
        raise UsageError('audit.toml names no owner. Add a line `[owners]`, and under it `"Name" = ["Their forum"]`.')
    found = [name] if name in owners else [it for it in owners if _plain(it) == _plain(name)]
    if not found:
        found = [it for it in owners if _is_part(name, it)]
        if found and in_full:
            raise _not_in_full(name, found)
    if len(found) != 1:
        cause = f"{len(found)} owners are" if found else "No owner in audit.toml is"
        raise UsageError(f"{cause} called {name!r}. Name one of them: {listing(found or list(owners), 12)}.")
    return found[0]


def _not_in_full(name: str, meant: Sequence[str]) -> UsageError:
    return UsageError(f"{name!r} is only a part of {listing(list(map(repr, meant)))}. Here, give the name in full.")


def full_title(chat: Chat, title: str) -> str:
    """A room's title after its forum's, since many forums have a "Reports"."""
    return f"{chat.title} / {title}" if chat.has_topics and not title.startswith(f"{chat.title} (") else title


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


def _is_part(name: str, title: str) -> bool:
    """A number is an id, and never a part of a title."""
    return any(map(str.isalpha, name)) and _plain(name) in _plain(title)


def _letters(text: str) -> str:
    """A title without its emoji and punctuation, which nobody types."""
    return "".join(filter(str.isalnum, _plain(text)))
