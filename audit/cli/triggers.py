"""`triggers`: test alarm words against the grades."""

from pathlib import Path

import click

from audit.cli.options import json_option, query_options
from audit.cli.output import exit_if_gaps, print_page, stream_json
from audit.home.query import Query
from audit.home.workspace import Workspace


@click.command("triggers")
@click.argument("keywords", nargs=-1, metavar="[TRIGGER]...")
@click.option(
    "--file",
    "files",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Triggers, one to a line. Repeatable.",
)
@query_options()
@json_option
@click.pass_obj
def triggers(
    workspace: Workspace, query: Query, keywords: tuple[str, ...], files: tuple[Path, ...], as_json: bool
) -> None:
    """Test alarm words: how many matches were real, and what they miss.

    Tests the alarm words and emoji that the fleet uses, and any of your own. A trigger is plain text, matched as whole
    words in any case. Put re: in front to make it a regular expression.

    \b
    Examples:
      forum-audit triggers
      forum-audit triggers urgent "disk full" 're:fail(ed|ure)'
      forum-audit triggers --file keywords.txt
    """
    from audit.commands.triggers.keywords import supplied_triggers
    from audit.commands.triggers.scoring import try_triggers
    from audit.commands.triggers.view import triggers_json, triggers_page
    from audit.pipeline import run_audit

    supplied = supplied_triggers(keywords, files)
    test = try_triggers(run_audit(workspace, query), supplied, workspace.config.markers)
    stream_json(triggers_json(test)) if as_json else print_page(triggers_page(test))
    exit_if_gaps([*test.audit.coverage.gaps, *test.stopped])
