"""What the stores share."""

import sqlite3
from hashlib import blake2b
from typing import Any


class Store:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def _value(self, query: str, *values: object) -> Any | None:
        """The first column of the first row, or None if there is no row."""
        row = self._db.execute(query, values).fetchone()
        return row[0] if row else None


def flag(value: int | None) -> bool | None:
    """SQLite's 0, 1 or null as a flag that may be unknown."""
    return None if value is None else bool(value)


def digest(text: str) -> bytes:
    return blake2b(text.encode(), digest_size=16).digest()
