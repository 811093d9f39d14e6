"""Rulings by the owner, agents and LLMs."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from audit.archive.store import Store
from audit.model.conditions import Ruling

if TYPE_CHECKING:
    from pydantic import TypeAdapter


class RulingStore(Store):
    def add(self, ruling: Ruling) -> Ruling:
        (id,) = self._db.execute(
            "INSERT INTO rulings VALUES (NULL, ?, ?, ?, ?) RETURNING id",
            (ruling.chat_id, ruling.message_id, ruling.part, json.dumps(as_record(ruling))),
        ).fetchone()
        return replace(ruling, id=id)

    def remove(self, rulings: Iterable[Ruling]) -> None:
        self._db.executemany("DELETE FROM rulings WHERE id = ?", ((ruling.id,) for ruling in rulings))

    def all(self) -> list[Ruling]:
        """Oldest first."""
        rows = self._db.execute("SELECT id, ruling FROM rulings ORDER BY id")
        return sorted((replace(_schema().validate_json(stored), id=id) for id, stored in rows), key=attrgetter("at"))

    def by_condition(self) -> dict[str, list[Ruling]]:
        """The rulings on each condition, oldest first. After a split, both parts have the rulings on the whole."""
        found = defaultdict(list)
        for ruling in self.all():
            for condition in self.conditions_of(ruling):
                found[condition].append(ruling)
        return dict(found)

    def conditions_of(self, ruling: Ruling) -> list[str]:
        """Where its wordings are now. Its card counts too, if it changed sides or an edit emptied its wording."""
        query = "SELECT condition FROM wordings WHERE digest = ?"
        digests = [bytes.fromhex(seen.digest) for seen in ruling.seen]
        rows = [row for digest in digests for row in self._db.execute(query, (digest,))]
        worst = (digests[0], ruling.seen[0].template) if digests else (None, None)
        rows[:0] = self._db.execute(
            """
            SELECT condition FROM cards JOIN wordings ON wordings.id = wording_id
            WHERE (chat_id, message_id, part, at) = (?, ?, ?, ?) AND (NOT EXISTS
                (SELECT * FROM wordings JOIN cards ON wordings.id = wording_id WHERE digest = ?) OR template = ?)
            """,
            (*ruling.place, ruling.worst_at, *worst),
        )
        return list(dict.fromkeys(condition for (condition,) in rows if condition))

    def digest_of(self, wording_id: int) -> str:
        (digest,) = self._db.execute("SELECT digest FROM wordings WHERE id = ?", (wording_id,)).fetchone()
        return bytes(digest).hex()


def as_record(ruling: Ruling) -> dict[str, Any]:
    """A ruling as JSON holds it. Its id means nothing outside this archive."""
    return dict(_schema().dump_python(ruling, mode="json", exclude={"id"}))


@cache
def _schema() -> "TypeAdapter[Ruling]":
    from pydantic import TypeAdapter  # slow to load, and most archives hold no ruling

    return TypeAdapter(Ruling)
