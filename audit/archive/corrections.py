"""What it takes to carry the owner's merges and splits to another archive, and to undo one."""

from collections.abc import Collection
from typing import Any, NamedTuple

from audit.archive.conditions import POINTING_TABLES
from audit.archive.store import Store

GROUPING_KEY = "forum_audit_grouping"
"""Marks a merged or split condition among exported rulings."""


class Snapshot(NamedTuple):
    wordings: list[tuple[int, str | None, str, int]]
    tables: dict[str, list[tuple[Any, ...]]]


class CorrectionStore(Store):
    def digests_in(self, condition: str) -> list[str]:
        """Of its wordings, and of those that are pinned to it."""
        query = "SELECT digest FROM wordings WHERE condition = ?1 UNION SELECT digest FROM pins WHERE condition = ?1"
        return [digest.hex() for (digest,) in self._db.execute(query, (condition,))]

    def pin(self, digests: Collection[str], condition: str, why: str) -> bool:
        """Note where wordings belong. Returns whether that is news for any of them."""
        new = set(digests) - set(self.digests_in(condition))
        self._db.executemany(
            "REPLACE INTO pins VALUES (?, ?, ?)", ((bytes.fromhex(it), condition, why) for it in digests)
        )
        return bool(new)

    def pinned(self) -> dict[str, str]:
        """The conditions that wordings are still waiting to join, each with the reason."""
        return dict(self._db.execute("SELECT condition, why FROM pins"))

    def take_pins(self) -> dict[int, tuple[str, str]]:
        """Use up the pins of the wordings that are grouped. Returns each one's condition and reason."""
        grouped = "FROM pins JOIN wordings USING (digest) WHERE wordings.condition IS NOT NULL"
        rows = self._db.execute(f"SELECT id, pins.condition, pins.why {grouped}").fetchall()
        self._db.execute(f"DELETE FROM pins WHERE digest IN (SELECT digest {grouped})")
        return {id: (condition, why) for id, condition, why in rows}

    def revive(self, condition: str) -> None:
        """Make an alias an id again."""
        self._db.execute("DELETE FROM aliases WHERE alias = ?", (condition,))

    def snapshot(self) -> Snapshot:
        """All that a merge or a split of wordings changes."""
        wordings = self._db.execute("SELECT id, condition, why, stale FROM wordings").fetchall()
        return Snapshot(wordings, {it: self._db.execute(f"SELECT * FROM {it}").fetchall() for it in POINTING_TABLES})

    def roll_back(self, snapshot: Snapshot) -> None:
        self._db.executemany(
            "UPDATE wordings SET condition = ?2, why = ?3, stale = ?4 WHERE id = ?1", snapshot.wordings
        )
        for table, rows in snapshot.tables.items():
            self._db.execute(f"DELETE FROM {table}")
            for row in rows:
                self._db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
