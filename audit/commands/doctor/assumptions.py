"""What this program assumes about Telegram, set against what the last pull found."""

from collections.abc import Iterator, Mapping

from audit.archive import Archive
from audit.commands.doctor.check import Check
from audit.home.scope import room_title
from audit.model.history import GENERAL, NO_TOPIC, RoomKey, Watermark
from audit.text.phrases import count, listing


def compare(archive: Archive) -> Iterator[Check]:
    reach = archive.chats.reach()
    if pulled := {id: it.until for id, it in reach.items() if it.until and archive.spans.of_chat(id)}:
        yield from _unread(archive, pulled)
        yield _topics(archive, pulled)
        yield _text(archive)


def _unread(archive: Archive, pulled: Mapping[int, int]) -> Iterator[Check]:
    """Computed unread against the server's count, room by room."""
    chats, topics = archive.chats.all(), archive.chats.topics()
    marks = [
        mark
        for chat_id, until in pulled.items()
        for room, mark in archive.watermarks.latest(until).items()
        if room.chat_id == chat_id
        and chats[chat_id].has_topics == (room.topic_id != NO_TOPIC)
        and not (room in topics and topics[room].deleted)
    ]
    comparable = [mark for mark in marks if _comparable(mark, archive)]
    agreeing = 0
    for mark in comparable:
        unread, service = archive.messages.count_unread(mark)
        # Whether the server counts service messages is itself unknown, so either reading agrees.
        if mark.server_unread in (unread, unread + service):
            agreeing += 1
            continue
        title = room_title(mark.room, chats[mark.room.chat_id], topics)
        yield Check(
            "unread",
            "warning",
            f"{title}: {unread:,} computed, but Telegram counts {mark.server_unread:,}. "
            "Reports use the computed number; open the room on your phone to see which is right.",
        )
    detail = f"Computed and server counts agree in {agreeing:,} of {count(len(comparable), 'room')}."
    if skipped := len(marks) - len(comparable):
        detail += f" Not compared: {count(skipped, 'room')} never opened, or unread from before the archive starts."
    yield Check("unread", "ok" if agreeing == len(comparable) > 0 else "note", detail)


def _comparable(mark: Watermark, archive: Archive) -> bool:
    newest = archive.spans.of_chat(mark.room.chat_id)[:1]
    all_held = any(span.low <= mark.read_up_to + 1 for span in newest)
    return all_held and not mark.never_opened and mark.server_unread is not None


def _topics(archive: Archive, pulled: Mapping[int, int]) -> Check:
    chats, listed = archive.chats.all(), archive.chats.topics()
    unlisted = [
        f"topic {topic_id} of {chats[chat_id].title}"
        for chat_id in pulled
        if chats[chat_id].has_topics
        for topic_id in sorted(archive.messages.live_topics(chat_id) | {GENERAL})
        if RoomKey(chat_id, topic_id) not in listed
    ]
    if unlisted:
        return Check("topics", "warning", f"Telegram did not list {listing(unlisted)}, so unread there is unknown.")
    return Check("topics", "ok", "Every message is in a topic that Telegram lists.")


def _text(archive: Archive) -> Check:
    if blank := archive.messages.count_blank():
        detail = f"No text or media could be read from {count(blank, 'message')}. A newer forum-audit may read them."
        return Check("text", "warning", detail)
    return Check("text", "ok", "Every message has text or media.")
