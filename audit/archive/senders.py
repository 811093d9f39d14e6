"""Who writes, and which of them are machines."""

from collections.abc import Iterable

from audit.archive.store import Store
from audit.model.history import Origin, Sender


class SenderStore(Store):
    def put(self, senders: Iterable[Sender], origin: Origin) -> None:
        """Store or update senders. A pull outranks an import, and a known kind is never forgotten."""
        self._db.executemany(
            """
            INSERT INTO senders (id, name, kind, username, origin) VALUES (?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET
                name = excluded.name, username = excluded.username, origin = excluded.origin,
                kind = iif(excluded.kind = 'unknown', kind, excluded.kind)
            WHERE excluded.origin = 'account' OR origin != 'account'
            """,
            ((sender.id, sender.name, sender.kind, sender.username, origin) for sender in senders),
        )

    def name_as_bot(self, sender_id: int) -> None:
        self._db.execute("UPDATE senders SET named_bot = 1 WHERE id = ?", (sender_id,))

    def declared(self) -> dict[int, Sender]:
        """Senders with the kind that Telegram or `import --bot` gave them."""
        return self._load("iif(named_bot, 'bot', kind)")

    def all(self) -> dict[int, Sender]:
        """Senders as the audit sees them: whoever was found to be a machine is a bot."""
        return self._load("iif(machine OR named_bot, 'bot', kind)")

    def _load(self, kind: str) -> dict[int, Sender]:
        return {row[0]: Sender(*row) for row in self._db.execute(f"SELECT id, name, {kind}, username FROM senders")}

    def machines(self) -> set[int]:
        return {id for (id,) in self._db.execute("SELECT id FROM senders WHERE machine")}

    def set_machine(self, sender_id: int, machine: bool) -> None:
        """Change how a sender is seen, and have its messages classed again."""
        self._db.execute("UPDATE senders SET machine = ? WHERE id = ?", (machine, sender_id))
        self._db.execute("UPDATE messages SET class = NULL WHERE sender_id = ? AND class IS NOT NULL", (sender_id,))
