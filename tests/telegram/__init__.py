"""A small Telegram on 127.0.0.1, for the stock Telethon client to talk to.

Import the `telegram` fixture from `tests.telegram.fixtures`: a running server that the test's home is logged in to.

    def test_report(telegram, cli):
        bot = telegram.world.bot("Hermes")
        ops = telegram.world.forum("Fleet").topic("Ops")
        first = ops.post(bot, "Backup failed", at=telegram.world.now - 3600)
        ops.post(telegram.world.owner, "On it", reply_to=first)
        ops.read(first)
        telegram.fail("messages.GetHistory", "FLOOD_WAIT_1")
        cli("report")
        assert telegram.writes == []
"""

from tests.telegram.server import Server
from tests.telegram.world import World

__all__ = ["Server", "World"]
