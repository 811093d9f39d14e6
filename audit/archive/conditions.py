"""Which condition each wording belongs to, and the owner's merges and splits."""

from audit.archive.store import Store


class ConditionStore(Store):
    def waiting(self) -> list[int]:
        """The wordings that have a graded card and no condition, in the order of their first cards."""
        query = """
            SELECT id, (SELECT min(at) FROM cards WHERE wording_id = wordings.id AND reading_id IS NOT NULL) AS first
            FROM wordings WHERE condition IS NULL AND first IS NOT NULL ORDER BY first, id
        """
        return [id for id, _ in self._db.execute(query)]

    def assign(self, wording_id: int, condition: str, why: str) -> None:
        self._db.execute("UPDATE wordings SET condition = ?, why = ? WHERE id = ?", (condition, why, wording_id))

    def starting_with(self, prefix: str) -> set[str]:
        """The conditions whose id, or an alias of theirs, starts with this."""
        query = """
            SELECT condition FROM wordings WHERE condition BETWEEN ?1 AND ?1 || 'z'
            UNION SELECT condition FROM aliases WHERE alias BETWEEN ?1 AND ?1 || 'z'
        """
        return {condition for (condition,) in self._db.execute(query, (prefix,))}
