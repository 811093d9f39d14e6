"""One pass over a chat's history, newest first, that skips what is held and can stop after any page."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from telethon import functions, types

from audit.archive import Archive
from audit.archive.spans import Span
from audit.model.history import Chat, Message, Reach
from audit.sources.account.connection import Connection
from audit.sources.account.dialogs import PAGE, ListedChat
from audit.sources.account.records import LAST_ID, entities_of, seconds, to_message, to_sender
from audit.sources.account.text import text_of

_FIRST_ID = 1


class HistoryPull:
    def __init__(self, connection: Connection, archive: Archive, listed: ListedChat, owner_id: int) -> None:
        self._connection = connection
        self._archive = archive
        self._chat, self._peer = listed.chat, listed.peer
        self._owner_id = owner_id
        self.new = 0
        """How many messages this pass fetched that no earlier pass had, service messages aside."""

    def pull(self, since: int) -> None:
        """Fetch what is missing back to `since`, and read the newest held messages again for edits and deletions."""
        workspace = self._connection.workspace
        started = workspace.now()
        held = self._archive.spans.of_chat(self._chat.id)
        had = self._archive.chats.reach()[self._chat.id]
        last_checked = self._archive.messages.newest_id(self._chat.id, had.until or 0)
        offset = reread = 0
        while True:
            page = self._page(offset)
            wanted = _wanted(page.messages, since, held)
            stored = self._store(page, wanted)
            again = {message.id for message in stored if any(span.holds(message.id) for span in held)}
            reread += len(again)
            self.new += sum(not message.service and message.id not in again for message in stored)

            covered = _covered(page.messages, wanted, offset, since)
            self._archive.messages.mark_deleted(
                self._chat.id, covered.low, offset - 1 if offset else LAST_ID, _ids(stored)
            )
            span = self._archive.spans.add(self._chat.id, covered)
            # Another page of held messages is read only if all of it fits the allowance.
            if span.low < covered.low and reread + PAGE <= workspace.thresholds.reread_messages:
                offset = covered.low
            else:
                # What an interrupted pull stored must not use up the allowance of the messages below it.
                offset = last_checked + 1 if span.low <= last_checked < covered.low else span.low
                reread = 0
            past_held = offset == span.low
            done = past_held and span.since <= since
            # Until the pass is through what was held before, the earlier reach is the longer one, and is still true.
            if done or had.since is None or (past_held and span.since <= had.since):
                self._archive.chats.set_reach(self._chat.id, Reach(span.since, started))
            self._archive.commit()
            workspace.progress.step(f"Pulling {self._chat.title}", self.new)
            if done:
                return

    def fetch_around(self, message_id: int) -> None:
        """Store a message and its neighbours, outside any span."""
        page = self._page(message_id, -PAGE // 2)
        if message_id not in _ids(page.messages):
            # A short page may have ended before it.
            self._store(page, page.messages)
            page = self._page(message_id + 1)
        if message_id not in _ids(self._store(page, page.messages)):
            self._archive.messages.mark_deleted(self._chat.id, message_id, message_id, ())

    def _page(self, offset: int, shift: int = 0) -> Any:
        request = functions.messages.GetHistoryRequest(self._peer, offset, None, shift, PAGE, 0, 0, 0)
        return self._connection.ask_paced(request)

    def _store(self, page: Any, raws: Sequence[Any]) -> list[Message]:
        messages = [self._read(raw) for raw in raws if not isinstance(raw, types.MessageEmpty)]
        entities = entities_of(page)
        senders = {message.sender_id for message in messages} & entities.keys()
        self._archive.senders.put((to_sender(entities[id], self._owner_id) for id in senders), "account")
        self._archive.messages.put(messages, "account")
        for raw in raws:
            if isinstance(raw.action, types.MessageActionChannelMigrateFrom):
                self._note_old_group(raw)
        return messages

    def _read(self, raw: Any) -> Message:
        message = to_message(raw, self._chat, self._owner_id)
        if not (raw.rich_message and raw.rich_message.part):
            return message
        held = self._archive.messages.get(self._chat.id, raw.id)
        if held and held.edited_at == message.edited_at and len(held.text) > len(message.text):
            return message._replace(text=held.text)
        whole = self._connection.ask_unless_refused(functions.messages.GetRichMessageRequest(self._peer, raw.id))
        texts = (text_of(it) for it in getattr(whole, "messages", ()) if it.id == raw.id)
        return message._replace(text=next(texts, "") or message.text)

    def _note_old_group(self, raw: Any) -> None:
        """The basic group that this supergroup once was holds the older history, and may not be in the chat list."""
        old = types.InputPeerChat(raw.action.chat_id)
        if known := self._archive.chats.all().get(-old.chat_id):
            self._archive.chats.put(replace(known, migrated_to=self._chat.id))
            return
        # Only those who were members before the upgrade can read it.
        newest = self._connection.ask_unless_refused(functions.messages.GetHistoryRequest(old, 0, None, 0, 1, 0, 0, 0))
        if newest and newest.messages:
            self._archive.chats.put(
                Chat(-old.chat_id, raw.action.title, "group", False, "account", None, self._chat.id, seconds(raw.date))
            )


def _ids(messages: Sequence[Any]) -> list[int]:
    return [message.id for message in messages]


def _wanted(page: Sequence[Any], since: int, held: Sequence[Span]) -> Sequence[Any]:
    """A page without its tail of messages that are older than was asked for and not held already."""
    end = len(page)
    while end and (last := page[end - 1]).date and last.date.timestamp() < since:
        if any(span.holds(last.id) for span in held):
            break
        end -= 1
    return page[:end]


def _covered(page: Sequence[Any], wanted: Sequence[Any], offset: int, since: int) -> Span:
    """The ids that a page accounts for. Only an empty page, never a short one, proves the start of the chat."""
    high = offset - 1 if offset else max(_ids(page), default=0)
    if len(wanted) < len(page):
        return Span(page[len(wanted)].id + 1, high, since)
    if not page or page[-1].id <= _FIRST_ID:
        return Span(_FIRST_ID, high, 0)
    # More messages of the same second may lie just below.
    return Span(page[-1].id, high, min((int(it.date.timestamp()) + 1 for it in page if it.date), default=LAST_ID))
