"""`forget`: erase a chat, or old history, from the archive."""

from pathlib import Path

import click

from audit.archive import Archive
from audit.cli.options import json_option
from audit.cli.output import print_json, say
from audit.delivery.ledger import gate_workspace
from audit.errors import AuditError, UsageError
from audit.home.scope import choose_chats
from audit.home.workspace import Workspace
from audit.model.history import Chat
from audit.model.time import Window
from audit.text.dates import parse_time
from audit.text.phrases import count, listing


@click.command("forget")
@click.option("--chat", "chats", multiple=True, metavar="CHAT", help="This chat: title, id, @name or link. Repeatable.")
@click.option("--before", metavar="WHEN", help="What was sent before this: 90d, 2026-11, 1 Nov.")
@click.option("--tz", metavar="ZONE", help="Time zone, such as Europe/Berlin.")
@json_option
@click.pass_obj
def forget(workspace: Workspace, chats: tuple[str, ...], before: str | None, tz: str | None, as_json: bool) -> None:
    """Erase a chat, or old history, from the archive.

    With both options, it erases only the old history of those chats. It does not ask and cannot be undone.
    Nothing changes in Telegram.

    \b
    Example:
      forum-audit forget --before 90d
    """
    if not chats and before is None:
        raise UsageError("Say what to forget: --chat CHAT, --before WHEN, or both.")
    zone = workspace.zone(tz)
    cutoff = None if before is None else parse_time(before, workspace.now(), zone)
    if cutoff is not None and cutoff > workspace.now():
        raise UsageError(f"{before!r} is in the future. To erase all history, say `--before now`.")
    if not workspace.archive_path.exists():
        raise AuditError(f"There is no archive at {workspace.archive_path}. Check --home and --account.")
    with workspace.archive() as archive:
        chosen = _chosen(archive, chats)
        erased = archive.erase([chat.id for chat in chosen] if chats else None, cutoff)

    local = None if cutoff is None else Window(cutoff, cutoff, zone).local(cutoff)
    reports = _written_reports(workspace)
    if as_json:
        scope = {"chats": [chat.id for chat in chosen], "before": local and local.isoformat()}
        print_json({"format": 1, **scope, **erased._asdict(), "reports": list(map(str, reports))})
        return
    where = listing([chat.title for chat in chosen]) if chats else "all chats"
    when = f", sent before {local:%Y-%m-%d %H:%M}" if local else ""
    say(f"Erased {count(erased.messages, 'message')} ({count(erased.cards, 'card')}) of {where}{when}.")
    if erased.rulings:
        say(f"With them went {count(erased.rulings, 'ruling')} that no card is left for.")
    if any(chat.origin == "account" for chat in chosen):
        say(
            "A pull or report that reaches back before that time fetches them again."
            if local
            else f"The next pull fetches them again unless `chats` in {workspace.config_path} leaves them out."
        )
    if (gate := gate_workspace(workspace)).archive_path.exists():
        say(f"The gate keeps a copy of each card. Erase those with `forum-audit --account {gate.account} forget`.")
    if reports:
        say("\nThese reports were left as they are, and may still quote the erased text:")
        for path in reports:
            say(f"  {path}")


def _chosen(archive: Archive, names: tuple[str, ...]) -> list[Chat]:
    known = archive.chats.all().values()
    return choose_chats(known, names, (), ()) if names else list(known)


def _written_reports(workspace: Workspace) -> list[Path]:
    return sorted(path for path in (workspace.home / "reports").glob("*") if path.is_file())
