"""Checks of this machine: files, settings, the judge's model and the schedule."""

import shlex
import sys
from collections.abc import Iterator

from audit.commands.doctor.check import Check
from audit.commands.watch.memory import recall
from audit.home.workspace import Workspace
from audit.judge import version
from audit.judge.choice import judges_named
from audit.judge.embedded import EmbeddedJudge
from audit.judge.llm.caller import Caller
from audit.model.time import HOUR
from audit.text.phrases import listing, span


def permissions(workspace: Workspace) -> Check:
    folders = (workspace.home / "sessions", workspace.home / "reports")
    private = (workspace.env_path, folders[1], folders[0], *sorted(folders[0].glob(f"{workspace.account}.*")))
    # Changing a link's mode would change another program's file.
    exposed = [str(path) for path in private if path.exists() and not path.is_symlink() and path.stat().st_mode & 0o077]
    if exposed:
        fix = shlex.join(["chmod", "go-rwx", *exposed])
        return Check("permissions", "warning", f"Other users can read {listing(exposed)}. Run: {fix}")
    return Check("permissions", "ok", "Logins, archives and reports are readable only by you.")


def settings(workspace: Workspace) -> Check:
    source = workspace.config_path if workspace.config_path.exists() else "The defaults, with no audit.toml"
    return Check("settings", "ok", f"{source}; time zone {workspace.zone().key}.")


def judge(workspace: Workspace) -> Check:
    embedded = EmbeddedJudge(workspace.model_dir, workspace.progress)
    embedded.prepare()
    embedded.read(["The nightly backup failed."])
    return Check("judge", "ok", f"The embedded model {version()} loads and grades.")


def named_judge(workspace: Workspace) -> Iterator[Check]:
    """That of `audit.toml`. It is asked nothing, since a call may cost money."""
    if llm := judges_named(workspace, None).llm:
        yield Check("judge", "ok", f"{llm} is set up, {Caller(workspace, llm).place}. It was not called.")


def last_watch(workspace: Workspace) -> Check:
    memory = recall(workspace)
    if (last := memory.last_success) is None:
        return Check("watch", "note", "It has never succeeded here. Unread history builds up only while it runs.")
    age = max(workspace.now() - last, 0)
    when = f"It last succeeded {span(age)} ago{', and has failed since' * (memory.streak < 0)}."
    if memory.streak < 0 or age > workspace.thresholds.stale_archive_hours * HOUR:
        return Check("watch", "warning", f"{when} Run `forum-audit watch` to see why, and check its schedule.")
    return Check("watch", "ok", when)


def schedule(workspace: Workspace) -> Check:
    """Cron has neither this shell's PATH nor its folder, so the line spells everything out."""
    words = [sys.executable, "-m", "audit", "--home", str(workspace.home), "--account", workspace.account, "watch"]
    words += ["--quiet-token", ""]  # cron mails any output
    # To cron, a bare percent sign ends the command.
    line = "*/15 * * * * " + shlex.join(words).replace("%", r"\%")
    return Check("schedule", "note", f"To watch every 15 minutes, add this line with `crontab -e`:\n{line}")
