"""The bot's round: take the updates, pull, act on presses, send what is owed, answer questions."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import NoReturn

from filelock import FileLock, Timeout
from telegram import Update

from audit.commands.bot.advice import for_phone
from audit.commands.bot.api import BotApi, BotStopped, ChatClosed, Sleep, TryLater, connect_bot
from audit.commands.bot.courier import Courier
from audit.commands.bot.draft import plain
from audit.commands.bot.memory import blank_memory, recall_bot, store
from audit.commands.bot.presses import Press
from audit.commands.bot.questions import OwnerQuestion
from audit.commands.watch.tick import TICK_DEEP_SECONDS, tick
from audit.errors import AuditError
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.model.time import END_OF_TIME, MINUTE
from audit.pipeline import auditing
from audit.progress import Progress
from audit.text.files import private_folder
from audit.text.phrases import clip
from audit.text.secrets import cause_of

_POLL_SECONDS = 25
_PAUSE_SECONDS = 10


@contextmanager
def open_bot(workspace: Workspace, query: Query, sleep: Sleep = time.sleep) -> Iterator["Bot"]:
    workspace = replace(workspace, progress=_Log(workspace.progress))
    with _alone(workspace), _saying_why_it_stops(workspace, sleep), connect_bot(workspace, sleep) as api:
        yield Bot(workspace, query, api, sleep)


class Bot:
    def __init__(self, workspace: Workspace, query: Query, api: BotApi, sleep: Sleep) -> None:
        memory, query = recall_bot(workspace), query.hurried(TICK_DEEP_SECONDS)  # for presses and questions too
        owner = _owner(workspace, query, memory.owner)
        if (memory.bot or api.id, memory.owner or owner) != (api.id, owner):  # its message ids are another chat's
            memory = blank_memory(workspace)
        memory.bot, memory.owner = api.id, owner
        self._api, self._memory, self._sleep = api, memory, sleep
        self._courier = Courier(workspace, query, api, memory, owner)
        self._offset: int | None = None
        self._next_tick = self._ticked_at = 0
        self._has_polled = False
        self._noted: set[str] = set()
        if memory.watch.damaged:
            memory.watch.damaged = False
            self._courier.complain("The bot's memory was damaged. It has started afresh, and may repeat an alarm.")

    def once(self) -> None:
        """Raises TryLater if something is still owed."""
        self._next_tick = 0
        while self._round(wait=0):  # the last poll tells Telegram that the others were dealt with
            self._next_tick = END_OF_TIME

    def serve(self) -> NoReturn:
        """It ends only where trying again cannot help."""
        courier = self._courier
        self._note(f"The bot is running, for Telegram user {courier.owner} alone.")
        while True:
            try:
                with courier.trying("finish a round"):
                    self._round(wait=min(max(self._next_tick - courier.workspace.now(), 0), _POLL_SECONDS))
                    continue
            except TryLater as error:
                self._note(str(error))
            self._sleep(_PAUSE_SECONDS)

    def _round(self, wait: int) -> bool:
        """Whether there were updates. They are taken before the pull, since a press waits for only 150 s."""
        try:
            updates = self._updates(wait)
        except BotStopped:
            raise
        except Exception:
            self._work(())  # it may still be able to speak
            raise
        self._work(updates)
        return bool(updates)

    def _updates(self, wait: int) -> Sequence[Update]:
        if not self._has_polled:
            self._api.greet()
        updates = self._api.updates(self._offset, wait)
        self._memory.handled = [it.update_id for it in updates if it.update_id in self._memory.handled]
        self._offset, self._has_polled = None, True
        return updates

    def _work(self, updates: Sequence[Update]) -> None:
        courier, memory, closed = self._courier, self._memory, None
        if not self._ticked_at <= courier.workspace.now() < self._next_tick:  # a clock can be set back
            with courier.trying("check for alarms"):
                self._tick()
        self._handle([it for it in updates if it.callback_query])
        try:
            courier.deliver()
        except ChatClosed as error:
            closed = error
        self._handle(updates)
        if updates:
            self._offset = updates[-1].update_id + 1
        memory.chat_closed = bool(closed)
        if self._has_polled and not closed:
            memory.delivered_at, memory.server = courier.workspace.now(), self._api.server
        courier.save()
        if closed:
            raise closed

    def _tick(self) -> None:
        """With its settings read afresh, so that it never works from others than the command line does."""
        courier = self._courier
        fresh = replace(courier.workspace)
        watch = self._memory.watch.model_copy(deep=True)  # a tick that breaks half-way has told nothing
        if watch.ticks and watch.ticks[-1] > fresh.now() + MINUTE:  # they were timed by a clock that was ahead
            self._api.forget_waits()
        try:
            news = tick(fresh, courier.query, watch, most=None)
        finally:
            self._ticked_at = fresh.now()
            self._next_tick = self._ticked_at + courier.workspace.config.bot.pull_minutes * MINUTE
        if news.audit:
            if news.audit.identity.user_id not in (None, courier.owner):
                raise BotStopped("The archive now belongs to another Telegram user. Start the bot again.")
            courier.workspace = fresh
        if news.problem:
            self._note(f"The pull failed. {news.problem}")
        else:
            self._noted.clear()
        self._memory.watch = watch
        courier.take(news)

    def _handle(self, updates: Sequence[Update]) -> None:
        for update in updates:
            if update.update_id not in self._memory.handled:
                with suppress(ChatClosed):  # there is nobody to answer
                    self._serve_owner(update)
                self._memory.handled.append(update.update_id)
                self._courier.save()

    def _serve_owner(self, update: Update) -> None:
        courier, user, chat = self._courier, update.effective_user, update.effective_chat
        if not (user and chat and user.id == chat.id == courier.owner):
            return self._note(f"Ignored user {user and user.id} in chat {chat and chat.id}: it serves {courier.owner}.")
        with courier.trying("answer"):
            try:
                if update.callback_query:
                    Press(courier, update.callback_query).act()
                elif update.message:
                    OwnerQuestion(courier, update.message).answer()
            except (TryLater, BotStopped):
                raise
            except Exception as error:  # it must not come back at every poll
                courier.explain(clip(cause_of(error), 1000))
        return None

    def _note(self, text: str) -> None:
        """Once, until a pull has worked."""
        if text not in self._noted:
            self._noted.add(text)
            self._courier.workspace.progress.note(text)


class _Log(Progress):
    """A full disk takes the log with it, which must not end the bot."""

    def __init__(self, log: Progress) -> None:
        self._log = log

    def note(self, text: str) -> None:
        with suppress(OSError):
            self._log.note(text)

    def step(self, label: str, done: int, total: int | None = None) -> None:
        with suppress(OSError):
            self._log.step(label, done, total)


@contextmanager
def _saying_why_it_stops(workspace: Workspace, sleep: Sleep) -> Iterator[None]:
    """Once, to an owner who has come to rely on it. It needs no settings, since they may be the cause."""
    try:
        yield
    except TryLater:
        raise
    except Exception as error:
        memory = recall_bot(workspace)
        if memory.owner and memory.server:
            with suppress(AuditError, OSError), connect_bot(workspace, sleep, memory.server) as api:
                api.flood_until, cause = memory.flood_until, for_phone(workspace, cause_of(error))
                if api.id == memory.bot:
                    api.send(memory.owner, plain("⚠️ The bot has stopped, so alarms will be missed.", cause), sound=True)
                    store(workspace, memory.model_copy(update={"server": None}))
        raise


@contextmanager
def _alone(workspace: Workspace) -> Iterator[None]:
    """Two would take each other's updates, and each would take the other for a foreign program."""
    lock = FileLock(private_folder(workspace.home / "sessions") / f"{workspace.account}.bot.lock", mode=0o600)
    try:
        held = lock.acquire(timeout=0)
    except Timeout:
        raise BotStopped("The bot is already running for this account. Stop that one first.") from None
    with held:
        yield


def _owner(workspace: Workspace, query: Query, remembered: int | None) -> int:
    """The audited account's user id, which the first pull proves."""
    try:
        with workspace.archive() as archive:
            identity = archive.state.identity()
        if not (identity and identity.user_id):
            with auditing(workspace, query) as auditor:
                identity = auditor.archive.state.identity()
    except AuditError:
        if remembered:
            return remembered  # the tick fails too, and says why
        raise
    if not (identity and identity.user_id):
        raise BotStopped(
            "The bot serves only the audited account, and this archive names none. Run `forum-audit login`."
        )
    return identity.user_id
