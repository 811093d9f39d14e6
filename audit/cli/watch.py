"""`watch`: one tick for a scheduler."""

from pathlib import Path

import click

from audit.cli.options import json_option, query_options
from audit.cli.output import print_json, say_as_written
from audit.cli.unattended import stderr_closed
from audit.errors import UsageError
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.text.files import write_text
from audit.text.secrets import cause_of


@click.command("watch")
@click.option("--quiet-token", default="[SILENT]", show_default=True, help="What to print when there is no news.")
@click.option(
    "--heartbeat-file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the daily heartbeat here instead of printing it.",
)
@query_options(without=("since", "until"))
@json_option
@click.pass_obj
def watch(workspace: Workspace, query: Query, quiet_token: str, heartbeat_file: Path | None, as_json: bool) -> None:
    """Check once, and speak only if something needs you.

    Made for cron, a systemd timer or an agent's scheduler. All that it has to say, its own failures included, goes to
    standard output with exit status 0, so that the scheduler delivers it.

    \b
    Example:
      forum-audit watch --quiet-token ''
    """
    from audit.commands.gate.held import mark_released
    from audit.commands.watch.memory import recall, remembering
    from audit.commands.watch.tick import News, tick
    from audit.commands.watch.view import heartbeat_text, news_json, news_text

    def tell(news: News) -> None:
        filed = _file_heartbeat(workspace, heartbeat_text(news, workspace.addressed), heartbeat_file)
        text = news_text(news, workspace.addressed, with_heartbeat=not filed)
        if as_json:
            print_json(news_json(news, text, workspace.addressed))
        elif text or quiet_token:
            say_as_written(text or quiet_token)

    news, told = News(workspace.now()), False
    with stderr_closed():
        try:
            with workspace.lock("watch"):
                memory = recall(workspace)
                news = tick(workspace, query, memory)
                with remembering(workspace, memory):
                    told = True
                    tell(news)
                mark_released(workspace, news.releases)
        except UsageError:
            raise
        except Exception as error:
            if told:  # a second message could follow a silence token, so the exit status has to say it
                raise
            # With no memory it cannot count its failures, so it tells each one.
            news.troubles.append(f"The watch cannot keep its records, so alarms may be missed. {cause_of(error)}")
            tell(news)


def _file_heartbeat(workspace: Workspace, heartbeat: str, path: Path | None) -> bool:
    """A heartbeat that cannot be filed is printed instead, and must not hold up an alarm."""
    if not (heartbeat and path):
        return False
    try:
        workspace.check_output(path)
        write_text(path, f"{heartbeat}\n")
    except (UsageError, OSError):
        return False
    return True
