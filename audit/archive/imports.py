"""What only an import asks of the archive."""

from audit.archive.store import Store

UPGRADE_SHIFT = 1_000_000_000
"""An export lists a group's history from before its upgrade in the supergroup, with ids lowered by this much."""


class ImportStore(Store):
    def count(self, chat_id: int) -> int:
        """A chat's messages, service messages aside."""
        query = "SELECT count(*) FROM messages WHERE chat_id = ? AND NOT service"
        return int(self._db.execute(query, (chat_id,)).fetchone()[0])
