"""A guarded connection with blocking calls, bounded waits, and errors that the owner can act on."""

import asyncio
import time
from asyncio import sleep
from collections import deque
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

from python_socks import ProxyError
from telethon import TelegramClient, errors, functions, types
from telethon.sessions import MemorySession

from audit.errors import AuditError
from audit.home.workspace import APP, Workspace
from audit.sources.account import allowlist, credentials, proxy, session
from audit.sources.account.credentials import Credentials
from audit.text.phrases import span

FLOOD_WAITS = (errors.FloodWaitError, errors.FloodPremiumWaitError)
KEY_LOST = (errors.AuthKeyDuplicatedError, errors.AuthKeyNotFound)
LOGIN_LOST = (errors.UnauthorizedError, *KEY_LOST)
REFUSALS = (errors.RPCError, errors.TypeNotFoundError)
"""One request failed and the connection is still good, unless it is also in LOGIN_LOST."""

_PASSING = (*FLOOD_WAITS, errors.ServerError, errors.TimedOutError)
_NETWORK_FAILURES = (OSError, EOFError, BufferError, errors.InvalidChecksumError, errors.BadMessageError)
_FLOOD_WAITS_PER_REQUEST = 5
_PACE_SECONDS = 30


class Connection:
    def __init__(
        self, workspace: Workspace, client: TelegramClient, runner: asyncio.Runner, via: proxy.Proxy | None
    ) -> None:
        self.workspace = workspace
        self.client = client
        self._runner = runner
        self._via = via
        self._page_times: deque[float] = deque(maxlen=max(workspace.thresholds.pages_per_30_seconds, 1))

    def ask(self, request: Any) -> Any:
        return self.run(lambda: self.client(request))

    def ask_optional(self, request: Any) -> Any:
        """For what every pull asks anew. None if it cannot be had now: the fact stays unknown and the work goes on."""
        try:
            return self.ask_unless_refused(request)
        except _PASSING:
            return None

    def ask_unless_refused(self, request: Any) -> Any:
        """For what no later pull would ask again. None only if Telegram refuses for good."""
        try:
            return self.ask(request)
        except (*LOGIN_LOST, *_PASSING):
            raise
        except REFUSALS:
            return None

    def ask_paced(self, request: Any) -> Any:
        """For pages of history, which Telegram limits."""
        if len(self._page_times) == self._page_times.maxlen:
            self._wait(self._page_times[0] + _PACE_SECONDS - time.monotonic(), "to stay under Telegram's rate limit")
        self._page_times.append(time.monotonic())
        return self.ask(request)

    def run(self, call: Callable[[], Awaitable[Any]], extra_seconds: float = 0) -> Any:
        """Finish one of the client's calls, sitting out short flood waits."""
        for _ in range(_FLOOD_WAITS_PER_REQUEST):
            try:
                return self._runner.run(self._bounded(call, extra_seconds))
            except FLOOD_WAITS as flood:
                if flood.seconds > self.workspace.thresholds.longest_flood_wait_seconds:
                    raise
                self._wait(flood.seconds, "as Telegram asks (flood wait)")
        return self._runner.run(self._bounded(call, extra_seconds))

    def prove_owner(self) -> types.User:
        """The logged-in user. A bot sees neither read state nor history, so only a person's account will do."""
        # Not get_me(), which hides why there is no user.
        user = next(iter(self.ask(functions.users.GetUsersRequest([types.InputUserSelf()]))), None)
        if not isinstance(user, types.User):
            raise errors.AuthKeyUnregisteredError(request=None)
        if user.bot is not False:
            raise AuditError(
                f"{self.workspace.session_path} is logged in as a bot, and a bot cannot see what you have read. "
                f"Move that file aside and run `{self.workspace.command('login')}` with your own phone number."
            )
        return user

    async def _bounded(self, call: Callable[[], Awaitable[Any]], extra_seconds: float) -> Any:
        seconds = self.workspace.thresholds.connect_seconds + extra_seconds
        try:
            async with asyncio.timeout(seconds):
                return await call()
        except TimeoutError:
            raise self._unreachable(f"no answer in {span(seconds)}") from None
        except errors.InvalidBufferError as error:
            raise errors.AuthKeyNotFound() if error.code == 404 else self._unreachable(str(error)) from None
        except ProxyError as error:
            raise self._unreachable(f"the proxy refused ({error})") from None
        except _NETWORK_FAILURES:
            raise self._unreachable("the connection failed") from None
        except asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise  # Ctrl-C
            # Telethon cancels what is pending when it gives up on a connection.
            raise self._unreachable("the connection was lost") from None

    def _unreachable(self, why: str) -> AuditError:
        route = f"at {self.client.session.server_address}:{self.client.session.port}"
        fix = f"Check the network, or set {proxy.PROXY} in {self.workspace.env_path} if Telegram is blocked here,"
        if self._via:
            route, fix = f"through {self._via}", f"Check the proxy, and its address and password in {proxy.PROXY},"
        return AuditError(
            f"Could not reach Telegram {route}: {why}. {fix} and run the command again; "
            "what was pulled so far is kept, and `--offline` works from it."
        )

    def _wait(self, seconds: float, why: str) -> None:
        if seconds >= 1:
            self.workspace.progress.note(f"Waiting {span(seconds)} {why}.")
        self._runner.run(sleep(seconds))


@contextmanager
def connect_as_owner(workspace: Workspace) -> Iterator[tuple[Connection, types.User]]:
    """Connect with the saved login, for reading only. Never prompts, and never dials without a login."""
    login = session.load(workspace.session_path)
    if not (login.auth_key and login.server_address):
        raise AuditError(
            f"Not logged in: there is no login at {workspace.session_path}. Run `{workspace.command('login')}`, "
            "or try the tool without an account: `forum-audit demo`, `forum-audit import FILE`."
        )
    with connect(workspace, login, credentials.load(workspace), allowlist.READS) as connection:
        yield connection, connection.prove_owner()


@contextmanager
def connect(
    workspace: Workspace, login: MemorySession, api: Credentials, allowed: frozenset[type], *, updates: bool = False
) -> Iterator[Connection]:
    if not workspace.thresholds.connect_seconds:
        raise AuditError(f"{workspace.config_path}: `thresholds.connect_seconds` must be 1 or more.")
    via = proxy.load(workspace)
    client = TelegramClient(
        login,
        api.api_id,
        api.api_hash,
        # Telethon drops the session's address for its default unless this matches.
        use_ipv6=":" in (login.server_address or ""),
        receive_updates=updates,
        flood_sleep_threshold=0,
        raise_last_call_error=True,
        request_retries=2,
        connection_retries=2,
        device_model=APP,
        app_version=version(APP),
        **(via.client_options if via else {}),
    )
    allowlist.guard(client, allowed)
    with asyncio.Runner() as runner:
        # A failure reaches the caller once. Telethon's background tasks would print it again, with a traceback.
        runner.get_loop().set_exception_handler(lambda loop, context: None)
        connection = Connection(workspace, client, runner, via)
        try:
            connection.run(client.connect)
            yield connection
        except (*LOGIN_LOST, *REFUSALS) as error:
            raise _explained(error, workspace) from None
        finally:
            runner.run(_disconnect(client))


async def _disconnect(client: TelegramClient) -> None:
    await client.disconnect()


class LoginLost(AuditError):
    """Telegram no longer honours the saved login."""


def describe(error: Exception) -> str:
    """Why a request failed and what to do. It never quotes the request, which may hold a code or a key."""
    if isinstance(error, FLOOD_WAITS):
        return f"Telegram asks for a flood wait of {span(error.seconds)}. Run the command again after that."
    if isinstance(error, errors.TypeNotFoundError):
        return "Telegram sent something that this version cannot read. Upgrade forum-audit."
    if isinstance(error, errors.ApiIdInvalidError | errors.ConnectionApiIdInvalidError):
        return f"Telegram does not accept this API id and hash. Copy them again from {credentials.WHERE_TO_GET}."
    reason = str(error).partition(" (caused by")[0].rstrip(".")
    return f"Telegram refused the request ({reason}). Run the command again later."


def _explained(error: Exception, workspace: Workspace) -> AuditError:
    login, logout = (f"`{workspace.command(name)}`" for name in ("login", "logout"))
    if isinstance(error, KEY_LOST):
        return LoginLost(
            "Telegram has revoked this login's key, as it does when one login is used from two machines. "
            f"Run {logout}, then {login}, once on each machine."
        )
    if isinstance(error, errors.UserDeactivatedError | errors.UserDeactivatedBanError):
        return LoginLost("Telegram has deactivated this account. Write to recover@telegram.org to have it restored.")
    if isinstance(error, errors.UnauthorizedError):
        return LoginLost(f"This login was revoked or has expired. Run {login} to sign in again.")
    return AuditError(describe(error))
