"""The Bot API as blocking calls: paced, patient with a 429, and with errors that never hold the token.

Only the library's `Bot` is used. Its polling application would delete the webhook of a token that is another program's.
"""

import asyncio
import json
import logging
import os
import re
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any, TypeVar

import telegram
from telegram import error as errors
from telegram.request import HTTPXRequest

from audit.commands.bot.draft import Draft, harmless
from audit.errors import AuditError
from audit.home.workspace import Workspace
from audit.text.phrases import clip, span
from audit.text.secrets import MASK

T = TypeVar("T")
Sleep = Callable[[float], None]
TOKEN = "FORUM_AUDIT_BOT_TOKEN"

_TELEGRAM = "https://api.telegram.org"
_PACE_SECONDS = 1.1
"""Telegram allows one message or edit a second in a chat."""
_ATTEMPTS = 3
_LONGEST_SLEEP = 60
"""Button presses expire after 150 s, so during a longer flood wait the bot goes on listening."""
_GONE = ("message to edit not found", "message can't be edited", "message to be replied not found")
_OWN_BOT = f"Make a bot for forum-audit alone with @BotFather, and put its token in {TOKEN}."


class BotStopped(AuditError):
    """Trying again cannot help."""


class TryLater(AuditError):
    """Nothing is wrong with the message, so it stays due."""

    def __init__(self, why: str, seconds: float = 0) -> None:
        super().__init__(why)
        self.seconds = seconds


class ChatClosed(TryLater):
    """The owner has not pressed Start, or has blocked the bot."""


class MessageGone(AuditError):
    """The owner deleted it."""


class BotApi:
    def __init__(
        self, workspace: Workspace, bot: telegram.Bot, server: str, runner: asyncio.Runner, sleep: Sleep
    ) -> None:
        self._bot, self._runner, self._clock, self._sleep = bot, runner, workspace.clock, sleep
        self.server = server
        self._wrote_at = self._clock()  # the run before this one may have written a moment ago
        self.id = int(bot.token.partition(":")[0])
        self.name = "the bot"
        self.flood_until = self._deaf_until = 0.0
        self.on_flood: Callable[[], None] = lambda: None
        """Called before a flood wait, so that a restart can honour it too."""

    def greet(self) -> None:
        """Prove that the token is good and has no webhook. It takes no update, so it disturbs no running bot."""
        self.name = f"@{self._call(self._bot.get_me).username}"
        if self._call(self._bot.get_webhook_info).url:
            raise BotStopped(f"{self.name} has a webhook, so another program uses it. It was left alone. {_OWN_BOT}")

    def forget_waits(self) -> None:
        self.flood_until = self._deaf_until = 0

    def updates(self, offset: int | None, wait: int) -> Sequence[telegram.Update]:
        """Telegram forgets those before `offset`."""
        kinds = ["message", "callback_query"]
        if (flood := self._deaf_until - self._clock()) > 0:
            raise _flood(flood)
        try:
            return self._call(lambda: self._bot.get_updates(offset, timeout=wait, allowed_updates=kinds))
        except TryLater as error:
            self._deaf_until = self._clock() + error.seconds
            raise

    def send(self, chat: int, draft: Draft, *, sound: bool = False, reply_to: int | None = None) -> int:
        options: dict[str, Any] = {
            "disable_notification": not sound,
            "reply_parameters": reply_to and telegram.ReplyParameters(reply_to),
        }
        if file := draft.attachment:
            options |= {"filename": file.name, "caption": draft.html, "parse_mode": "HTML"}
            return self._write(lambda: self._bot.send_document(chat, file.text.encode(), **options)).message_id
        return self._write(lambda: self._bot.send_message(chat, **_content(draft), **options)).message_id

    def edit(self, chat: int, message_id: int, draft: Draft) -> None:
        with suppress(_Unchanged):
            self._write(lambda: self._bot.edit_message_text(chat_id=chat, message_id=message_id, **_content(draft)))

    def toast(self, press: telegram.CallbackQuery, text: str) -> None:
        """Telegram waits only seconds for it, and the card says the same."""
        with suppress(errors.TelegramError):
            self._runner.run(self._bot.answer_callback_query(press.id, clip(harmless(text), 190)))

    def _write(self, call: Callable[[], Awaitable[T]]) -> T:
        if (flood := self.flood_until - self._clock()) > _LONGEST_SLEEP:
            raise _flood(flood)
        self._sleep(max(0, flood, min(self._wrote_at + _PACE_SECONDS - self._clock(), _PACE_SECONDS)))
        try:
            result = self._call(call)
        finally:
            self._wrote_at = self._clock()
        self.flood_until = 0
        return result

    def _call(self, call: Callable[[], Awaitable[T]]) -> T:
        """The library's errors may quote the token, so ours is raised where it cannot carry one along."""

        async def awaited() -> T:
            return await call()

        for attempt in range(1, _ATTEMPTS + 1):
            try:
                return self._runner.run(awaited())
            except errors.TelegramError as error:
                failure = self._explain(error)
            if type(failure) is not TryLater:
                break
            if failure.seconds:
                self.flood_until = self._clock() + failure.seconds
                self.on_flood()
            if failure.seconds > _LONGEST_SLEEP or attempt == _ATTEMPTS:
                break
            self._sleep(max(failure.seconds, attempt * _PACE_SECONDS))
        raise failure

    def _explain(self, error: errors.TelegramError) -> AuditError:
        said = clip(harmless(error.message.replace(self._bot.token.partition(":")[2], MASK)), 200)
        match error:
            case errors.RetryAfter(retry_after=wait):
                return _flood(wait.total_seconds() if isinstance(wait, timedelta) else wait)
            case errors.InvalidToken():
                return BotStopped(f"{self.server} does not accept {TOKEN}. Copy it again from @BotFather.")
            case errors.Conflict():
                return BotStopped(f"Another program uses {self.name}'s token ({said}). {_OWN_BOT}")
            case _ if isinstance(error, errors.Forbidden) or "chat not found" in said.lower():
                return ChatClosed(f"Open {self.name} from the audited account and press Start ({said}).")
            case errors.BadRequest() if "message is not modified" in said.lower():
                return _Unchanged()
            case errors.BadRequest() if any(words in said.lower() for words in _GONE):
                return MessageGone(said)
            case errors.BadRequest():
                return AuditError(f"Telegram refused a message ({said}).")
        return TryLater(f"Could not reach {self.server} ({said}). Check the network.")


class _Unchanged(AuditError):
    """An edit had arrived, though its answer had not."""


class _Request(HTTPXRequest):
    async def do_request(self, *args: Any, **options: Any) -> tuple[int, bytes]:
        """The library goes by the status alone, so it would take a proxy's 404 for a bad token."""
        status, body = await super().do_request(*args, **options)
        with suppress(ValueError, LookupError, TypeError):
            if isinstance(json.loads(body.decode(errors="replace"))["ok"], bool):
                return status, body
        raise errors.NetworkError(f"HTTP {status} from something other than the Bot API")


@contextmanager
def connect_bot(workspace: Workspace, sleep: Sleep, server: str | None = None) -> Iterator[BotApi]:
    token, server = _token(workspace), server or workspace.config.bot.api_url or _TELEGRAM
    for library in ("telegram", "httpx", "httpcore"):  # each logs addresses, and an address holds the token
        logging.getLogger(library).setLevel(logging.CRITICAL + 1)
    os.environ["PTB_TIMEDELTA"] = "1"  # or the library prints a warning at every flood wait
    # The environment's proxy is for the internet, not for a server of the owner's own.
    request = _Request(read_timeout=20, connect_timeout=10, httpx_kwargs={"trust_env": server == _TELEGRAM})
    address = server.rstrip("/").removesuffix("/bot")
    bot = telegram.Bot(token, f"{address}/bot", f"{address}/file/bot", request, request)
    with asyncio.Runner() as runner:
        try:
            yield BotApi(workspace, bot, server, runner, sleep)
        finally:
            runner.run(request.shutdown())


def _token(workspace: Workspace) -> str:
    token = workspace.setting(TOKEN)
    if not token:
        raise BotStopped(f"There is no bot token in the environment or in {workspace.env_path}. {_OWN_BOT}")
    if not re.fullmatch(r"\d{1,16}:[\w-]+", token, re.ASCII):
        raise BotStopped(f"{TOKEN} is not a bot's token, which is digits, a colon and a key. Copy it from @BotFather.")
    return token


def _flood(seconds: float) -> TryLater:
    return TryLater(f"Telegram asks the bot to wait {span(seconds)}.", seconds)


def _content(draft: Draft) -> dict[str, Any]:
    rows = [
        [telegram.InlineKeyboardButton(harmless(it.label), callback_data=it.data) for it in row]
        for row in draft.buttons
    ]
    return {
        "text": draft.html,
        "parse_mode": "HTML",
        # For a preview, Telegram would fetch an address that a card wrote.
        "link_preview_options": telegram.LinkPreviewOptions(is_disabled=True),
        "reply_markup": telegram.InlineKeyboardMarkup(rows) if rows else None,
    }
