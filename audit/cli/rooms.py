"""`rooms`."""

import click

from audit.cli.options import json_option, query_options
from audit.cli.output import exit_if_gaps, print_json, say
from audit.commands.rooms import ChatRow, ListedRoom, kind_of, list_rooms
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.text.phrases import clip

_TITLE_WIDTH = 40


@click.command("rooms")
@query_options(without=("rooms", "since", "until", "tz", "judge"))
@json_option
@click.pass_obj
def rooms(workspace: Workspace, query: Query, as_json: bool) -> None:
    """List chats and topics, with their unread and mute state.

    The unread counts are Telegram's own, whatever the age of the messages. No history is read.

    \b
    Example:
      forum-audit rooms --chat Fleet
    """
    chats = list_rooms(workspace, query)
    if as_json:
        print_json(
            {
                "format": 1,
                "chats": list(map(_chat_document, chats)),
                "rooms": [_room_document(listed, room) for listed in chats for room in listed.rooms],
            }
        )
    else:
        for listed in chats:
            _print_chat(listed)
        if not chats:
            say("This account is in no group or channel, and has no chat with a bot.")
        if not all(listed.audited for listed in chats):
            say("\n* Audited by default. Name any other with --chat, or choose again with `forum-audit login`.")
    exit_if_gaps([listed for listed in chats if listed.problem])


def _print_chat(listed: ChatRow) -> None:
    from rich.cells import set_cell_size

    chat = listed.chat
    heading = f"{'*' if listed.audited else ' '} {clip(chat.title, 80)} ({kind_of(chat)}, {chat.id})"
    say(heading if chat.has_topics else f"{heading}: {_state(listed.rooms[0])}")
    if listed.problem:
        say(f"    Could not be read. {listed.problem}")
    for room in listed.rooms:
        if room.topic:
            title = set_cell_size(clip(room.topic.title, _TITLE_WIDTH), _TITLE_WIDTH)
            say(f"  {room.topic.id:>7}  {title}  {_state(room)}")


def _state(room: ListedRoom) -> str:
    mark, topic = room.mark, room.topic
    if mark and mark.never_opened:
        unread = "never opened"
    else:
        unread = f"{mark.server_unread:,} unread" if mark and mark.server_unread is not None else "unread unknown"
    flags = {"muted": mark and mark.muted, "closed": topic and topic.closed, "hidden": topic and topic.hidden}
    return ", ".join([unread, *(name for name, holds in flags.items() if holds)])


def _chat_document(listed: ChatRow) -> dict[str, object]:
    chat = listed.chat
    return {
        "chat_id": chat.id,
        "title": chat.title,
        "kind": chat.kind,
        "has_topics": chat.has_topics,
        "audited": listed.audited,
        "problem": listed.problem,
    }


def _room_document(listed: ChatRow, room: ListedRoom) -> dict[str, object]:
    mark, topic = room.mark, room.topic
    return {
        "chat_id": listed.chat.id,
        "topic_id": topic and topic.id,
        "title": (topic or listed.chat).title,
        # Telegram's count for a room that was never opened means nothing.
        "unread": mark.server_unread if mark and not mark.never_opened else None,
        "never_opened": mark and mark.never_opened,
        "muted": mark and mark.muted,
        "closed": topic and topic.closed,
        "hidden": topic and topic.hidden,
    }
