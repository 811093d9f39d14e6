"""Where the gate keeps its records, and reading them. It has an archive of its own, so that no report holds it up."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from audit.archive import Archive, open_archive
from audit.archive.database import GATE_SUFFIX
from audit.home.workspace import Workspace
from audit.model.cards import Card
from audit.model.time import MINUTE

IN_TRANSIT = 3 * MINUTE
"""The longest that a card takes from the gate to its chat."""
_ALIKE = 0.7


class GatedJob(NamedTuple):
    name: str
    calls: list[int]
    text: str
    """Of its last card."""

    def sent(self, card: Card) -> bool:
        """Telegram shows the job's name only where its runtime writes one."""
        job = card.source.job
        return job.casefold() == self.name.casefold() if job else is_same_text(self.text, card.body)


def gate_workspace(workspace: Workspace) -> Workspace:
    """To every other command, the gate's records are the account `NAME.gate`."""
    return replace(workspace, account=f"{workspace.account}{GATE_SUFFIX}")


def failures_path(workspace: Workspace) -> Path:
    return gate_workspace(workspace).archive_path.with_suffix(".failures.jsonl")


@contextmanager
def reading_ledger(workspace: Workspace) -> Iterator[Archive | None]:
    """Without its lock, so for short reads only. None if the gate has never run."""
    path = gate_workspace(workspace).archive_path
    if not path.exists():
        yield None
        return
    with open_archive(path) as archive:
        yield archive


def gated_jobs(workspace: Workspace, since: int, until: int) -> list[GatedJob]:
    with reading_ledger(workspace) as ledger:
        return [GatedJob(*job) for job in ledger.gated.calls(since, until)] if ledger else []


def is_same_text(gated: str, posted: str) -> bool:
    """On its way to the chat a card gains a wrapper and loses its markup, so only its words are compared."""
    before, after = _words(gated), _words(posted)
    return len(before & after) > _ALIKE * max(len(after), len(before) / 2)


@lru_cache(maxsize=1024)
def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W\d_]+", text.casefold()))
