"""Reading an export file to its end, and naming what is wrong with one that cannot be read."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from io import BufferedReader
from pathlib import Path
from typing import IO, Any
from zoneinfo import ZoneInfo

import ijson

from audit.errors import AuditError
from audit.progress import Progress
from audit.sources.export.contents import Export, ExportedHistory
from audit.sources.export.entries import BadField, field, id_of, peer_id, read_entry
from audit.sources.export.stream import Event, PastLimit, Stream

LARGEST_EXPORT_GB = 20

HOW_TO_EXPORT = (
    'In Telegram Desktop, open the chat, choose "Export chat history" from its menu, set the format to JSON, '
    "and import the result.json that it writes."
)


def read_export(path: Path, scratch: IO[bytes], zone: ZoneInfo, progress: Progress) -> Export:
    """`zone` is for old exports, whose times are on the exporter's wall clock."""
    path = _export_in(path) if path.is_dir() else path
    size = path.stat().st_size
    if size > LARGEST_EXPORT_GB * 2**30:
        raise AuditError(f"{path} is larger than {LARGEST_EXPORT_GB} GB. Export one chat or one year at a time.")
    with path.open("rb") as file:
        _check_opening(file, path)
        reader = _Reader(Stream(file), scratch, zone, progress, size)
        try:
            export = reader.read()
        except (_NotAnExport, PastLimit, BadField, ijson.JSONError, UnicodeError) as error:
            raise _refusal(path, reader.explain(error)) from None
    if not export.chats:
        raise _refusal(path, "is an export that holds no messages")
    return export


def _refusal(path: Path, problem: str) -> AuditError:
    return AuditError(f"{path} {problem}. Nothing was imported. {HOW_TO_EXPORT}")


def _export_in(folder: Path) -> Path:
    for name in ("result.json", "messages.html", "export_results.html"):
        if (folder / name).is_file():
            return folder / name
    raise _refusal(folder, "is a folder with no result.json in it")


def _check_opening(file: BufferedReader, path: Path) -> None:
    """Leaves the file just after its byte order mark, if it has one."""
    if file.peek().startswith(BOM_UTF8):
        file.read(len(BOM_UTF8))
    head = file.peek()
    if not head:
        raise _refusal(path, "is empty")
    if head.lstrip().startswith(b"<"):
        raise _refusal(path, "is an HTML export, and only a JSON export can be read")
    if b"\0" in head[:16]:
        raise _refusal(path, "is not UTF-8 text. If it was zipped or saved in another encoding, undo that")
    if head.lstrip()[:1] not in b"{[":
        start = head.lstrip().splitlines()[0][:20].decode(errors="replace")
        raise _refusal(path, f"is not JSON: it begins with {start!r}, where an export has an opening brace")


class _NotAnExport(Exception):
    """The JSON is sound, and has neither `messages` nor `chats`."""


class _Reader:
    def __init__(self, stream: Stream, scratch: IO[bytes], zone: ZoneInfo, progress: Progress, size: int) -> None:
        self._stream = stream
        self._scratch = scratch
        self._zone = zone
        self._progress = progress
        self._size = size
        self._export = Export()
        self._recognised = False
        self._reading = "its header"
        self._last_id: int | None = None

    def read(self) -> Export:
        self._chat(self._outside_account(self._stream.document()))
        if not self._recognised:
            raise _NotAnExport
        return self._export

    def explain(self, error: Exception) -> str:
        """What is wrong, to complete the sentence "The file ..."."""
        where = "before its first message" if self._last_id is None else f"after message {self._last_id}"
        if isinstance(error, _NotAnExport):
            return "is JSON, but not a Telegram export: it has no list of `messages` or `chats`"
        if isinstance(error, PastLimit):
            return f"{error} ({where}), which no export does"
        if isinstance(error, BadField):
            return f"is not as Telegram writes an export: {self._reading} has {error}"
        if self._stream.exhausted:
            return f"is cut off {where}: the export or its copy did not finish"
        if isinstance(error, UnicodeError) or "UTF8" in str(error):
            return f"is not UTF-8 text ({where})"
        return f"is not valid JSON {where} ({str(error).splitlines()[0].rstrip('.')}): it was edited or damaged"

    def _outside_account(self, members: Iterator[tuple[str, Event]]) -> Iterator[tuple[str, Event]]:
        """Read the members that a whole-account export has, and pass on the rest, which may be a single chat's."""
        for key, first in members:
            if key in ("chats", "left_chats"):
                self._chat_list(first)
            elif key == "personal_information":
                self._owner(self._stream.value(first))
            else:
                yield key, first

    def _owner(self, about: Any) -> None:
        self._reading = "`personal_information`"
        if isinstance(about, dict):
            self._export.owner_id = field(about, "user_id", peer_id)
            names = (field(about, key, str) for key in ("first_name", "last_name"))
            self._export.owner_name = " ".join(filter(None, names)) or None

    def _chat_list(self, first: Event) -> None:
        for key, value in self._stream.members(first):
            if key != "list":
                self._stream.skip(value)
                continue
            self._recognised = self._export.whole_account = True
            for chat in self._stream.items(value):
                self._chat(self._stream.members(chat))

    def _chat(self, members: Iterator[tuple[str, Event]]) -> None:
        header, history = {}, ExportedHistory(self._scratch)
        for key, first in members:
            if key == "messages" and first[0] == "start_array":
                self._recognised = True
                self._entries(first, history)
            elif key in ("id", "name", "type"):
                header[key] = self._stream.value(first)
            else:
                self._stream.skip(first)
        self._reading = f"the chat {header['name']!r:.60}" if header.get("name") else "a chat"
        self._export.add(header, history)

    def _entries(self, first: Event, history: ExportedHistory) -> None:
        for number, item in enumerate(self._stream.items(first), 1):
            raw = self._stream.value(item)
            if not isinstance(raw, dict):
                raw = {}
            self._reading = f"message {raw['id']!s:.20}" if raw.get("id") else f"entry {number} of `messages`"
            if raw.get("type") == "unsupported":
                history.unsupported.append(id_of(raw) if "id" in raw else 0)
                continue
            entry = read_entry(raw, self._zone)
            history.add(entry)
            self._last_id = entry.id
            if number % 1000 == 0:
                self._progress.step("Reading the export (MB)", self._stream.position >> 20, self._size >> 20)
        history.spool.flush()
