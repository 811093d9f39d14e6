"""`demo`: the whole audit on the sample fleet."""

import shlex
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

import click

from audit.cli.options import brief_option, json_option
from audit.cli.output import exit_if_gaps, say
from audit.cli.report import run_report
from audit.home.query import Query
from audit.home.workspace import Workspace


@click.command("demo")
@json_option
@brief_option
@click.pass_obj
def demo(workspace: Workspace, as_json: bool, brief: bool) -> None:
    """Audit a bundled sample fleet. Needs no account and no key.

    The sample goes into a new temporary home, which is left in place so that you can try the other commands on it.
    Your own home is not touched.

    \b
    Example:
      forum-audit demo
    """
    from audit.commands.demo import furnish
    from audit.sources.sample import CLIENT_ROOM, SAMPLE_MONTH

    sample = replace(workspace, home=Path(mkdtemp(prefix="forum-audit-demo-")), account="owner")
    furnish(sample, workspace.model_dir)
    audit = run_report(sample, Query(offline=True), as_json=as_json, brief=brief)

    tell = workspace.progress.note if as_json else say
    tell("\nThis was a sample fleet, and its home is left in place. Try:")
    for command in (("ask", "--last"), ("review", "--month", SAMPLE_MONTH), ("volume", "--room", CLIENT_ROOM)):
        tell(f"  {shlex.join(('forum-audit', '--home', str(sample.home), *command))}")
    exit_if_gaps(audit.coverage.gaps)
