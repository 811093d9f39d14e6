from contextlib import ExitStack

import pytest

from audit.commands.bot.service import open_bot
from audit.home.query import Query
from audit.model.time import HOUR
from tests.bot.rig import Clock, set_up
from tests.bot.server import BotServer
from tests.fleet import OWNER, START, hermes


@pytest.fixture
def chat():
    """The Bot API server, and the owner's chat on it."""
    with BotServer(Clock(START), OWNER) as server:
        yield server


class Running:
    """Calling it is one `--once` at a time of the fleet's timeline, or else at once. It returns the new messages."""

    def __init__(self, fleet, chat, stack):
        self._fleet, self._chat, self._stack = fleet, chat, stack
        self.restart()

    def restart(self, settings=""):
        self.stop()
        self.workspace = set_up(self._fleet.workspace, self._chat, settings)

    def stop(self):
        self._stack.close()
        self._bot = None

    def __call__(self, at=None, *, save=True):
        clock, before = self._chat.clock, len(self._chat.sent)
        clock.advance_to(START + at if at is not None else 0)
        if save:
            self._fleet.save(int(clock()) - START + 1)
        self._bot = self._bot or self._stack.enter_context(open_bot(self.workspace, Query(), clock.sleep))
        self._bot.once()
        return self._chat.sent[before:]

    def press(self, message, label, **options):
        self._chat.press(message, label, **options)
        return self()

    def ask(self, text, **options):
        self._chat.say(text, **options)
        (answer,) = self()
        return answer


@pytest.fixture
def bot(fleet, chat):
    fleet.post(-HOUR, hermes("digest", "Three articles today.", "d" * 12), "fyi")
    with ExitStack() as stack:
        yield Running(fleet, chat, stack)
    assert chat.floods == 0
    assert {message.chat for message in chat.sent} <= {OWNER}
