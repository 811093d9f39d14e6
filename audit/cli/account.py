"""`login` and `logout`."""

import re
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import click

from audit.cli.judge import offer_a_judge
from audit.cli.output import say
from audit.commands.rooms import kind_of
from audit.errors import AuditError
from audit.home.config import save_choice, zone_named
from audit.home.scope import chats_called
from audit.home.workspace import Workspace
from audit.model.history import Chat
from audit.text.phrases import count

if TYPE_CHECKING:
    from audit.sources.account.credentials import Credentials
    from audit.sources.account.signin import Login

_WARNING = """\
forum-audit signs in as you, and only reads: it never marks anything read, sends or reacts.
Telegram watches accounts that use unofficial clients, and has banned some, mostly new or virtual numbers.
"""


@click.command("login")
@click.option("--qr", is_flag=True, help="Scan a QR code with your phone instead of typing a code.")
@click.pass_obj
def login(workspace: Workspace, qr: bool) -> None:
    """Sign in with your own Telegram account, and choose the chats to audit.

    Run it again to change the choice.

    \b
    Example:
      forum-audit login --qr
    """
    from audit.sources.account.signin import log_in

    zone = workspace.zone().key
    say(_WARNING)
    with workspace.lock():
        api, typed = _credentials(workspace)
        signed_in = log_in(workspace, api, _Terminal(), qr=qr)
    workspace.remember_home()
    say(f"Logged in as {signed_in.name}. The login, which is full access to your account, is {workspace.session_path}.")
    if typed:
        _offer_to_save(workspace, api)
    chosen = [*_choose(signed_in, workspace.chosen_chats), *_named_by_hand(workspace)]
    zone = click.prompt("Your time zone", default=zone, value_proc=_zone)
    save_choice(workspace.config_path, workspace.account, [chat.id for chat in chosen], zone)
    scope = count(len(chosen), "chat") if chosen else "every forum"
    say(f"Saved in {workspace.config_path}: {scope}, {zone}.")
    offer_a_judge(workspace)
    say("Next, run `forum-audit report`.")


@click.command("logout")
@click.pass_obj
def logout(workspace: Workspace) -> None:
    """Revoke this machine's login and delete it. The archive is kept.

    \b
    Example:
      forum-audit logout
    """
    from audit.sources.account.signin import log_out

    with workspace.lock():
        revoked = log_out(workspace)
    say("Logged out. The archive is kept; `forum-audit forget` erases from it." if revoked else "Not logged in.")


class _Terminal:
    def phone(self) -> str:
        return str(click.prompt("Your phone number, with its country code"))

    def code(self) -> str:
        question = "The code (if none comes, press Enter to scan a QR code, as --qr does)"
        return str(click.prompt(question, default="", show_default=False, hide_input=True))

    def password(self) -> str:
        return str(click.prompt("Your two-step verification password", hide_input=True))

    def show_qr(self, url: str) -> None:
        import segno

        say("On your phone, open Settings > Devices > Link Desktop Device, and scan this:")
        segno.make(url, error="l").terminal(compact=True)


def _credentials(workspace: Workspace) -> tuple["Credentials", bool]:
    """The API id and hash, and whether they had to be typed."""
    from audit.sources.account import credentials

    try:
        return credentials.load(workspace), False
    except credentials.MissingCredentials:
        pass

    def checked(name: str, typed: str) -> str:
        try:
            return credentials.checked(name, typed.strip())
        except AuditError as error:
            raise click.UsageError(str(error)) from None

    if hint := credentials.mistyped(workspace):
        say(hint)
    say(f"Telegram needs an API id and hash. Get yours at {credentials.WHERE_TO_GET}; any application name will do.")
    api_id = click.prompt("API id", value_proc=partial(checked, credentials.API_ID))
    api_hash = click.prompt("API hash", value_proc=partial(checked, credentials.API_HASH), hide_input=True)
    return credentials.Credentials(int(api_id), api_hash), True


def _offer_to_save(workspace: Workspace, api: "Credentials") -> None:
    from audit.sources.account import credentials

    if click.confirm(f"Save the API id and hash in {workspace.env_path}?", default=True):
        credentials.save(workspace, api)
    else:
        say(f"Set {credentials.API_ID} and {credentials.API_HASH} in the environment of each later command.")


def _choose(signed_in: "Login", saved: Sequence[str]) -> list[Chat]:
    if not signed_in.chats:
        return []
    ticked = {chat.id for name in saved for chat in chats_called(signed_in.chats, name)}
    ticked = ticked or {chat.id for chat in signed_in.chats if chat.id in signed_in.administered or chat.kind == "bot"}
    chats = sorted(
        signed_in.chats, key=lambda chat: (chat.id not in ticked, not chat.has_topics, chat.title.casefold())
    )
    say()
    for number, chat in enumerate(chats, 1):
        say(f"{number:4} [{'x' if chat.id in ticked else ' '}] {chat.title} ({kind_of(chat)})")
    default = f"1-{len(ticked)}" if len(ticked) > 1 else "1" if ticked else "none"
    numbers = click.prompt("Chats to audit, as in 1 3 5-7", default=default, value_proc=partial(_numbers, len(chats)))
    return [chats[number - 1] for number in numbers]


def _named_by_hand(workspace: Workspace) -> list[Chat]:
    """Private chats are not offered, so choosing again must not drop those that `audit.toml` names."""
    if not workspace.archive_path.exists():
        return []
    with workspace.archive() as archive:
        private = [chat for chat in archive.chats.all().values() if chat.kind == "private"]
    return [chat for chat in private if any(chats_called([chat], name) for name in workspace.chosen_chats)]


def _numbers(last: int, typed: str) -> list[int]:
    words = re.sub(r"\s*[-–]\s*", "-", typed.casefold()).replace(",", " ").split()
    if words in (["all"], ["none"]):
        return list(range(1, last + 1)) if words == ["all"] else []
    numbers: set[int] = set()
    for word in words:
        match = re.fullmatch(r"(\d{1,6})(?:-(\d{1,6}))?", word)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]) <= last:
            raise click.UsageError(f"{word!r} is not in the list. Type numbers from 1 to {last}, or `all`.")
        numbers.update(range(int(match[1]), int(match[2] or match[1]) + 1))
    return sorted(numbers)


def _zone(typed: str) -> str:
    try:
        return zone_named(typed.strip()).key
    except ValueError as error:
        raise click.UsageError(str(error)) from None
