"""Checks of the set-up, and of what this program assumes about Telegram."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from audit.archive import Archive
from audit.commands.doctor import assumptions, machine
from audit.commands.doctor.bot import examine_bot
from audit.commands.doctor.check import Check
from audit.commands.doctor.gate import examine_gate
from audit.errors import AuditError
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.measures.coverage import missing_chats
from audit.sources import account, live_source
from audit.sources.account import credentials, proxy
from audit.text.phrases import count
from audit.text.secrets import cause_of


def examine(workspace: Workspace, query: Query) -> Iterator[Check]:
    """Every check that can be made. One that fails does not stop those that do not depend on it."""
    yield Check("home", "ok", str(workspace.home))
    yield machine.permissions(workspace)
    settings = list(_attempt("settings", lambda: [machine.settings(workspace)]))
    yield from settings
    if settings[0].status == "failed":
        return
    yield from _attempt("judge", lambda: [machine.judge(workspace)])
    yield from _attempt("judge", lambda: machine.named_judge(workspace))
    yield from _attempt("credentials", lambda: [_credentials(workspace)])
    yield from _attempt("proxy", lambda: _proxy(workspace))
    yield from _attempt("archive", lambda: _with_archive(workspace, query))
    yield from _attempt("gate", lambda: examine_gate(workspace))
    yield from _attempt("bot", lambda: examine_bot(workspace, offline=query.offline))
    yield machine.schedule(workspace)


def _attempt(name: str, checks: Callable[[], Iterable[Check]]) -> Iterator[Check]:
    try:
        yield from checks()
    except (AuditError, OSError) as error:
        yield Check(name, "failed", cause_of(error))


def _only_imports(workspace: Workspace, archive: Archive) -> bool:
    return live_source(workspace, archive, Query()) is None


def _credentials(workspace: Workspace) -> Check:
    begun = any(map(workspace.setting, (credentials.API_ID, credentials.API_HASH))) or credentials.mistyped(workspace)
    if not begun:
        with suppress(AuditError, OSError), workspace.archive() as archive:  # its own check names such a fault
            if _only_imports(workspace, archive):
                return Check("credentials", "note", "No API id or hash is set, and imports need none.")
    credentials.load(workspace)
    return Check("credentials", "ok", "The API id and hash are set.")


def _proxy(workspace: Workspace) -> Iterator[Check]:
    if via := proxy.load(workspace):
        yield Check("proxy", "ok", f"Connections to Telegram go through {via}.")


def _with_archive(workspace: Workspace, query: Query) -> Iterator[Check]:
    with workspace.archive() as archive:
        yield Check("archive", "ok", f"{archive.path}, {archive.path.stat().st_size / 2**20:,.1f} MB")
        if query.offline:
            yield Check("login", "note", "Not checked, because of --offline.")
        elif _only_imports(workspace, archive):  # it fails all the same: scripts ask `doctor` whether there is a login
            yield Check(
                "login",
                "failed",
                "Not logged in, which your imports do not need: `forum-audit doctor --offline` checks all that they "
                "do. For new messages and unread counts, run `forum-audit login`.",
            )
        else:
            yield from _attempt("login", lambda: _pull(workspace, archive, query))
        yield from assumptions.compare(archive)
        yield machine.last_watch(workspace)


def _pull(workspace: Workspace, archive: Archive, query: Query) -> Iterator[Check]:
    result = account.pull(workspace, archive, query, query.window(workspace).since)
    yield Check("login", "ok", f"{result.identity.name} (user {result.identity.user_id}), a person and not a bot.")
    for pulled in result.chats:
        if pulled.reach.problem:
            yield Check("chats", "warning", f"{pulled.chat.title}: {pulled.reach.problem}")
    for gap in missing_chats(archive.chats.all().values(), () if query.chats else workspace.chosen_chats):
        yield Check("chats", "warning", gap.reason)
    if not result.chats:
        yield Check("chats", "warning", "There is no forum to audit. Choose other chats with `forum-audit login`.")
    elif not result.problems:
        yield Check("chats", "ok", f"{count(len(result.chats), 'chat')} pulled.")
