"""`bot`: the audit on the owner's phone."""

import click

from audit.cli.options import query_options
from audit.home.query import Query
from audit.home.workspace import Workspace


@click.command("bot")
@click.option("--once", is_flag=True, help="Pull, answer what is waiting, bring the cards up to date, and exit.")
@query_options(without=("since", "until"))
@click.pass_obj
def bot(workspace: Workspace, query: Query, once: bool) -> None:
    """Run a bot that tells you only what needs you.

    It keeps one card for each such condition in your private chat, and answers a forwarded card, /now, /review and
    /volume. It needs a bot of its own from @BotFather, with the token in FORUM_AUDIT_BOT_TOKEN. Your account stays
    read-only.

    \b
    Example:
      forum-audit bot
    """
    from audit.commands.bot.service import open_bot

    with open_bot(workspace, query) as running:
        running.once() if once else running.serve()
