"""Two months of the sample fleet through the bot, on an injected clock: `python -m benchmarks.bot [--faults]`.

Messages enter the archive as their time comes, and are graded and grouped only then. The owner presses no button.
The bot pulls every two minutes. To save hours, a pull is left out if no reminder or digest is due and it would bring no
card that is read or graded as `act`; --every-pull makes them all.
With --faults, the network drops and Telegram refuses at random, a live card is deleted, and the bot is killed 20 times.
"""

import argparse
import random
import tempfile
import time
from bisect import bisect_left
from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import median

import tomlkit

from audit.commands.bot.api import TryLater
from audit.commands.bot.memory import recall_bot
from audit.commands.bot.service import open_bot
from audit.commands.rule.book import Book
from audit.home.config import BotSettings
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.model.audit import Audit
from audit.model.history import Reach
from audit.model.time import DAY, END_OF_TIME, MINUTE
from audit.pipeline import auditing
from audit.sources.sample import load_sample, sample_fixes, sample_settings
from tests.bot.rig import Clock, run_and_kill, set_up
from tests.bot.server import WRITES, BotServer, Drop, Sent, flood

KILLS, PULL = 20, BotSettings().pull_minutes * MINUTE


class Feed:
    """The sample's archive, with its messages held back until their time."""

    def __init__(self, workspace: Workspace):
        self.workspace = workspace
        workspace.home.mkdir(parents=True)
        workspace.config_path.write_text(tomlkit.dumps(sample_settings()))
        self._whole = replace(workspace, account="whole")
        with self._whole.archive() as whole, workspace.archive() as archive:
            load_sample(whole)
            self.chats = whole.chats.all()
            self.messages = [it for id in self.chats for it in whole.messages.between(id, 0, END_OF_TIME)]
            self.messages.sort(key=lambda it: it.at)
            reach, identity = next(iter(whole.chats.reach().values())), whole.state.identity()
            self.since, self.until, self.owner = reach.since, reach.until, identity.user_id
            self.machines = {id for id, it in whole.senders.all().items() if it.kind == "bot"}
            archive.state.claim(identity)
            archive.senders.put(whole.senders.all().values(), "sample")
            for chat in self.chats.values():
                archive.chats.put(chat)
            archive.chats.put_topics(whole.chats.topics().values())
        self._fed, self._fixes = 0, sorted(sample_fixes())

    def alarm_times(self, until: int) -> list[int]:
        cards = audit_of(self._whole, self.since, until).cards
        return [it.card.at for it in cards if "act" in (it.grade, it.card.reading and it.card.reading.grade)]

    def advance(self, now: int) -> None:
        upto = bisect_left(self.messages, now + 1, key=lambda it: it.at)
        with self.workspace.archive() as archive:
            archive.messages.put(self.messages[self._fed : upto], "sample")
            self._fed = upto
            for id in self.chats:
                archive.chats.set_reach(id, Reach(0, now + 1))
            while self._fixes and self._fixes[0][0] <= now:
                at, words = self._fixes.pop(0)
                card = next(it for it in archive.cards.between(0, END_OF_TIME) if words in it.text)
                link = self.chats[card.chat_id].link(card.topic_id, card.message_ids[0])
                Book(replace(self.workspace, clock=lambda at=at: at), archive).rule([link], None, "fixed")


class Weather:
    """One write in ten fails: dropped before it took effect, dropped after, or refused with a 429."""

    def __init__(self, server: BotServer):
        self.random, self.tally = random.Random(0), Counter()
        server.before, server.after = self._before, self._after

    def _before(self, method: str) -> None:
        chance = self.random.random() if method in WRITES else 1
        if chance < 0.07:
            self.tally["429s" if chance < 0.035 else "drops"] += 1
            raise flood(self.random.choice([3, 37, 300])) if chance < 0.035 else Drop

    def _after(self, method: str) -> None:
        if method in WRITES and self.random.random() < 0.035:
            self.tally["drops"] += 1
            self.tally["sends whose answer was lost"] += method == "sendMessage"
            raise Drop


def audit_of(workspace: Workspace, since: int, until: int) -> Audit:
    with auditing(workspace, Query()) as auditor:
        return auditor.audit(replace(auditor.window(), since=since, until=until + 1))


def run(home: Path, every_pull: bool, days: int | None, faults: bool) -> tuple[Feed, BotServer, Counter, int]:
    feed = Feed(Workspace(home))
    until = min(feed.until, feed.since + days * DAY) if days else feed.until
    ticks, due = range(feed.since + PULL, until + 1, PULL), 0
    wanted = set(ticks) if every_pull else {at + (feed.since - at) % PULL for at in feed.alarm_times(until)}
    with BotServer(Clock(feed.since), feed.owner) as server, ExitStack() as running:
        workspace, bot = set_up(feed.workspace, server), None
        tally = Weather(server).tally if faults else Counter()
        for done, now in enumerate(ticks):
            if now < due and now not in wanted and now != ticks[-1]:
                continue
            tally["pulls"] += 1
            server.clock.advance_to(now)
            feed.advance(now)
            if faults and tally["kills"] < min(KILLS, 1.2 * KILLS * done / len(ticks)):
                running.close()
                bot, moment = None, ("before", "after")[tally["kills"] % 2]
                # Every other pair of kills waits for a new message, since most writes are edits.
                targets = WRITES if tally["kills"] % 4 < 2 else ("sendMessage",)
                killed = run_and_kill(home, server, moment, targets.__contains__)
                tally["kills"] += killed
                tally["sends whose answer was lost"] += killed and moment == "after" and server.calls[-1] in targets[:1]
            if faults and not tally["deleted cards"] and (live := [it for it in server.sent if len(it.earlier) > 2]):
                live[0].deleted, tally["deleted cards"] = True, 1
            bot = bot or running.enter_context(open_bot(workspace, Query(), server.clock.sleep))
            with suppress(TryLater):
                bot.once()
            memory = recall_bot(workspace)
            due = 0 if memory.behind or memory.digest_since else memory.watch.rests_until
    return feed, server, tally, ticks[-1]


def measure(feed: Feed, server: BotServer, until: int) -> dict[str, object]:
    """The episodes are those of one audit of the whole period, made afterwards. A message tells one by its link."""
    audit = audit_of(feed.workspace, feed.since, until)
    digests = [it for it in server.sent if it.text.startswith("Daily digest")]
    told, delays, untold = Counter(), [], Counter()
    for condition in audit.conditions:
        for episode in (it for it in condition.episodes if it.is_act):
            links = {audit.link(it.card) for it in episode.firings}
            began = next(it.card.at for it in episode.firings if it.grade == "act")
            if loud := [it for it in server.sounds if it.at >= began and links & set(it.versions[0][1])]:
                how = "with sound"
                delays.append(loud[0].at - began)
            elif any(links & _ever_linked(it) for it in server.sent if it not in digests):
                how = "on a card, without sound"
            elif not (digest := next((it for it in digests if it.at >= began), None)):
                how = "after the last digest"
            elif condition.id in digest.text or any(audit.link(it.card) in digest.links for it in condition.cards):
                how = "in the next digest"
            else:
                how = "not at all"
            told[how] += 1
            if how != "with sound":
                sure = any(it.grade == "act" and it.sure for it in episode.firings)
                untold[f"{how}, {'sure' if sure else 'unsure'}: {condition.title[:80]}"] += 1
    fleet = sum(it.sender_id in feed.machines and not it.silent for it in feed.messages if it.at <= until)
    return {
        "act episodes": dict(told),
        "those without sound": "".join(f"\n  {times} {it}" for it, times in untold.items()),
        "minutes to the sound, median and most": [round(it(delays or [0]) / MINUTE) for it in (median, max)],
        "the fleet's sounds": fleet,
        "the bot's sounds": len(server.sounds),
        "fewer": f"{1 - len(server.sounds) / fleet:.1%}",
        "silent messages": len(server.sent) - len(server.sounds),
        "edits": sum(len(it.earlier) for it in server.sent),
        "repeated messages": sum(a.versions[0] == b.versions[0] for a, b in pairwise(server.sent)),
        "flood errors": server.floods,
    }


def _ever_linked(message: Sent) -> set[str]:
    return {link for _, links in message.versions for link in links}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every-pull", action="store_true")
    parser.add_argument("--days", type=int, help="stop after so many")
    parser.add_argument("--faults", action="store_true")
    parser.add_argument("--transcript", type=Path, help="write the whole chat here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        feed, server, tally, until = run(Path(folder, "home"), options.every_pull, options.days, options.faults)
        for name, figure in (measure(feed, server, until) | tally).items():
            print(f"{name}: {figure}")
    print(f"CPU seconds: {time.process_time():.0f}")
    if options.transcript:
        options.transcript.write_text("\n\n".join(map(str, server.sent)))


if __name__ == "__main__":
    main()
