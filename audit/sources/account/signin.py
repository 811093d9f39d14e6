"""Signing in and out: the only code that may send more than read requests."""

import asyncio
import re
from base64 import urlsafe_b64encode
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, TypeVar

from telethon import errors, events, functions, types
from telethon.password import compute_check

from audit.errors import AuditError
from audit.home.workspace import Workspace
from audit.model.history import Chat
from audit.sources.account import allowlist, credentials, session
from audit.sources.account.connection import Connection, LoginLost, connect
from audit.sources.account.credentials import Credentials
from audit.sources.account.dialogs import list_dialogs
from audit.sources.account.records import name_of

T = TypeVar("T")

_TRIES = 3
_QR_CODES = 6
_QR_SECONDS = 25
"""A code lasts 30 seconds. Its own expiry date would depend on this machine's clock being right."""
_BAD_PHONE = "That is not a phone number that Telegram knows. Type it with its country code, as in +44 7700 900123."
_SCAN_INSTEAD = "Run `forum-audit login --qr`, which needs no code."
_EXPIRED = "The code has expired. Run `forum-audit login` again, and do not forward the code."
_MISTYPED = (
    errors.PhoneNumberInvalidError,
    errors.PhoneCodeInvalidError,
    errors.PhoneCodeEmptyError,
    errors.CodeInvalidError,
    errors.PasswordHashInvalidError,
)
_ENDS_LOGIN = {
    errors.PhoneCodeExpiredError: _EXPIRED,
    errors.EmailVerifyExpiredError: _EXPIRED,
    errors.SendCodeUnavailableError: f"Telegram has no way left to send a code to this number. {_SCAN_INSTEAD}",
    errors.PhoneNumberUnoccupiedError: "This number has no Telegram account. Use the number of your own account.",
    errors.PhoneNumberBannedError: "Telegram has banned this number. Write to recover@telegram.org to appeal.",
}


class Prompts(Protocol):
    def phone(self) -> str: ...

    def code(self) -> str:
        """Empty if none came."""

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
    with connect(workspace, login, api, allowlist.READS | allowlist.SIGN_IN, updates=True) as connection:
        if not connection.run(connection.client.get_me):
            _sign_in(connection, prompts, qr)
            session.save(login, workspace.session_path)
    with connect(workspace, login, api, allowlist.READS) as connection:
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
    """By plain requests: Telethon's helpers know only some answers, and can fail after the device is authorised."""
    try:
        if qr or not _by_code(connection, prompts):
            _by_qr(connection, prompts)
    except errors.SessionPasswordNeededError:
        _insist(connection, lambda: _send_password(connection, prompts.password()), "That password is wrong.")
    except tuple(_ENDS_LOGIN) as error:
        raise AuditError(_ENDS_LOGIN[type(error)]) from None


def _by_code(connection: Connection, prompts: Prompts) -> bool:
    """False if no code came, and the owner wants to scan instead."""
    phone, sent = _insist(connection, lambda: _send_phone(connection, prompts.phone()), _BAD_PHONE)
    if isinstance(sent, types.auth.SentCodeSuccess):
        return True
    connection.workspace.progress.note(_where_the_code_went(sent))

    def attempt() -> bool:
        if typed := prompts.code().strip():
            _send_code(connection, phone, sent, typed)
        return bool(typed)

    return _insist(connection, attempt, "That code is wrong.")


def _where_the_code_went(sent: Any) -> str:
    if isinstance(sent, types.auth.SentCodePaymentRequired):
        raise AuditError(f"Telegram asks for a payment before it sends a code to this number. {_SCAN_INSTEAD}")
    match sent.type:
        case types.auth.SentCodeTypeSetUpEmailRequired():
            raise AuditError(f"Telegram sends no code until this account has a login email. {_SCAN_INSTEAD}")
        case types.auth.SentCodeTypeApp():
            return 'The code is in your Telegram app, in the chat called "Telegram". It does not come by SMS.'
        case types.auth.SentCodeTypeEmailCode(email_pattern=address):
            return f"The code was sent by email to {address}."
        case types.auth.SentCodeTypeFragmentSms(url=url):
            return f"The code is at {url}."
        case types.auth.SentCodeTypeCall():
            return "Telegram will call you and read out the code."
        case types.auth.SentCodeTypeMissedCall(length=digits):
            return f"Telegram will ring once. The code is the last {digits} digits of the number that calls."
        case types.auth.SentCodeTypeFlashCall():
            return "Telegram will ring once. The code is the number that calls."
    return "The code was sent by SMS."


def _by_qr(connection: Connection, prompts: Prompts) -> None:
    client, scanned = connection.client, asyncio.Event()

    async def on_scan(_update: object) -> None:
        scanned.set()

    async def wait_for_scan() -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(scanned.wait(), _QR_SECONDS)
        scanned.clear()

    client.add_event_handler(on_scan, events.Raw(types.UpdateLoginToken))
    for codes_left in reversed(range(_QR_CODES + 1)):
        # One request both makes a new code and tells of a scan, whether or not news of the scan came first.
        answer = connection.ask(functions.auth.ExportLoginTokenRequest(client.api_id, client.api_hash, []))
        if isinstance(answer, types.auth.LoginTokenMigrateTo):
            connection.run(partial(client._switch_dc, answer.dc_id))
            answer = connection.ask(functions.auth.ImportLoginTokenRequest(answer.token))
        if isinstance(answer, types.auth.LoginTokenSuccess):
            return
        if codes_left:
            prompts.show_qr(f"tg://login?token={urlsafe_b64encode(answer.token).decode().rstrip('=')}")
            connection.run(wait_for_scan, extra_seconds=_QR_SECONDS)
    raise AuditError("The QR code was not scanned. Run `forum-audit login` again, without --qr to use a code.")


def _insist(connection: Connection, attempt: Callable[[], T], complaint: str) -> T:
    for tries_left in reversed(range(_TRIES)):
        with suppress(*_MISTYPED):
            return attempt()
        if tries_left:
            connection.workspace.progress.note(complaint)
    raise AuditError(f"{complaint} Run `forum-audit login` to try again.")


def _send_phone(connection: Connection, typed: str) -> tuple[str, Any]:
    if re.match(r"\s*\d+:\S{20}", typed):
        raise AuditError("That is a bot's token, and a bot cannot see what you have read. Use your own phone number.")
    phone, client = _digits(typed), connection.client
    if not phone:
        raise errors.PhoneNumberInvalidError(request=None)
    request = functions.auth.SendCodeRequest(phone, client.api_id, client.api_hash, types.CodeSettings())
    return phone, connection.ask(request)


def _send_code(connection: Connection, phone: str, sent: Any, typed: str) -> None:
    # Some codes are words, so only a code that is all digits loses the spaces and dashes typed in it.
    code = typed if any(map(str.isalpha, typed)) else _digits(typed)
    request = functions.auth.SignInRequest(phone, sent.phone_code_hash)
    if isinstance(sent.type, types.auth.SentCodeTypeEmailCode):
        request.email_verification = types.EmailVerificationCode(code)
    else:
        request.phone_code = code
    if isinstance(connection.ask(request), types.auth.AuthorizationSignUpRequired):
        raise errors.PhoneNumberUnoccupiedError(request=None)


def _send_password(connection: Connection, password: str) -> None:
    challenge = connection.ask(functions.account.GetPasswordRequest())
    connection.ask(functions.auth.CheckPasswordRequest(compute_check(challenge, password)))


def _digits(text: str) -> str:
    return "".join(str(int(character)) for character in text if character.isdecimal())
