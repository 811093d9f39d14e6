"""Who is who. An export has no bot flag, so only the two sides of a direct chat are known."""

from collections.abc import Iterator, Sequence

from audit.archive import Archive
from audit.errors import UsageError, nearest
from audit.home.scope import senders_called
from audit.model.history import Sender, SenderKind
from audit.sources.export.contents import Export, ExportedChat


def owner_of(export: Export) -> int | None:
    """Whoever the export says, or else the one user who is on the near side of its direct chats."""
    if export.owner_id:
        return export.owner_id
    found = {chat.id for chat in export.chats if chat.type == "saved_messages"}
    for chat in export.chats:
        if chat.type in ("bot_chat", "personal_chat"):
            found |= {id for id in chat.history.written if id and id > 0 and not _is_peer(id, chat)}
    return found.pop() if len(found) == 1 else None


def senders_of(chat: ExportedChat, owner_id: int | None) -> Iterator[Sender]:
    for written_id, name in chat.history.names.items():
        id = written_id or chat.id
        unnamed = chat.title if id == chat.id else f"Deleted account {id}"
        yield Sender(id, name or unnamed, _kind(id, chat, owner_id))


def name_bots(archive: Archive, names: Sequence[str]) -> None:
    known = archive.senders.declared().values()
    for name in names:
        found = senders_called(known, name)
        if not found:
            hint = nearest(name, (sender.name for sender in known))
            raise UsageError(
                f"No sender is called {name!r}.{hint} An export has no @names, so give the name that the chat shows, "
                "or the sender's `from_id`. Nothing was imported."
            )
        if len(found) > 1:
            ids = ", ".join(str(sender.id) for sender in found)
            raise UsageError(f"{len(found)} senders are called {name!r}. Name each bot by its id: {ids}.")
        archive.senders.name_as_bot(found[0].id)


def _is_peer(sender_id: int, chat: ExportedChat) -> bool:
    # Old exports add a multiple of 2**32 to a chat's id.
    return (chat.id - sender_id) % 2**32 == 0 or chat.history.names[sender_id] == chat.title


def _kind(sender_id: int, chat: ExportedChat, owner_id: int | None) -> SenderKind:
    if sender_id == owner_id:
        return "owner"
    if sender_id < 0 or not (owner_id or sender_id == chat.id or _is_peer(sender_id, chat)):
        return "unknown"
    if chat.type == "bot_chat":
        return "bot"
    # A deleted account has no name, and may have been a bot.
    return "human" if chat.type == "personal_chat" and chat.name else "unknown"
