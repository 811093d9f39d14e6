"""Condition ids: short enough to type, and the same in every archive that holds the same first card."""

from hashlib import blake2b

from audit.archive.conditions import ConditionStore
from audit.model.cards import Wording


def provisional_id(wording: Wording) -> str:
    """The id of a wording that is not grouped yet. It keeps this id if it turns out to start a condition."""
    source = wording.source
    identity = wording.subject if wording.subject is not None else (wording.status, wording.template)
    return _digest(repr((source.sender_id, source.job, identity)))


def id_for(store: ConditionStore, wording: Wording) -> str:
    """An id for the condition that this wording starts: the one that it had before, if that is free."""
    if wording.condition and store.reclaim(wording.condition, wording.side):
        return wording.condition
    return unused_id(store, wording)


def unused_id(store: ConditionStore, wording: Wording) -> str:
    """An id that no condition has had."""
    candidate = provisional_id(wording)
    while store.starting_with(candidate):
        candidate = _digest(candidate)
    return candidate


def _digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=4).hexdigest()
