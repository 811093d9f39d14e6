"""The do-not-silence list at the gate. The owner writes it from reports, whose ids and names are not the gate's."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from audit.archive import Archive, open_archive
from audit.archive.database import GATE_SUFFIX
from audit.commands.gate.books import policies_followed
from audit.conditions.lookup import conditions_meant
from audit.delivery.ledger import is_same_text, reading_ledger
from audit.delivery.step import is_listed
from audit.home.workspace import Workspace
from audit.model.cards import Card, Wording
from audit.model.time import END_OF_TIME

BUSY_SECONDS = 0.25
"""A report shuts readers out only while it saves. Past this the gate fails, and so speaks."""
_REMEMBERED, _MOST_NAMED = 30, 300


class Pin:
    """One entry, with what it names in the home's archives. It errs on the side of speaking."""

    def __init__(self, entry: str, workspace: Workspace, ledger: Archive | None) -> None:
        self.entry, self._workspace, self._ledger = entry, workspace, ledger

    def covers(self, cards: Sequence[Card]) -> bool:
        """Whether it covers any of some cards of the gate."""
        ids = conditions_meant(self._ledger, self.entry) if self._ledger else set()
        if any(it.wording.condition in ids or self._is_in(it) for it in cards):
            return True
        if not self.named:
            return False
        # The gate groups cards in its own way, so only the whole job is sure to hold all of a condition.
        return any(job_of(it.wording) in self._jobs for it in cards) or self._sounds_alike(cards)

    def _is_in(self, card: Card) -> bool:
        """Markup and a job's punctuation may differ between here and the chat."""
        bare = _bare(self.entry)
        return is_listed(card, "", self.entry) or bool(bare and bare in _bare(f"{card.source.name} {card.text}"))

    def _sounds_alike(self, cards: Sequence[Card]) -> bool:
        """Where no job calls the gate by the name that the chat shows, the job is known by what it has said."""
        gated = self._ledger.cards.wordings().values() if self._ledger else ()
        callers, sources = set(map(job_of, gated)) - {""}, {it.source.id for it in cards}
        strays = [it.template for it in self.named if job_of(it) not in callers][-_MOST_NAMED:]
        lately = [it for it in gated if it.source.id in sources][-_REMEMBERED:]
        said = {it.template for it in (*lately, *(card.wording for card in cards))}
        return any(is_same_text(it, other) for it in said for other in strays)

    @cached_property
    def named(self) -> list[Wording]:
        """The wordings of the conditions and sources that it names. All accounts share one policy."""
        return [it for archive in _audited(self._workspace) for it in _named_in(archive, self.entry)]

    @cached_property
    def _jobs(self) -> set[str]:
        return set(map(job_of, self.named)) - {""}


def is_pinned(workspace: Workspace, ledger: Archive, entries: Iterable[str], card: Card) -> bool:
    return any(Pin(entry, workspace, ledger).covers([card]) for entry in entries)


def idle_pins(workspace: Workspace, since: int = 0, until: int = END_OF_TIME) -> list[Pin]:
    """The entries, of `[policy]` or of a policy file in use, that cover no card that came to the gate in a period."""
    with reading_ledger(workspace) as ledger:
        policies = [workspace.config.policy, *(policies_followed(ledger, since) if ledger else ())]
        entries = dict.fromkeys(entry for policy in policies for entry in policy.never_silence)
        cards = ledger.cards.between(since, until) if ledger and entries else []
        return [pin for entry in entries if not (pin := Pin(entry, workspace, ledger)).covers(cards)]


def _audited(workspace: Workspace) -> Iterator[Archive]:
    """Without their locks, which a report holds for as long as it runs."""
    for path in sorted(workspace.archive_path.parent.glob("*.sqlite")):
        if not path.stem.endswith(GATE_SUFFIX):
            with open_archive(path, BUSY_SECONDS) as archive:
                yield archive


def _named_in(archive: Archive, entry: str) -> Iterable[Wording]:
    words = entry.strip().casefold()
    sources = [it.id for it in archive.cards.sources().values() if words in it.name.casefold()]
    return archive.cards.wordings_of(conditions_meant(archive, entry), sources)


def job_of(wording: Wording) -> str:
    return _bare(wording.source.job)


def _bare(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))
