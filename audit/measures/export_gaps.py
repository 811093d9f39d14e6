"""What the imported exports are known to lack."""

from collections.abc import Iterator, Mapping

from audit.archive import Archive
from audit.model.audit import Gap
from audit.model.history import Reach, Scope
from audit.model.time import Window
from audit.text.phrases import count, moment


def export_gaps(archive: Archive, scope: Scope, reach: Mapping[int, Reach], window: Window) -> Iterator[Gap]:
    """Holes between exports and in them. Before the first and after the last, a chat may simply be quiet."""
    for chat in scope.chats.values():
        start = reach[chat.id].since if chat.origin == "export" else None
        if start and start < window.until and any(archive.messages.between(chat.id, window.since, start)):
            cause = f"the exports do not join before {moment(start, window)}"
            yield Gap(chat.id, f"{chat.title}: {cause}. Export the whole period in one file.")
        if lost := archive.unexported.count(chat.id, window):
            cause = f"Telegram Desktop could not export {count(lost, 'message')}"
            yield Gap(chat.id, f"{chat.title}: {cause}. Update it and export again.")
