"""`verify`: did the fix hold?"""

import click

from audit.cli.options import json_option, query_options
from audit.cli.output import exit_if_gaps, print_page, stream_json
from audit.errors import UsageError
from audit.home.query import Query
from audit.home.workspace import Workspace


@click.command("verify")
@click.argument("condition", required=False)
@click.option("--fixed-at", metavar="WHEN", help="When the fix was made. Default: your last `rule --fixed` on it.")
@query_options()
@json_option
@click.pass_obj
def verify(workspace: Workspace, query: Query, condition: str | None, fixed_at: str | None, as_json: bool) -> None:
    """Check whether your fixes held.

    Alone, it lists every fix that you recorded with `rule --fixed`.

    CONDITION is an id, or the link to one of its cards. The answer is held, relapsed, replaced by another fault, or
    cannot tell. Without --since, the period reaches back at least 14 days before the fix.

    \b
    Examples:
      forum-audit verify
      forum-audit verify 3f9a1c2e --fixed-at "2026-11-16 09:00"
    """
    from audit.commands.verify.fixes import run_fixes
    from audit.commands.verify.outcome import run_verify
    from audit.commands.verify.view import fixes_json, fixes_page, verify_json, verify_page

    if condition is None:
        if fixed_at is not None:
            raise UsageError("--fixed-at is for one fix. Name its condition too, by id or by the link to a card.")
        fixes = run_fixes(workspace, query)
        stream_json(fixes_json(fixes)) if as_json else print_page(fixes_page(fixes))
        return exit_if_gaps(fixes.audit.coverage.gaps)
    found = run_verify(workspace, query, condition, fixed_at)
    stream_json(verify_json(found)) if as_json else print_page(verify_page(found))
    return exit_if_gaps(found.audit.coverage.gaps)
