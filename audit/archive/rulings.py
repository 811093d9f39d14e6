"""Rulings by the owner, agents and LLMs."""

import json
from collections import defaultdict

from audit.archive.store import Store
from audit.model.conditions import Ruling


class RulingStore(Store):
    def by_condition(self) -> dict[str, list[Ruling]]:
        """The rulings on each condition, oldest first, found through the cards that they are anchored to."""
        rows = self._db.execute(
            """
            SELECT condition, rulings.id, ruling FROM rulings
            JOIN cards USING (chat_id, message_id, part) JOIN wordings ON wordings.id = wording_id
            WHERE condition IS NOT NULL ORDER BY rulings.id
            """
        )
        found = defaultdict(list)
        for condition, id, stored in rows:
            fields = json.loads(stored)
            found[condition].append(Ruling(**fields | {"id": id, "ranges": tuple(map(tuple, fields["ranges"]))}))
        return dict(found)
