"""`volume`: who fills each room."""

from dataclasses import replace
from pathlib import Path

import click

from audit.cli.one_value import OneValue
from audit.cli.options import brief_option, json_option, query_options
from audit.cli.output import exit_if_gaps, print_page, say, stream_json
from audit.cli.report import report_name
from audit.errors import UsageError
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.model.volume import Volume
from audit.render.page import gap_lines
from audit.text.files import write_text


@click.command("volume")
@click.option("--owner", cls=OneValue, metavar="NAME", help="Only this owner's rooms, by [owners] in audit.toml.")
@click.option("--all-accounts", is_flag=True, help="Join every login in the home, with each reader's unread and mute.")
@query_options()
@click.option("--share", is_flag=True, help="Write a brief of the named rooms that is safe to give a client.")
@click.option(
    "--include",
    multiple=True,
    type=click.Choice(["incidents", "fixes", "change"], case_sensitive=False),
    help="With --share: add real faults, fixes that held, or the proposed change. Repeatable.",
)
@click.option("--csv", "as_csv", is_flag=True, help="Write the tables to reports/ as CSV files.")
@brief_option
@json_option
@click.pass_obj
def volume(
    workspace: Workspace,
    query: Query,
    owner: str | None,
    all_accounts: bool,
    share: bool,
    include: tuple[str, ...],
    as_csv: bool,
    brief: bool,
    as_json: bool,
) -> None:
    """Show who fills each room, and prepare a client meeting.

    Compares all owners against the period before, and covers every room that holds a person other than you. With
    --owner it adds that client's weeks, faults and unanswered messages, and what to change.

    \b
    Examples:
      forum-audit volume
      forum-audit volume --owner Robin --all-accounts
      forum-audit volume --owner "Robin Specimen" --share --include incidents
    """
    from audit.commands.volume.check import VolumeQuery, run_volume
    from audit.commands.volume.document import volume_json
    from audit.commands.volume.page import volume_page

    if include and not share:
        raise UsageError("--include adds to the page that --share writes. Add --share.")
    if share and not (query.rooms or query.chats or owner):
        raise UsageError("--share holds only the rooms that you name. Add --room ROOM or --owner NAME.")
    measured = run_volume(workspace, VolumeQuery(query, owner, all_accounts, share))
    # Another selection gets another file. The name of one that is handed over must not say whose it is.
    selected = filter(None, (measured.owner, "--all-accounts" * all_accounts, *sorted(include)))
    told_apart = replace(query, rooms=(*query.rooms, *selected))
    name, gaps = report_name("volume", workspace, told_apart), measured.audit.coverage.gaps
    if share:
        path = workspace.report_path(f"{report_name('brief', workspace, told_apart)}.html")
        written = [*_write_brief(measured, path, include), *gap_lines(gaps)]
    else:
        written = [_write_report(measured, workspace, name)]
    if as_csv:
        written += (f"Table, not for sharing: {it}" for it in _write_tables(measured, workspace, name))

    if as_json:
        stream_json(volume_json(measured, brief=brief))
    elif not share:
        print_page(volume_page(measured, brief=brief))
    tell = workspace.progress.note if as_json else say
    tell("\n".join(written))
    exit_if_gaps(gaps)


def _write_report(measured: Volume, workspace: Workspace, name: str) -> str:
    from audit.commands.volume.page import volume_page
    from audit.render.html import render_html
    from audit.render.markdown import render_markdown

    page = volume_page(measured).reworded(workspace.addressed)
    path = write_text(workspace.report_path(f"{name}.md"), render_markdown(page))
    if not measured.owner:
        return f"\nWhole report: {path}"
    path = write_text(workspace.report_path(f"{name}.html"), render_html("volume/meeting.html", page=page))
    return f"\nYour own page, not for sharing: {path} (and .md)"


def _write_brief(measured: Volume, path: Path, include: tuple[str, ...]) -> list[str]:
    """Returns the lines that tell the operator what they are about to hand over."""
    from audit.commands.volume.share import contents, make_brief, render_brief

    brief = make_brief(measured, include)
    write_text(path, render_brief(brief))
    return [f"Brief to share: {path}", *(f"  {line}" for line in contents(brief, include))]


def _write_tables(measured: Volume, workspace: Workspace, name: str) -> list[Path]:
    from audit.commands.volume.tables import render_csv, volume_tables

    tables = volume_tables(measured).items()
    return [write_text(workspace.report_path(f"{name}-{kind}.csv"), render_csv(table)) for kind, table in tables]
