"""`review`: the alarm-fatigue review of a month or a week."""

import click

from audit.cli.options import brief_option, json_option, query_options
from audit.cli.output import exit_if_gaps, print_page, say, stream_json
from audit.cli.report import report_name
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.text.files import replacing, write_text


@click.command("review")
@click.option("--month", metavar="MONTH", help="2026-11, nov or 'this month'. Default: last month.")
@click.option(
    "--week",
    metavar="[DAY]",
    is_flag=False,
    flag_value="",
    help="A week instead, Monday to Sunday: any day of it, 2026-W48 or 'this week'. Alone: last week.",
)
@query_options(without=("since", "until"))
@brief_option
@json_option
@click.pass_obj
def review(workspace: Workspace, month: str | None, week: str | None, query: Query, brief: bool, as_json: bool) -> None:
    """Review a month or a week: what held, what is new, what to change.

    Prints the verdict, and writes the whole review to reports/ as one HTML file, Markdown and JSON.

    \b
    Examples:
      forum-audit review --month 2026-11
      forum-audit review --week
    """
    from audit.commands.review.document import review_json
    from audit.commands.review.month import run_review
    from audit.commands.review.page import review_page, screen_page
    from audit.commands.review.web import render_review
    from audit.render.document import write_json
    from audit.render.markdown import render_markdown

    reviewed = run_review(workspace, query, month, week)
    window = reviewed.audit.window
    covered = window.local(window.since).strftime("%Y-%m" if week is None else "%G-W%V")
    name = report_name(f"review-{covered}-written", workspace, query)
    path = write_text(workspace.report_path(f"{name}.html"), render_review(reviewed, workspace.addressed))
    page = review_page(reviewed).reworded(workspace.addressed)
    write_text(workspace.report_path(f"{name}.md"), render_markdown(page))
    with replacing(workspace.report_path(f"{name}.json")) as file:
        write_json(review_json(reviewed), file.write)

    if as_json:
        stream_json(review_json(reviewed, brief=brief))
    else:
        print_page(screen_page(reviewed, brief=brief))
    tell = workspace.progress.note if as_json else say
    tell(f"\nWhole review: {path} (and .md, .json)")
    exit_if_gaps(reviewed.audit.coverage.gaps)
