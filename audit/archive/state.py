"""Small JSON values that outlive a run, and whose account this archive is."""

import json
from dataclasses import asdict
from typing import Any

from audit.archive.store import Store
from audit.errors import AuditError
from audit.model.history import Identity


class StateStore(Store):
    def get(self, key: str) -> Any:
        stored = self._value("SELECT value FROM state WHERE key = ?", key)
        return None if stored is None else json.loads(stored)

    def put(self, key: str, value: object) -> None:
        self._db.execute("REPLACE INTO state VALUES (?, ?)", (key, json.dumps(value)))

    def identity(self) -> Identity | None:
        stored = self.get("identity")
        return Identity(**stored) if stored else None

    def claim(self, identity: Identity) -> None:
        """Record whose archive this is. Read state and private chats differ by account, so two never share one."""
        known = self.identity()
        if known and known.user_id != identity.user_id:
            raise AuditError(
                f"This archive belongs to Telegram user {known.user_id}, not to user {identity.user_id}. "
                "It was left untouched: give the other user an archive of their own with `--account NAME`."
            )
        if not known or identity.source == "account":
            self.put("identity", asdict(identity))
