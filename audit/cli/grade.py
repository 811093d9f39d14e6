"""`grade`: cards from a file, with no account."""

import sys
from pathlib import Path

import click

from audit.cli.options import json_option, query_options
from audit.cli.output import StatusLine, exit_if_gaps, print_json
from audit.errors import UsageError
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.text.jsonl import as_lines, read_input


@click.command("grade")
@click.argument("file", required=False, type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path))
@query_options(without=("chats", "rooms", "since", "until", "tz", "offline"))
@json_option
@click.pass_obj
def grade(workspace: Workspace, file: Path | None, query: Query, as_json: bool) -> None:
    """Grade cards from a file, with no account.

    Reads JSON lines that have a `text`, from FILE or standard input, and prints the same lines with `claimed`, `grade`,
    `confidence`, `verdict`, `quote` and `judge`.

    \b
    Example:
      echo '{"text": "CRITICAL: nightly backup finished"}' | forum-audit grade
    """
    from audit.commands.grade import grade_lines

    if file is None and sys.stdin.isatty():
        raise UsageError('Name a file of lines such as {"text": "the card"}, or pipe them in.')
    cards, gaps = grade_lines(workspace, *read_input(file or Path("-")), query.judge)
    if as_json:
        print_json({"format": 1, "cards": cards, "gaps": [gap._asdict() for gap in gaps]})
    else:
        StatusLine.clear()
        click.echo(as_lines(cards), nl=False)
    for gap in gaps:
        workspace.progress.note(gap.reason)
    exit_if_gaps(gaps)
