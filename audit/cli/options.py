"""The options that commands share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from audit.home.query import Query

Command = Callable[..., Any]
_NAMED = "title, id, @name or link. Repeatable."
_QUERY = {
    "chats": click.option("--chat", "chats", multiple=True, metavar="CHAT", help=f"Only this chat: {_NAMED}"),
    "rooms": click.option("--room", "rooms", multiple=True, metavar="ROOM", help=f"Only this room: {_NAMED}"),
    "since": click.option("--since", metavar="WHEN", help="Start: 7d, yesterday, 2026-11, 1 Nov. Default: 30 days."),
    "until": click.option("--until", metavar="WHEN", help="End, exclusive. Default: now."),
    "tz": click.option("--tz", metavar="ZONE", help="Time zone, such as Europe/Berlin."),
    "offline": click.option("--offline", is_flag=True, help="Use the archive only; do not connect."),
    "judge": click.option(
        "--judge", metavar="JUDGE", help="`embedded` (default), `deep`, `command`, or PROVIDER:MODEL."
    ),
}

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document and nothing else.")
brief_option = click.option("--brief", is_flag=True, help="Only the headline and what matters most.")


def query_options(*, without: tuple[str, ...] = ()) -> Callable[[Command], Command]:
    """Add the shared options to a command, which receives them as one argument, `query`."""
    names = [name for name in _QUERY if name not in without]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_query(*args: Any, **options: Any) -> Any:
            query = Query(**{name: options.pop(name) for name in names})
            return command(*args, query=query, **options)

        decorated: Command = with_query
        for name in reversed(names):
            decorated = _QUERY[name](decorated)
        return decorated

    return decorate
