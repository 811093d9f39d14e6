"""The owner's merges and splits as records that mean the same in any archive of the same chats."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from audit.archive import Archive
from audit.archive.conditions import Split
from audit.conditions import reasons
from audit.conditions.corrections import assign
from audit.conditions.forks import fork_wordings
from audit.model.history import RoomKey


@dataclass(frozen=True, slots=True)
class SplitRule:
    """The cards of `parent` that hold the words, or are in the room. With neither, only the listed wordings left."""

    parent: str
    words: str = ""
    room: RoomKey | None = None


@dataclass(frozen=True, slots=True)
class Correction:
    """A condition that the owner has shaped. It takes its id along."""

    condition: str
    wordings: tuple[str, ...]
    """Their digests."""
    split_off: tuple[SplitRule, ...] = ()

    def __post_init__(self) -> None:
        if not all(re.fullmatch("[0-9a-f]{8}", id) for id in (self.condition, *(it.parent for it in self.split_off))):
            raise ValueError("a condition's id has 8 hexadecimal digits")
        if any(it.parent == self.condition or it.words != " ".join(it.words.split()) for it in self.split_off):
            raise ValueError("a split has another condition as its parent, and single spaces between its words")
        if not all(re.fullmatch("[0-9a-f]{32}", digest) for digest in self.wordings):
            raise ValueError("a wording's digest has 32 hexadecimal digits")

    def within(self, digests: Collection[str], chat_ids: Collection[int]) -> "Correction":
        rules = tuple(it for it in self.split_off if it.room is None or it.room.chat_id in chat_ids)
        return Correction(self.condition, tuple(it for it in self.wordings if it in digests), rules)


def corrections_of(archive: Archive) -> list[Correction]:
    splits = archive.conditions.splits()
    shaped = {it.condition for it in archive.cards.wordings().values() if it.condition and reasons.is_owners(it.why)}
    shaped |= {id for split in splits for id in (split.parent, split.condition)} | archive.corrections.pinned().keys()
    return [
        Correction(
            id,
            tuple(archive.corrections.digests_in(id)),
            tuple(SplitRule(it.parent, it.words, it.room) for it in splits if it.condition == id),
        )
        for id in sorted(shaped)
    ]


def restore(archive: Archive, corrections: Iterable[Correction]) -> int:
    """Apply them to the cards that are here, and keep them for those to come. Returns how many were news."""
    known, news = set(archive.conditions.splits()), 0
    for it in corrections:
        splits = [Split(rule.parent, rule.words, it.condition, rule.room) for rule in it.split_off]
        missing = [split for split in splits if split not in known]
        why = reasons.split_off() if splits else reasons.KEPT
        news += archive.corrections.pin(it.wordings, it.condition, why) or bool(missing)
        archive.corrections.revive(it.condition)
        known.update(missing)
        for split in missing:
            archive.conditions.add_split(split)
    apply_pins(archive)
    return news


def apply_pins(archive: Archive) -> None:
    """Move the grouped wordings that another archive's corrections name, with those that grouping put beside them."""
    store, targets = archive.conditions, archive.corrections.pinned()
    pins = archive.corrections.take_pins() if targets else {}
    if not pins:
        return
    wordings = archive.cards.wordings()
    by_condition = defaultdict(list)
    for id in pins:
        by_condition[wordings[id].condition or ""].append(id)
    for former, ids in by_condition.items():
        (heir, why), *others = dict.fromkeys(pins[id] for id in ids)
        if not others and former not in targets and former != heir:
            store.move(store.wording_ids(former), heir, why)
            store.retire(former, heir)
    for id, (condition, why) in pins.items():
        store.move([id], condition, why)
    # The rules decide for the wordings that the other archive did not have, and for the rooms of named jobs.
    parted = {id for split in store.splits() for id in (split.parent, split.condition)}
    archive.forks.look_again([id for condition in parted for id in store.wording_ids(condition)])
    fork_wordings(archive)
    for wording in archive.cards.wordings().values():
        if wording.condition in parted and wording.why:
            assign(store, wording, wording.condition, wording.why)
