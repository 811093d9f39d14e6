"""`volume`: who fills each room."""

import sys
from pathlib import Path

import click

from audit.cli.options import brief_option, json_option, query_options
from audit.cli.output import StatusLine, exit_if_gaps, say
from audit.cli.report import report_name
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.model.volume import Volume
from audit.text.files import write_text
from audit.text.phrases import listing


@click.command("volume")
@query_options()
@click.option("--share", is_flag=True, help="Write a one-page brief of the named rooms that is safe to give a client.")
@click.option("--csv", "as_csv", is_flag=True, help="Write the tables to reports/ as CSV files.")
@brief_option
@json_option
@click.pass_obj
def volume(workspace: Workspace, query: Query, share: bool, as_csv: bool, brief: bool, as_json: bool) -> None:
    """Show who fills each room, and where bots outshout a person.

    Covers every room that holds a person other than you, and any room that you name, against the period before.

    \b
    Example:
      forum-audit volume
      forum-audit volume --room "Acme Shop" --share
    """
    from audit.commands.volume.check import run_volume
    from audit.commands.volume.document import volume_json
    from audit.commands.volume.page import volume_page
    from audit.commands.volume.share import require_names
    from audit.render.document import write_json
    from audit.render.markdown import render_markdown
    from audit.render.terminal import print_page

    if share:
        require_names(query)
    measured = run_volume(workspace, query)
    name, gaps = report_name("volume", workspace, query), measured.audit.coverage.gaps
    if share:
        written = [*_write_brief(measured, workspace, query), *(f"Gap: {gap.reason}" for gap in gaps)]
    else:
        path = write_text(workspace.report_path(f"{name}.md"), render_markdown(volume_page(measured)))
        written = [f"\nWhole report: {path}"]
    if as_csv:
        written += (f"Table, not for sharing: {it}" for it in _write_tables(measured, workspace, name))

    StatusLine.clear()
    if as_json:
        write_json(volume_json(measured, brief=brief), sys.stdout.write)
    elif not share:
        print_page(volume_page(measured, brief=brief))
    tell = workspace.progress.note if as_json else say
    tell("\n".join(written))
    exit_if_gaps(gaps)


def _write_brief(measured: Volume, workspace: Workspace, query: Query) -> list[str]:
    """Returns the lines that tell the owner what they are about to hand over."""
    from audit.commands.volume.share import make_brief, render_brief

    brief = make_brief(measured, query)
    path = write_text(workspace.report_path(f"{report_name('brief', workspace, query)}.html"), render_brief(brief))
    held = {
        "Rooms": [it.title for it in brief.rooms],
        "People": brief.names(bots=False),
        "Bots": brief.names(bots=True),
    }
    return [
        f"Brief to share: {path}",
        *(f"  {label}: {listing(names, len(names)) or 'none'}" for label, names in held.items()),
        "  It holds names and counts only: no message text, job names or findings.",
    ]


def _write_tables(measured: Volume, workspace: Workspace, name: str) -> list[Path]:
    from audit.commands.volume.tables import render_csv, volume_tables

    tables = volume_tables(measured).items()
    return [write_text(workspace.report_path(f"{name}-{kind}.csv"), render_csv(table)) for kind, table in tables]
