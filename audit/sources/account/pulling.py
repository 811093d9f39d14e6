"""Bringing the archive up to date with the account."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from telethon import errors, types

from audit.archive import Archive
from audit.errors import AuditError
from audit.home.query import Query
from audit.home.scope import find_chat
from audit.home.workspace import Workspace
from audit.model.history import Chat, Identity, Reach
from audit.sources.account.connection import LOGIN_LOST, REFUSALS, Connection, connect_as_owner, describe
from audit.sources.account.dialogs import ListedChat, list_dialogs
from audit.sources.account.history import HistoryPull
from audit.sources.account.members import list_members
from audit.sources.account.read_state import ReadState
from audit.sources.account.records import LAST_ID, name_of, to_sender
from audit.text.links import Link

_SHUT_OUT = (errors.ChannelPrivateError, errors.ChatForbiddenError, errors.ChannelInvalidError)


@dataclass(frozen=True, slots=True)
class PulledChat:
    chat: Chat
    new_messages: int
    reach: Reach


@dataclass(frozen=True, slots=True)
class PullResult:
    identity: Identity
    chats: tuple[PulledChat, ...]

    @property
    def problems(self) -> dict[int, str]:
        return {it.chat.id: it.reach.problem for it in self.chats if it.reach.problem}


def pull(workspace: Workspace, archive: Archive, query: Query, since: int) -> PullResult:
    """Update the chats that the query means, back to `since`. One that fails gets a `problem`; the rest go on."""
    with _visit(workspace, archive) as visit:
        chosen = query.chosen(workspace, visit.known.values())
        visit.store_chats(chosen)
        pulled = {it.id: visit.pull(it, since) for it in chosen if it.origin == "account" and not it.migrated_to}
        # Last, since a supergroup's history may be what reveals the group that it once was.
        ids = {chat.id for chat in chosen}
        for chat in archive.chats.all().values():
            if chat.origin == "account" and chat.migrated_to and ids & {chat.id, chat.migrated_to}:
                pulled[chat.id] = visit.pull(chat, since)
        return PullResult(visit.identity, tuple(pulled.values()))


def fetch_around(workspace: Workspace, archive: Archive, link: Link) -> None:
    """Store a linked message of any age, with its neighbours and its chat's read state. The reach is unchanged."""
    with _visit(workspace, archive) as visit:
        chat = find_chat(visit.known.values(), link.chat)
        visit.store_chats([chat])
        if listed := visit.listed.get(chat.id):
            with visit.noting_problem(chat):
                topic_ids = visit.read_state.store(listed)
                if link.message_id and link.message_id < LAST_ID:
                    visit.history(listed).fetch_around(link.message_id)
                visit.read_state.settle_unlisted(listed, topic_ids)
        if chat.id in visit.problems:
            raise AuditError(f"Could not read {chat.title}. {visit.problems[chat.id]}")


def survey(workspace: Workspace, archive: Archive, names: tuple[str, ...]) -> Mapping[int, str]:
    """Store the rooms and read state of the named chats, or of all, with no history. Returns the problems by chat."""
    with _visit(workspace, archive) as visit:
        named = [find_chat(visit.known.values(), name) for name in names]
        visit.store_chats(named)
        for chat in named or archive.chats.all().values():
            if chat.origin == "account" and (listed := visit.listed.get(chat.id)):
                with visit.noting_problem(chat):
                    visit.read_state.settle_unlisted(listed, visit.read_state.store(listed))
        return visit.problems


@contextmanager
def _visit(workspace: Workspace, archive: Archive) -> Iterator["_Visit"]:
    with connect_as_owner(workspace) as (connection, owner):
        yield _Visit(connection, archive, owner)
        archive.commit()


class _Visit:
    """One connection's work, which starts by proving whose archive it is and listing the chats."""

    def __init__(self, connection: Connection, archive: Archive, owner: Any) -> None:
        self._connection, self._archive, self._owner = connection, archive, owner
        self.identity = Identity("account", owner.id, False, name_of(owner))
        archive.state.claim(self.identity)
        archive.senders.put([to_sender(owner, owner.id)], "account")
        self.read_state = ReadState(connection, archive)
        self.problems: dict[int, str] = {}
        self.listed = list_dialogs(connection)
        self._stored = archive.chats.all()
        # Telegram no longer says whether a forbidden chat is a forum, so what was stored of it stands.
        taken_over = {id for id, chat in self._stored.items() if chat.imported and chat.origin == "account"}
        self.known = self._stored | {
            id: replace(it.chat, imported=id in taken_over)
            for id, it in self.listed.items()
            if not (it.forbidden and id in self._stored)
        }

    def store_chats(self, chosen: list[Chat]) -> None:
        """A private chat is stored, and an imported chat is taken over, only once it is chosen."""
        for id in self.listed:
            chat, stored = self.known[id], self._stored.get(id)
            if chat in chosen or (stored.origin == "account" if stored else chat.kind != "private"):
                self._archive.chats.put(chat)
                if stored and stored.has_topics != chat.has_topics:
                    # Its messages now belong to other rooms, so they are pulled afresh.
                    self._archive.spans.clear(id)
        self._archive.commit()

    def pull(self, chat: Chat, since: int) -> PulledChat:
        listed = self.listed.get(chat.id)
        if not listed and chat.migrated_to:
            listed = ListedChat(chat, types.InputPeerChat(-chat.id))
        new_messages = 0
        if listed:
            history = self.history(listed)
            with self.noting_problem(chat):
                # Read state first: a message that arrives in between is then rightly unread.
                topic_ids = self.read_state.store(listed)
                self._store_members(listed)
                self._archive.commit()
                history.pull(since)
                self.read_state.settle_unlisted(listed, topic_ids)
            new_messages = history.new
        else:
            self.problems[chat.id] = _shut_out(chat, "It is no longer among this account's chats")
        reach = replace(self._archive.chats.reach()[chat.id], problem=self.problems.get(chat.id))
        self._archive.chats.set_reach(chat.id, reach)
        self._archive.commit()
        return PulledChat(chat, new_messages, reach)

    def history(self, listed: ListedChat) -> HistoryPull:
        return HistoryPull(self._connection, self._archive, listed, self._owner.id)

    @contextmanager
    def noting_problem(self, chat: Chat) -> Iterator[None]:
        try:
            yield
        except LOGIN_LOST:
            raise
        except _SHUT_OUT:
            self.problems[chat.id] = _shut_out(chat, "It is private now, or this account was removed from it")
        except REFUSALS as error:
            self.problems[chat.id] = describe(error)

    def _store_members(self, listed: ListedChat) -> None:
        members = [to_sender(user, self._owner.id) for user in list_members(self._connection, listed)]
        self._archive.senders.put(members, "account")
        self._archive.chats.set_members(listed.chat.id, (member.id for member in members))


def _shut_out(chat: Chat, cause: str) -> str:
    return f"{cause}. Join it again, or drop it from audit.toml and run `forum-audit forget --chat {chat.id}`."
