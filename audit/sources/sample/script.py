"""The sample's script: what its TOML files may say, and the lines that a post comes to.

Times are on the owner's wall clock, and durations are written `40s`, `5m`, `2h` or `7d`. A text may hold:

    {3..28}    a number in that range        {81->99}   a number that moves evenly from the first run to the last
    {a|b|c}    one of these                  {n}        the number of the run
    {date}     the day of the run            [split]    on a line of its own: the message breaks here

Braces that open with a quotation mark are JSON, and stay. A list of texts is used in turn, one for each run.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from hashlib import blake2b
from random import Random
from typing import NamedTuple

START = datetime.fromisoformat("2026-10-01")
END = datetime.fromisoformat("2026-12-01")

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}
_PLACEHOLDER = re.compile(r"""\{(?!["'])([^{}]+)\}""")


@dataclass(frozen=True, kw_only=True)
class ScriptLine:
    sender: str
    text: tuple[str, ...]
    job: str | None = None
    """Puts the text in Hermes' cron wrapper."""
    after: str = "0s"
    """The pause since the line before."""
    reply: bool = False
    """It replies to the last line that someone else wrote."""
    silent: bool = False
    reaction: str | None = None
    """That of the forum's owner."""
    copies: int = 1


@dataclass(frozen=True, kw_only=True)
class Post(ScriptLine):
    """A line and those that follow it. It runs at each time in `at`, and from there on `every` so often."""

    at: tuple[datetime, ...]
    every: str | None = None
    times: int | None = None
    until: datetime = END
    office_hours: bool = False
    jitter: str = "0s"
    then: tuple[ScriptLine, ...] = ()
    at_last: tuple[ScriptLine, ...] = ()
    """What follows the last run only."""


@dataclass(frozen=True, kw_only=True)
class Habit:
    """How one person reads one room."""

    read_after: str = "0s"
    last_read: datetime = END
    never_opened: bool = False
    muted_from: datetime = END


@dataclass(frozen=True, kw_only=True)
class RoomScript:
    forum: str
    topic: int
    title: str
    readers: Mapping[str, Habit]
    posts: tuple[Post, ...]


@dataclass(frozen=True)
class Member:
    id: int
    name: str
    kind: str


@dataclass(frozen=True)
class Forum:
    id: int
    title: str
    owner: str


@dataclass(frozen=True)
class ScriptFix:
    at: datetime
    words: str


@dataclass(frozen=True)
class Cast:
    senders: Mapping[str, Member]
    forums: Mapping[str, Forum]
    accounts: Mapping[str, str]
    fixes: tuple[ScriptFix, ...]


class ScriptedMessage(NamedTuple):
    """One message, before it has an id."""

    at: datetime
    line: ScriptLine
    text: str
    parent: "ScriptedMessage | None"


class _Run(NamedTuple):
    at: datetime
    number: int
    progress: float
    """0 on a post's first run and 1 on its last."""


def duration(text: str) -> timedelta:
    return timedelta(**{_UNITS[text[-1]]: int(text[:-1])})


def perform(post: Post) -> Iterator[ScriptedMessage]:
    """Every message of every run. Each post has its own dice, so that editing one leaves the others as they were."""
    dice = Random(f"{post.at}{post.text[0]}")
    starts = list(_starts(post))
    for index, start in enumerate(starts):
        run = _Run(start, index + 1, index / max(len(starts) - 1, 1))
        at = start + duration(post.jitter) * dice.random()
        scene: list[ScriptedMessage] = []
        for line in (post, *post.then, *(post.at_last if start == starts[-1] else ())):
            at += duration(line.after)
            others = [said for said in scene if said.line.sender != line.sender]
            for text in _messages(line, _fill(line.text[index % len(line.text)], run, dice)):
                scene.append(ScriptedMessage(at, line, text, others[-1] if line.reply else None))
                at += timedelta(seconds=2)
        yield from (said for said in scene if said.at < END)


def _starts(post: Post) -> Iterator[datetime]:
    if post.every is None:
        yield from post.at
        return
    step = duration(post.every)
    for first in post.at:
        for index in range(post.times or -((first - post.until) // step)):
            start = first + index * step
            if not post.office_hours or (start.weekday() < 5 and 9 <= start.hour < 17):
                yield start


def _fill(text: str, run: _Run, dice: Random) -> str:
    # Of Random's methods, only `random` gives the same values in every version of Python.
    def value(found: re.Match[str]) -> str:
        match re.split(r"(\.\.|->)", found[1]):
            case ["n"]:
                return str(run.number)
            case ["date"]:
                return f"{run.at.day} {run.at:%B}"
            case [low, "..", high]:
                return str(int(low) + int(dice.random() * (int(high) - int(low) + 1)))
            case [first, "->", last]:
                return str(round(int(first) + run.progress * (int(last) - int(first))))
        choices = found[1].split("|")
        return choices[int(dice.random() * len(choices))]

    return _PLACEHOLDER.sub(value, text)


def _messages(line: ScriptLine, text: str) -> list[str]:
    if line.job:
        job_id = blake2b(line.job.encode(), digest_size=6).hexdigest()
        footer = f'To stop or manage this job, send me a new message (e.g. "stop reminder {line.job}").'
        text = f"Cronjob Response: {line.job}\n(job_id: {job_id})\n{'-' * 13}\n\n{text}\n\n{footer}"
    parts = text.split("\n[split]\n")
    if len(parts) > 1:
        parts = [f"{part} ({number}/{len(parts)})" for number, part in enumerate(parts, 1)]
    return parts * line.copies
