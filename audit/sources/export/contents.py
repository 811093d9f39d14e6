"""What an export holds, once it has been read to its end. The entries themselves wait on disk."""

import pickle
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import IO, Any

from audit.model.history import CHANNEL_OFFSET, ChatKind, Topic
from audit.sources.export import entries
from audit.sources.export.entries import BadField, ExportEntry
from audit.sources.export.topics import ReplyChains

_BATCH_ENTRIES, _BATCH_CHARACTERS = 1000, 1_000_000
_KINDS: dict[str, ChatKind] = {
    "private_supergroup": "supergroup",
    "public_supergroup": "supergroup",
    "private_group": "group",
    "private_channel": "channel",
    "public_channel": "channel",
    "bot_chat": "bot",
    "personal_chat": "private",
    "saved_messages": "private",
}


class Spool:
    """One chat's entries, in a scratch file that all chats share and that only this process can reach."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._waiting: list[ExportEntry] = []
        self._characters = 0
        self._offsets: list[int] = []

    def add(self, entry: ExportEntry) -> None:
        self._waiting.append(entry)
        self._characters += len(entry.text)
        if len(self._waiting) == _BATCH_ENTRIES or self._characters > _BATCH_CHARACTERS:
            self.flush()

    def flush(self) -> None:
        self._offsets.append(self._file.tell())
        pickle.dump(self._waiting, self._file)
        self._waiting, self._characters = [], 0

    def batches(self) -> Iterator[list[ExportEntry]]:
        for offset in self._offsets:
            self._file.seek(offset)
            yield pickle.load(self._file)


class ExportedHistory:
    """A chat's entries, and what can be learnt from them only once all are read."""

    def __init__(self, scratch: IO[bytes]) -> None:
        self.spool = Spool(scratch)
        self.chains = ReplyChains()
        self.names: dict[int | None, str | None] = {}
        self.written: Counter[int | None] = Counter()
        """By sender, service entries aside."""
        self.unsupported: list[int] = []
        """The messages of which Desktop wrote only the id, or 0 where even that is missing."""
        self.ends: tuple[ExportEntry, ExportEntry] | None = None
        """The oldest and the newest."""
        self.last_written = 0
        """When the newest message was sent, service entries aside."""

    def add(self, entry: ExportEntry) -> None:
        self.spool.add(entry)
        self.chains.add(entry)
        self.names[entry.sender_id] = entry.sender or self.names.get(entry.sender_id)
        if entry.action is None:
            self.written[entry.sender_id] += 1
            self.last_written = max(self.last_written, entry.at)
        first, last = self.ends or (entry, entry)
        self.ends = (entry if entry.at < first.at else first, entry if entry.at >= last.at else last)


@dataclass(frozen=True, slots=True)
class ExportedChat:
    id: int
    name: str | None
    type: str
    kind: ChatKind
    history: ExportedHistory
    first: ExportEntry
    last: ExportEntry
    topic: Topic | None
    """Set if this looks like one topic of a forum. `name` is then likely to be the topic's."""
    may_be_topic: bool
    """Its header is like that of one topic, whatever its entries show."""

    @property
    def until(self) -> int:
        """Someone who joins a month after the last message does not make that month the period to audit."""
        return (self.history.last_written or self.last.at) + 1

    @property
    def title(self) -> str:
        if self.type == "saved_messages":
            return "Saved Messages"
        return self.name or f"Deleted {'account' if self.id > 0 else 'chat'} {self.id}"


@dataclass(slots=True)
class Export:
    chats: list[ExportedChat] = field(default_factory=list)
    whole_account: bool = False
    owner_id: int | None = None
    owner_name: str | None = None
    other_types: Counter[str] = field(default_factory=Counter)
    """Chats that are left out, such as Telegram's own for replies and verification codes."""
    empty_groups: list[str] = field(default_factory=list)
    """By name. A whole-account export holds nothing of a group in which the owner never wrote."""

    def add(self, header: Mapping[str, Any], history: ExportedHistory) -> None:
        if history.ends is None:
            if self.whole_account and str(header.get("type")).endswith("group") and header.get("name"):
                self.empty_groups.append(str(header["name"]))
            return
        type, bare = entries.field(header, "type", str), entries.field(header, "id", entries.peer_id)
        if type is None or bare is None:
            raise BadField(f"no `{'type' if type is None else 'id'}`")
        if type not in _KINDS:
            self.other_types[type] += 1
            return
        kind = _KINDS[type]
        marked = bare if bare < 0 or kind in ("bot", "private") else -bare if kind == "group" else CHANNEL_OFFSET - bare
        name, topic = entries.field(header, "name", str), None
        # "Export topic history" writes the topic's title, the forum's id and, whatever the forum is, this type.
        may_be_topic = type == "public_supergroup" and not self.whole_account
        if may_be_topic and (topic_id := history.chains.only_topic(name)):
            topic = Topic(marked, topic_id, str(name))
        self.chats.append(ExportedChat(marked, name, type, kind, history, *history.ends, topic, may_be_topic))
