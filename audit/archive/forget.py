"""Erasing messages, and everything that holds their text or was worked out from it."""

import json
import sqlite3
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from audit.archive.chats import ChatStore
from audit.archive.forget_rulings import Loss, RulingEraser
from audit.archive.unexported import UnexportedStore
from audit.model.time import END_OF_TIME

_CHOSEN = "IN (SELECT value FROM json_each(:chats))"
_ERASED = f"chat_id {_CHOSEN} AND at < :before"
_IN_USE = "(SELECT wording_id FROM cards)"
_CONDITIONS = "(SELECT condition FROM wordings WHERE condition IS NOT NULL)"

# In order: each statement clears what those before it left without a use.
_STEPS = (
    # The later parts of a split card are read again without its first.
    f"""UPDATE messages SET class = NULL WHERE (chat_id, id) IN (
        SELECT chat_id, value FROM cards, json_each('[' || replace(later_parts, ' ', ',') || ']') WHERE {_ERASED})""",
    # An LLM's words on a condition may repeat any card of its source.
    f"""UPDATE answers SET headline = '', reason = '', next_step = '' WHERE wording_id IN (
        SELECT id FROM wordings WHERE source_id IN (
            SELECT source_id FROM wordings JOIN cards ON wordings.id = wording_id WHERE {_ERASED}))""",
    f"DELETE FROM heard WHERE (chat_id, message_id) IN (SELECT chat_id, id FROM messages WHERE {_ERASED})",
    f"DELETE FROM given_grades WHERE (chat_id, message_id) IN (SELECT chat_id, id FROM messages WHERE {_ERASED})",
    f"DELETE FROM cards WHERE {_ERASED}",
    # A trigger moves the pull's cursors along.
    f"DELETE FROM messages WHERE {_ERASED}",
    "DELETE FROM readings WHERE id NOT IN (SELECT reading_id FROM cards WHERE reading_id IS NOT NULL)",
    # A wording may have borrowed its embedding. Grouping makes it again when it is needed.
    f"UPDATE specimens SET vector = NULL WHERE source_id IN (SELECT source_id FROM wordings WHERE id NOT IN {_IN_USE})",
    f"""DELETE FROM subjects WHERE (source_id, subject) IN (
        SELECT source_id, subject FROM wordings
        EXCEPT SELECT source_id, subject FROM wordings WHERE id IN {_IN_USE})""",
    f"DELETE FROM wordings WHERE id NOT IN {_IN_USE}",
    "DELETE FROM specimens WHERE wording_id NOT IN (SELECT id FROM wordings)",
    "DELETE FROM newly_read WHERE wording_id NOT IN (SELECT id FROM wordings)",
    "DELETE FROM sources WHERE id NOT IN (SELECT source_id FROM wordings)",
    f"DELETE FROM subjects WHERE condition NOT IN {_CONDITIONS} OR source_id NOT IN (SELECT id FROM sources)",
    f"DELETE FROM aliases WHERE condition NOT IN {_CONDITIONS}",
    f"DELETE FROM pins WHERE condition NOT IN {_CONDITIONS}",
    f"DELETE FROM splits WHERE condition NOT IN {_CONDITIONS}",
    f"""DELETE FROM chats WHERE id {_CHOSEN} AND id NOT IN (SELECT chat_id FROM messages)
        AND (:before = {END_OF_TIME} OR origin != 'account')""",
    f"UPDATE chats SET reach_since = NULL, reach_until = NULL WHERE id {_CHOSEN} AND reach_until <= :before",
    f"UPDATE chats SET reach_since = :before WHERE id {_CHOSEN} AND reach_since < :before",
    "DELETE FROM members WHERE chat_id NOT IN (SELECT id FROM chats)",
    "DELETE FROM watermarks WHERE chat_id NOT IN (SELECT id FROM chats)",
    f"DELETE FROM watermarks WHERE chat_id {_CHOSEN} AND last_seen < :before",
    f"UPDATE watermarks SET first_seen = :before WHERE chat_id {_CHOSEN} AND first_seen < :before",
    f"""DELETE FROM topics WHERE chat_id {_CHOSEN} AND (chat_id, id) NOT IN (
        SELECT chat_id, topic_id FROM messages UNION SELECT chat_id, topic_id FROM watermarks)""",
    """DELETE FROM senders WHERE kind != 'owner' AND id NOT IN (
        SELECT sender_id FROM messages UNION SELECT sender_id FROM members)""",
)


class Erased(NamedTuple):
    messages: int
    """Service messages go too, and are not counted."""
    cards: int
    rulings: int
    """Those of the owner and of agents that no card is left for."""


def erase(db: sqlite3.Connection, rulings_copy: Path, chat_ids: Collection[int] | None, before: int | None) -> Erased:
    before = END_OF_TIME if before is None else before
    chats = list(ChatStore(db).all() if chat_ids is None else chat_ids)
    chosen = {"chats": json.dumps(chats), "before": before}
    (messages,) = db.execute(f"SELECT count(*) FROM messages WHERE {_ERASED} AND NOT service", chosen).fetchone()
    (cards,) = db.execute(f"SELECT count(*) FROM cards WHERE {_ERASED}", chosen).fetchone()
    losing = f"""
        SELECT lower(hex(digest)), condition FROM wordings WHERE id IN (SELECT wording_id FROM cards WHERE {_ERASED})
    """
    eraser = RulingEraser(db, Loss(chat_ids, before, dict(db.execute(losing, chosen))))
    for chat_id in chats:
        UnexportedStore(db).erase(chat_id, before)
    for step in _STEPS:
        db.execute(step, chosen)
    rulings = eraser.clean_table()
    # Before the commit, so that a run that stops in between can be repeated.
    eraser.clean_copy(rulings_copy)
    db.commit()
    db.execute("VACUUM")
    return Erased(messages, cards, rulings)
