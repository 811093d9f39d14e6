"""`import`: a Telegram Desktop export into the archive."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

import click

from audit.cli.options import json_option
from audit.cli.output import print_json, say
from audit.home.workspace import Workspace
from audit.model.time import Window
from audit.text.phrases import clip, count, listing, period

if TYPE_CHECKING:
    from audit.sources.export import Imported

_CHATS_SHOWN = 10


@click.command("import")
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.option("--bot", "bots", multiple=True, metavar="NAME_OR_ID", help="A sender that is a machine. Repeatable.")
@json_option
@click.pass_obj
def import_(workspace: Workspace, file: Path, bots: tuple[str, ...], as_json: bool) -> None:
    """Add a Telegram Desktop JSON export to the archive. Needs no login.

    FILE is the export's result.json or its folder, of one chat or a whole account. An export does not say who is a
    bot: senders that write in a known format are recognised, and --bot names the rest.

    \b
    Example:
      forum-audit import ~/Downloads/ChatExport_2026-11-30 --bot "Deploy Bot"
    """
    from audit.sources.export import import_export

    imported = import_export(workspace, file, bots)
    if as_json:
        print_json(_document(imported, workspace.zone()))
    else:
        _print(imported, workspace.zone())


def _document(imported: "Imported", zone: ZoneInfo) -> dict[str, object]:
    chats = []
    for chat in imported.chats:
        span = Window(chat.since, chat.until, zone)
        times = {"since": span.local(span.since).isoformat(), "until": span.local(span.until).isoformat()}
        chats.append(asdict(chat) | times)
    return {
        "format": 1,
        "user_id": imported.owner_id,
        "messages": sum(chat.messages for chat in imported.chats),
        "new": sum(chat.new for chat in imported.chats),
        "chats": chats,
        "senders": [{"id": it.id, "name": it.name, "kind": it.kind, "messages": n} for it, n in imported.senders],
        "notes": imported.notes,
    }


def _print(imported: "Imported", zone: ZoneInfo) -> None:
    chats = imported.chats
    messages, new = sum(chat.messages for chat in chats), sum(chat.new for chat in chats)
    say(f"Imported {count(messages, 'message')} ({new:,} new) from {count(len(chats), 'chat')}.")
    for chat in chats[:_CHATS_SHOWN]:
        topics = f", {count(chat.topics, 'named topic')}" if chat.topics else ""
        span = period(Window(chat.since, chat.until, zone))
        say(f"  {clip(chat.title, 50)}: {count(chat.messages, 'message')}{topics}, {span}")
    if len(chats) > _CHATS_SHOWN:
        say(f"  and {len(chats) - _CHATS_SHOWN:,} more")
    for note in imported.notes:
        say(f"\n{note}")
    if unknown := [f"{clip(sender.name, 30)} ({n:,})" for sender, n in imported.senders if sender.kind == "unknown"]:
        say(f"\nThe export does not say whether these are bots: {listing(unknown)}.")
        say("Those that write in a known format are recognised. To name another, import again with --bot NAME.")
    say("\nNext: `forum-audit report`")
