"""`report`: the main job."""

import shutil
import sys
from hashlib import sha256

import click

from audit.cli.options import brief_option, json_option, query_options
from audit.cli.output import StatusLine, exit_if_gaps, print_page, say, stream_json
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.model.audit import Audit
from audit.text.files import replacing, write_text


@click.command("report")
@query_options()
@brief_option
@json_option
@click.pass_obj
def report(workspace: Workspace, query: Query, brief: bool, as_json: bool) -> None:
    """Pull, rule on every alert, and write the report.

    Prints a summary, and writes the whole report to reports/ as Markdown and JSON.

    \b
    Example:
      forum-audit report --since 7d
    """
    exit_if_gaps(run_report(workspace, query, as_json=as_json, brief=brief).coverage.gaps)


def run_report(workspace: Workspace, query: Query, *, as_json: bool, brief: bool) -> Audit:
    from audit.pipeline import run_audit
    from audit.render.document import audit_json, write_json
    from audit.render.markdown import render_markdown
    from audit.render.summary import brief_page, report_page, screen_page

    audit = run_audit(workspace, query)
    name = report_name("report", workspace, query)
    page = report_page(audit).reworded(workspace.addressed)
    markdown_path = write_text(workspace.report_path(f"{name}.md"), render_markdown(page))
    json_path = workspace.report_path(f"{name}.json")
    with replacing(json_path) as file:
        write_json(audit_json(audit), file.write)

    if not as_json:
        print_page(brief_page(audit) if brief else screen_page(audit))
        say(f"\nWhole report: {markdown_path} (and .json)")
    elif brief:
        stream_json(audit_json(audit, brief=True))
    else:
        StatusLine.clear()
        with json_path.open(encoding="utf-8") as file:
            shutil.copyfileobj(file, sys.stdout)
    return audit


def report_name(kind: str, workspace: Workspace, query: Query) -> str:
    """Dated, so that no earlier day's report is overwritten; a narrower audit does not replace the full one either."""
    today = query.window(workspace).local(workspace.now()).date()
    narrowed = (query.chats, query.rooms, query.since, query.until)
    return f"{kind}-{today}" + (f"-{sha256(repr(narrowed).encode()).hexdigest()[:6]}" if any(narrowed) else "")
