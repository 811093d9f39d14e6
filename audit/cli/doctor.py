"""`doctor`."""

from dataclasses import asdict

import click

from audit.cli.options import json_option, query_options
from audit.cli.output import print_json, say
from audit.home.query import Query
from audit.home.workspace import Workspace


@click.command("doctor")
@query_options(without=("rooms", "since", "until", "tz", "judge"))
@json_option
@click.pass_obj
def doctor(workspace: Workspace, query: Query, as_json: bool) -> None:
    """Check the set-up, and name the fix for each fault.

    It also pulls, to set the computed unread against Telegram's own count, room by room. The exit status is 1 if a
    check failed.

    \b
    Example:
      forum-audit doctor
    """
    from audit.commands.doctor import examine

    checks = []
    for check in examine(workspace, query):
        checks.append(check)
        if not as_json:
            say(f"{check.status:8} {check.name:12} {check.detail}")
    healthy = all(check.status != "failed" for check in checks)
    if as_json:
        print_json({"format": 1, "ok": healthy, "checks": list(map(asdict, checks))})
    if not healthy:
        raise click.exceptions.Exit(1)
