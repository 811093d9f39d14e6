"""The shipped command from end to end: a real pull, the real judge, and real pauses."""

import time

from audit.home.workspace import Workspace
from tests.bot.rig import set_up
from tests.bot.server import BotServer

OUTAGE = "[shop] [🔴 Down] The production shop is down and customers cannot pay"


class RealTime:
    __call__, sleep = staticmethod(time.time), staticmethod(time.sleep)


def test_the_first_run_learns_whose_bot_it_is_and_tells_what_is_open(telegram, cli, home):
    world = telegram.world
    world.now = int(time.time())
    monitor, room = world.bot("Monitor"), world.forum("Fleet").topic("Ops")
    room.post(monitor, OUTAGE, at=world.now - 60)
    with BotServer(RealTime(), world.owner.id) as chat:
        set_up(Workspace(home), chat)
        chat.forward(OUTAGE, monitor.id, world.now - 60)

        results = [cli("bot", "--once") for _ in range(2)]

    card, answer = chat.sent
    assert [(it.exit_code, it.stdout) for it in results] == [(0, "")] * 2
    assert (card.sound, card.chat, "customers cannot pay" in card.text.splitlines()[0]) == (True, world.owner.id, True)
    assert (answer.text.startswith("Right: framed critical, graded act"), chat.floods) == (True, 0)
