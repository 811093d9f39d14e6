"""`gate`: a job's output passes through a policy before it is sent."""

import atexit
import gc
import os
import sys
import threading
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import click

from audit.cli.options import json_option
from audit.cli.output import print_json, say
from audit.cli.unattended import stderr_closed
from audit.commands.gate.passage import TIMEOUT_SECONDS, Call, Passage, let_through, pass_through
from audit.errors import UsageError
from audit.home.workspace import Workspace
from audit.text.files import standard_input

_FORMAT = 1


@click.command("gate")
@click.option("--source", required=True, metavar="NAME", help="The job that wrote the card.")
@click.option("--policy", type=click.Path(readable=False, path_type=Path), help="Instead of [policy] in audit.toml.")
@click.option("--quiet-token", default="[SILENT]", show_default=True, help="What to print in place of the card.")
@click.option("--shadow", is_flag=True, help="Record the decision, and let everything through.")
@click.option("--at", metavar="TIME", help="Decide as if it were this time, to try a timeline.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, 3600, min_open=True),
    default=TIMEOUT_SECONDS,
    show_default=True,
    metavar="SECONDS",
    help="Let the card through if there is no decision by then.",
)
@json_option
@click.pass_obj
def gate(
    workspace: Workspace,
    source: str,
    policy: Path | None,
    quiet_token: str,
    shadow: bool,
    at: str | None,
    timeout: float,
    as_json: bool,
) -> None:
    """Let a job's card through only if it deserves to interrupt.

    One card comes in on standard input. It goes out unchanged, or the quiet token does, with exit status 0 either way.
    Doubt speaks, and so does any failure, a wrong option too. `replay --adopt` sets the policy.

    \b
    Example:
      ./check-backups.sh | forum-audit gate --source backups --quiet-token ''
    """
    atexit.register(gc.freeze)  # Python's last search for garbage would keep the job waiting for 0.1 s
    card = _card(click.get_current_context())
    threads = threading.active_count()
    with stderr_closed():
        passage = pass_through(workspace, card, Call(source, policy, shadow, at, timeout))
        _answer(passage, card, as_json, quiet_token)
        if passage.error:
            click.echo(passage.error, err=True)  # only a terminal shows this
            if threading.active_count() > threads and sys.stdout is sys.__stdout__:
                os._exit(0)  # Python would wait for the work that timed out, and the job for Python


def spare_card(ctx: click.Context, words: Sequence[str], error: Exception) -> bool:
    """Let the card of a call that went wrong through. False if none was piped in, so that there is nothing to lose."""
    if sys.stdin.isatty() or not (card := _card(ctx)):
        return False
    cause = UsageError(error.format_message()) if isinstance(error, click.ClickException) else error
    passage = let_through(ctx.find_object(Workspace), card, Call("", shadow="--shadow" in words), cause)
    _answer(passage, card, "--json" in words)
    click.echo(f"The gate let the card through unread. {passage.error}", err=True)
    return True


def _card(ctx: click.Context) -> bytes:
    """Standard input can be read only once."""
    if "card" not in ctx.meta:
        ctx.meta["card"] = standard_input()
    return bytes(ctx.meta["card"])


def _answer(passage: Passage, card: bytes, as_json: bool, quiet_token: str = "") -> None:
    if as_json:
        print_json({"format": _FORMAT, **asdict(passage), "send": passage.send})
    elif passage.send:
        click.echo(card, nl=False)
    elif quiet_token:
        say(quiet_token)
