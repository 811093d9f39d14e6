"""`triage`: the owner's word, one key a condition."""

import sys

import click

from audit.cli.options import query_options
from audit.cli.output import StatusLine, exit_if_gaps, say
from audit.errors import UsageError
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.render.page import gap_lines


@click.command("triage")
@query_options()
@click.pass_obj
def triage(workspace: Workspace, query: Query) -> None:
    """Settle the listed and the doubtful conditions, one key each.

    Each screen shows what happened, the worst card and a typical one. Answers are stored as rulings at once, so you
    can quit at any time and resume later.

    \b
    Example:
      forum-audit triage
    """
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError(
            "`triage` needs a terminal. Without one, `forum-audit docket` writes the same cases as JSON lines, "
            "and `forum-audit rule --from FILE` takes the answers."
        )
    from audit.commands.triage.screen import Dialogue
    from audit.commands.triage.session import Triage
    from audit.commands.triage.view import farewell

    session = Triage(workspace, query)
    before = session.audit
    if session.queue:
        StatusLine.clear()
        Dialogue(session).run()
        say(farewell(session.answers, before, session.audit))
    else:
        say("Nothing waits for your word.")
    for line in gap_lines(before.coverage.gaps):
        workspace.progress.note(line)
    exit_if_gaps(before.coverage.gaps)
