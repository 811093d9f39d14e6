"""What the bot's tests and its benchmark share: a clock that sleeping moves, a set-up home, and real kills."""

import multiprocessing
import os
import signal
from contextlib import suppress
from dataclasses import replace

from audit.commands.bot.api import TryLater
from audit.commands.bot.service import open_bot
from audit.home.query import Query
from audit.home.workspace import Workspace
from tests.bot.server import TOKEN, Drop

_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(
    ["audit.commands.bot.service", "pytest", __name__]
)  # so that a start costs no imports


class Clock:
    """It is in shared memory, so a child's sleep moves the server's time too."""

    def __init__(self, now):
        self._now = _PROCESSES.RawValue("d", now)

    def __call__(self):
        return self._now.value

    def sleep(self, seconds):
        assert seconds >= 0
        self._now.value += seconds

    def advance_to(self, at):
        self._now.value = max(at, self())


def set_up(workspace, server, settings=""):
    """The token is written only together with the server's address: without that, the bot would dial Telegram."""
    workspace.home.mkdir(parents=True, exist_ok=True)
    before = workspace.config_path.read_text().partition("[bot]")[0] if workspace.config_path.exists() else ""
    workspace.config_path.write_text(f'{before}\n[bot]\napi_url = "{server.url}"\n{settings}')
    with workspace.env_path.open("a") as env:
        env.write(f"\nFORUM_AUDIT_BOT_TOKEN={TOKEN}\n")
    return replace(workspace, clock=server.clock)


def run_once(home, clock):
    with open_bot(Workspace(home, clock=clock), Query(), clock.sleep) as bot, suppress(TryLater):
        bot.once()


def run_and_kill(home, server, moment, is_target):
    """Run the bot in a process, and `kill -9` it "before" or "after" the call that `is_target`. False if none was."""
    child = _PROCESSES.Process(target=run_once, args=(home, server.clock))

    def strike(method):
        if is_target(method):
            os.kill(child.pid, signal.SIGKILL)
            raise Drop

    usual = getattr(server, moment)
    setattr(server, moment, strike)
    child.start()
    child.join()
    setattr(server, moment, usual)
    assert child.exitcode in (0, -signal.SIGKILL)
    return child.exitcode != 0
