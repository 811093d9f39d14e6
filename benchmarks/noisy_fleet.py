"""Archives of made-up messages for the speed benchmark."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

from audit.home.workspace import Workspace
from audit.model.history import Chat, Identity, Message, Reach, RoomKey, Sender, Topic, Watermark
from audit.model.time import DAY

CHAT = -1_000_000_000_001
END = 1_796_083_200
ROOMS = range(2, 22)
BOTS = range(10, 20)
SHAPES = (
    "⚠️ Disk /var on {host} is {percent}% full, {number} MB free",
    "🚨 CRITICAL: {host} answered {percent}% of requests with errors in the last 5 minutes",
    "Backup of {host} finished: {number} files, {percent} GB written",
    "[{host}] [🔴 Down] timeout of {number}ms exceeded",
    "Cronjob Response: sync-{host}\n(job_id: {job})\n-------------\n\nSynced {number} rows from {host} in {percent} s.",
    "Queue on {host} holds {number} jobs; the oldest has waited {percent} seconds",
    "Balance report for {host}: ${number}.{percent} available, {percent} open orders",
    "WARNING: p95 latency on {host} is {number} ms",
    "The export from {host} wrote 0 of {number} records",
    "Deploy to {host} finished after {percent} s, build #{number}",
)


def templated(count: int) -> Iterator[tuple[int, str]]:
    """Sender and text of cards in 200 conditions, with figures that change on every card."""
    rng = random.Random(1)
    for _ in range(count):
        shape, host = rng.randrange(len(SHAPES)), rng.randrange(20)
        figures = {"percent": rng.randint(1, 99), "number": rng.randint(100, 99_999)}
        yield BOTS[shape], SHAPES[shape].format(host=f"node-{host:02}", job=f"{host:012x}", **figures)


def all_different(count: int) -> Iterator[tuple[int, str]]:
    """Cards of one sender with no wording in common: halves of two training cards, joined."""
    rng = random.Random(2)
    short = [text.split() for text in _corpus("*") if len(text) < 160 and " " in text]
    for _ in range(count):
        one, other = rng.sample(short, 2)
        yield BOTS[0], " ".join(one[: len(one) // 2 + 1] + other[len(other) // 2 :])


def long_winded(count: int) -> Iterator[tuple[int, str]]:
    """Distinct cards as agents write them, from ten senders."""
    texts = random.Random(3).sample(_corpus("reenacted-*"), count)
    return ((BOTS[n % len(BOTS)], text) for n, text in enumerate(texts))


def _corpus(names: str) -> list[str]:
    paths = sorted(Path(__file__).parents[1].glob(f"training/corpus/{names}.jsonl"))
    return [json.loads(line)["text"] for path in paths for line in path.read_bytes().splitlines()]


def fill(home: Path, cards: Iterator[tuple[int, str]], count: int) -> None:
    """Spread the cards over 29 days and 20 rooms, so that a default report covers them all."""
    start = END - 29 * DAY
    with Workspace(home).archive() as archive:
        archive.state.claim(Identity("sample", 1))
        archive.chats.put(Chat(CHAT, "Fleet", "supergroup", True, "sample"))
        archive.chats.set_reach(CHAT, Reach(0, END))
        archive.chats.put_topics(Topic(CHAT, room, f"Room {room}") for room in ROOMS)
        archive.senders.put((Sender(bot, f"Bot {bot}", "bot") for bot in BOTS), "sample")
        archive.watermarks.record(Watermark(RoomKey(CHAT, room), END, END, count // 2, None, False) for room in ROOMS)
        messages = (
            Message(CHAT, 100 + n, ROOMS[n % len(ROOMS)], start + n * 29 * DAY // count, sender, text)
            for n, (sender, text) in enumerate(cards)
        )
        archive.messages.put(messages, "sample")
