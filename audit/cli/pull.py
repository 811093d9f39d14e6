"""`pull`."""

from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from audit.cli.options import json_option, query_options
from audit.cli.output import exit_if_gaps, print_json, say
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.model.time import Window
from audit.text.phrases import count, day

if TYPE_CHECKING:
    from audit.sources.account import PulledChat, PullResult


@click.command("pull")
@query_options(without=("until", "offline", "judge"))
@json_option
@click.pass_obj
def pull(workspace: Workspace, query: Query, as_json: bool) -> None:
    """Update the archive from your account, without marking anything read.

    \b
    Example:
      forum-audit pull --since 90d
    """
    from audit.sources import account

    window = query.window(workspace)
    with workspace.archive() as archive:
        result = account.pull(workspace, archive, query, window.since)
        query.scope(workspace, archive)  # A mistyped --room can be told only now that the topics are known.
    if as_json:
        print_json(_document(result, window))
    else:
        for pulled in result.chats:
            say(_line(pulled, window))
        if not result.chats:
            say("This account has no forum to pull. Name another chat with --chat; `forum-audit rooms` lists them.")
    exit_if_gaps(result.problems)


def _line(pulled: "PulledChat", window: Window) -> str:
    new, reach = count(pulled.new_messages, "new message"), pulled.reach
    if reach.problem:
        return f"{pulled.chat.title}: incomplete, with {new}. {reach.problem}"
    return f"{pulled.chat.title}: {new}, complete from {day(reach.since, window) if reach.since else 'its start'}."


def _document(result: "PullResult", window: Window) -> dict[str, object]:
    from audit.render.document import iso

    return {
        "format": 1,
        "identity": asdict(result.identity),
        "chats": [
            {
                "chat_id": it.chat.id,
                "title": it.chat.title,
                "new_messages": it.new_messages,
                "since": iso(it.reach.since, window),
                "until": iso(it.reach.until, window),
                "problem": it.reach.problem,
            }
            for it in result.chats
        ],
    }
