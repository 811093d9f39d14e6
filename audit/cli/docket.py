"""`docket`: cases out for another reader to grade."""

from pathlib import Path

import click

from audit.cli.options import json_option, query_options
from audit.cli.output import StatusLine, exit_if_gaps, print_json
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.render.page import gap_lines
from audit.text.files import write_text
from audit.text.jsonl import as_lines
from audit.text.phrases import count


@click.command("docket")
@click.option("--all", "everything", is_flag=True, help="Every distinct card of every condition.")
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="Write the lines to this file.")
@query_options()
@json_option
@click.pass_obj
def docket(workspace: Workspace, query: Query, everything: bool, output: Path | None, as_json: bool) -> None:
    """Write out the doubtful cases for your own agent to grade.

    One JSON line for each condition that needs you, is in doubt or has reopened, with secrets masked. The reader sets
    `grade` on each card or on the line, and `rule --from` takes the file back.

    \b
    Example:
      forum-audit docket --output docket.jsonl
    """
    from audit.commands.docket.cases import write_docket

    output = None if output == Path("-") else output
    if output:
        workspace.check_output(output)
    dossiers, conditions, gaps = write_docket(workspace, query, everything=everything)
    if output:
        write_text(output, as_lines(dossiers))
    if as_json:
        print_json({"format": 1, "dossiers": dossiers, "gaps": [gap._asdict() for gap in gaps]})
    elif not output:
        StatusLine.clear()
        click.echo(as_lines(dossiers), nl=False)

    chosen = f"{len(dossiers):,} of {count(conditions, 'condition')}"
    if dossiers:
        back = f"Once `grade` is filled in: {workspace.command('rule', '--from', output or 'FILE', '--by', 'NAME')}"
        workspace.progress.note(f"Wrote {chosen}{f' to {output}' if output else ''}. {back}")
    else:
        workspace.progress.note(
            f"Wrote {chosen}." + ("" if everything else " None needs a second reading; --all writes the rest.")
        )
    for line in gap_lines(gaps):
        workspace.progress.note(line)
    exit_if_gaps(gaps)
