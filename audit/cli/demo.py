"""`demo`: an owner's three moments, on the sample fleet."""

import shlex
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

import click

from audit.cli.ask import ask
from audit.cli.options import brief_option, json_option
from audit.cli.output import DONE_WITH_GAPS, say
from audit.cli.report import run_report
from audit.cli.review import review
from audit.cli.volume import volume
from audit.home.query import Query
from audit.home.workspace import Workspace


@click.command("demo")
@json_option
@brief_option
@click.pass_obj
def demo(workspace: Workspace, as_json: bool, brief: bool) -> None:
    """Try a bundled sample fleet. Needs no account and no key.

    Shows the night, the month and a client meeting; --json and --brief give the sample's report instead. The sample
    goes into a new temporary home, which is left in place for the other commands. Your own home is not touched.

    \b
    Example:
      forum-audit demo
    """
    from audit.commands.demo import furnish
    from audit.sources.sample import SAMPLE_CLIENT, SAMPLE_MONTH

    sample = replace(workspace, home=Path(mkdtemp(prefix="forum-audit-demo-")), account="owner")
    click.get_current_context().obj = sample
    furnish(sample, workspace.model_dir)
    moments: dict[str, tuple[click.Command, list[str]]] = {
        "The night": (ask, []),
        "The month": (review, ["--month", SAMPLE_MONTH, "--brief"]),
        "The client meeting": (volume, ["--owner", SAMPLE_CLIENT, "--all-accounts", "--brief"]),
    }
    if as_json or brief:
        has_gaps = bool(run_report(sample, Query(offline=True), as_json=as_json, brief=brief).coverage.gaps)
    else:
        has_gaps = sum(_show(title, sample, *call) for title, call in moments.items()) > 0

    tell = workspace.progress.note if as_json else say
    tell("\nThis was a sample fleet, and its home is left in place. Try:")
    unshown = [("ask",), ("review", "--month", SAMPLE_MONTH)] if as_json or brief else [("report",)]
    for words in (*unshown, ("verify",), ("volume", "--owner", SAMPLE_CLIENT, "--share")):
        tell(f"  {shlex.join(('forum-audit', '--home', str(sample.home), *words))}")
    if has_gaps:
        raise click.exceptions.Exit(DONE_WITH_GAPS)


def _show(title: str, sample: Workspace, command: click.Command, arguments: list[str]) -> bool:
    """Run a command as the sample's owner would. Returns whether it had gaps."""
    say(f"\n━━ {title}: {shlex.join(('forum-audit', str(command.name), *arguments))}\n")
    return bool(command.main(arguments, obj=sample, standalone_mode=False))
