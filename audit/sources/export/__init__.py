"""Telegram Desktop's JSON exports, of one chat or of a whole account.

The file is read to its end before the archive is touched. So its keys may come in any order, and a file that turns
out to be damaged imports nothing.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

from audit.archive import Archive
from audit.home.workspace import Workspace
from audit.model.history import Identity, Sender
from audit.progress import Progress
from audit.sources.export.contents import Export
from audit.sources.export.people import name_bots, owner_of, senders_of
from audit.sources.export.reader import HOW_TO_EXPORT, read_export
from audit.sources.export.storing import ChatImport, ImportedChat
from audit.text.files import private_folder
from audit.text.phrases import count, listing


@dataclass(frozen=True, slots=True)
class Imported:
    owner_id: int | None
    chats: tuple[ImportedChat, ...]
    """Largest first."""
    senders: tuple[tuple[Sender, int], ...]
    """With the number of their messages, loudest first."""
    notes: tuple[str, ...]
    """What the export lacks, as sentences."""


def import_export(workspace: Workspace, path: Path, bots: Sequence[str]) -> Imported:
    """Add an export, given as its file or its folder, to the archive: all of it, or nothing."""
    # The scratch file holds private text and can be large, so it lives beside the archive. It has no name there.
    with TemporaryFile(dir=private_folder(workspace.archive_path.parent)) as scratch:
        export = read_export(path, scratch, workspace.zone(), workspace.progress)
        with workspace.archive() as archive:
            owner_id = _claim(archive, export)
            for chat in export.chats:
                archive.senders.put(senders_of(chat, owner_id), "export")
            name_bots(archive, bots)
            chats = sorted(_store(archive, export, owner_id, workspace.progress), key=lambda chat: -chat.messages)
            return Imported(owner_id, tuple(chats), _senders(archive, export), tuple(_notes(export, chats)))


def _claim(archive: Archive, export: Export) -> int | None:
    """The owner's id. An export of one group does not give it, but the archive may know."""
    if owner_id := owner_of(export):
        archive.state.claim(Identity("export", owner_id, name=export.owner_name))
        if owner_id not in archive.senders.declared():
            archive.senders.put([Sender(owner_id, export.owner_name or "You", "owner")], "export")
    identity = archive.state.identity()
    return identity.user_id if identity else None


def _store(archive: Archive, export: Export, owner_id: int | None, progress: Progress) -> Iterator[ImportedChat]:
    done, total = 0, sum(chat.history.written.total() for chat in export.chats)

    def advance(messages: int) -> None:
        nonlocal done
        done += messages
        progress.step("Storing messages", done, total)

    known = archive.chats.all()
    for chat in export.chats:
        yield ChatImport(archive, chat, known, owner_id).store(whole_account=export.whole_account, advance=advance)


def _senders(archive: Archive, export: Export) -> tuple[tuple[Sender, int], ...]:
    written: Counter[int] = Counter()
    for chat in export.chats:
        for sender_id, messages in chat.history.written.items():
            written[sender_id or chat.id] += messages
    known = archive.senders.declared()
    return tuple((known[sender_id], messages) for sender_id, messages in written.most_common())


def _notes(export: Export, chats: Sequence[ImportedChat]) -> Iterator[str]:
    if only_own := [chat.title for chat in chats if chat.only_own] + export.empty_groups:
        yield (
            f"This whole-account export holds only your own messages in {listing(only_own)}: by default, Telegram "
            f"leaves out what others wrote in groups, alerts included. {HOW_TO_EXPORT}"
        )
    for chat in chats:
        if chat.only_topic:
            yield (
                f"This export looks like one topic of {chat.title}, {chat.only_topic}. From a start date, a whole "
                'public forum can look the same. Reports name the other topics as a gap until you use "Export chat '
                'history" in the forum itself, with no start date.'
            )
    if unknown := sum(chat.topic_unknown for chat in chats):
        yield (
            f"The topic of {count(unknown, 'message')} is unknown, because the export lacks the start of their reply "
            "chain. An export with no start date places all but the replies to deleted messages and to other chats."
        )
    if holes := [chat.title for chat in chats if chat.leaves_hole]:
        yield (
            f"This export does not join the earlier one of {listing(holes)}, so only the later stretch counts as "
            "covered. Export both stretches and the time between them in one file to close the hole."
        )
    if unsupported := sum(len(chat.history.unsupported) for chat in export.chats):
        yield f"Telegram Desktop could not export {count(unsupported, 'message')}. Update it and export again."
    if export.other_types:
        yield f"Left out: {count(export.other_types.total(), 'chat')} of type {listing(list(export.other_types))}."
