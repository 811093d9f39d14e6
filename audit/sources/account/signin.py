"""Signing in and out: the only code that may send more than read requests."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from telethon import errors, functions

from audit.errors import AuditError
from audit.home.workspace import Workspace
from audit.model.history import Chat
from audit.sources.account import allowlist, credentials, session
from audit.sources.account.connection import Connection, LoginLost, connect
from audit.sources.account.credentials import Credentials
from audit.sources.account.dialogs import list_dialogs
from audit.sources.account.records import name_of

_TRIES = 3
_QR_CODES = 6
_QR_SECONDS = 25
"""A code lasts 30 seconds. Its own expiry date would depend on this machine's clock being right."""
_BAD_PHONE = "That is not a phone number that Telegram knows. Type it with its country code, as in +44 7700 900123."
_ENDS_LOGIN = {
    errors.PhoneCodeExpiredError: "The code has expired. Run `forum-audit login` again, and do not forward the code.",
    errors.PhoneNumberUnoccupiedError: "This number has no Telegram account. Use the number of your own account.",
    errors.PhoneNumberBannedError: "Telegram has banned this number. Write to recover@telegram.org to appeal.",
}


class Prompts(Protocol):
    def phone(self) -> str: ...

    def code(self) -> str: ...

    def password(self) -> str: ...

    def show_qr(self, url: str) -> None: ...


@dataclass(frozen=True, slots=True)
class Login:
    name: str
    chats: tuple[Chat, ...]
    """Groups, channels and chats with bots."""
    administered: frozenset[int]


def log_in(workspace: Workspace, api: Credentials, prompts: Prompts, *, qr: bool) -> Login:
    """Sign in unless the saved login still works, save the login, and list the account's chats."""
    login = session.load(workspace.session_path)
    # The news that a QR code was scanned comes as an update.
    with connect(workspace, login, api, allowlist.READS | allowlist.SIGN_IN, updates=qr) as connection:
        if not connection.run(connection.client.get_me):
            _sign_in(connection, prompts, qr)
            session.save(login, workspace.session_path)
        owner = connection.prove_owner()
        listed = [it for it in list_dialogs(connection).values() if not it.forbidden and not it.chat.migrated_to]
    chats = tuple(it.chat for it in listed if it.chat.kind != "private")
    return Login(name_of(owner), chats, frozenset(it.chat.id for it in listed if it.administered))


def log_out(workspace: Workspace) -> bool:
    """Revoke the login and delete its file. False if there was none. If Telegram cannot be told, the file stays."""
    login = session.load(workspace.session_path)
    if login.auth_key and login.server_address:
        allowed = allowlist.READS | allowlist.SIGN_OUT
        with suppress(LoginLost), connect(workspace, login, credentials.load(workspace), allowed) as connection:
            connection.prove_owner()
            connection.ask(functions.auth.LogOutRequest())
    workspace.session_path.unlink(missing_ok=True)
    return bool(login.auth_key)


def _sign_in(connection: Connection, prompts: Prompts, qr: bool) -> None:
    try:
        (_by_qr if qr else _by_code)(connection, prompts)
    except errors.SessionPasswordNeededError:
        _insist(connection, lambda: _send_password(connection, prompts.password()), "That password is wrong.")
    except tuple(_ENDS_LOGIN) as error:
        raise AuditError(_ENDS_LOGIN[type(error)]) from None


def _by_code(connection: Connection, prompts: Prompts) -> None:
    _insist(connection, lambda: _send_phone(connection, prompts.phone()), _BAD_PHONE)
    _insist(connection, lambda: _send_code(connection, prompts.code()), "That code is wrong.")


def _by_qr(connection: Connection, prompts: Prompts) -> None:
    for _ in range(_QR_CODES):
        code = connection.run(connection.client.qr_login)
        prompts.show_qr(code.url)
        if connection.run(partial(_scanned, code), extra_seconds=_QR_SECONDS):
            return
    raise AuditError("The QR code was not scanned. Run `forum-audit login` again, without --qr to use a code.")


async def _scanned(code: Any) -> bool:
    try:
        await code.wait(_QR_SECONDS)
    except TimeoutError:
        return False
    return True


def _insist(connection: Connection, attempt: Callable[[], bool], complaint: str) -> None:
    for tries_left in reversed(range(_TRIES)):
        with suppress(errors.PhoneNumberInvalidError, errors.PhoneCodeInvalidError, errors.PasswordHashInvalidError):
            if attempt():
                return
        if tries_left:
            connection.workspace.progress.note(complaint)
    raise AuditError(f"{complaint} Run `forum-audit login` to try again.")


def _send_phone(connection: Connection, typed: str) -> bool:
    if re.match(r"\s*\d+:\S{20}", typed):
        raise AuditError("That is a bot's token, and a bot cannot see what you have read. Use your own phone number.")
    phone = _digits(typed)
    return bool(phone and connection.run(lambda: connection.client.send_code_request(phone)))


def _send_code(connection: Connection, typed: str) -> bool:
    # Some codes are words, so only a code that is all digits loses the spaces and dashes typed in it.
    code = typed.strip() if any(map(str.isalpha, typed)) else _digits(typed)
    return bool(code and connection.run(lambda: connection.client.sign_in(code=code)))


def _send_password(connection: Connection, password: str) -> bool:
    return bool(password and connection.run(lambda: connection.client.sign_in(password=password)))


def _digits(text: str) -> str:
    return "".join(str(int(character)) for character in text if character.isdecimal())
