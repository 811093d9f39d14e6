"""Taking erased text out of rulings. A ruling lasts while its condition has a card, but it loses its quotes."""

import json
import sqlite3
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from audit.archive.corrections import GROUPING_KEY
from audit.archive.store import Store
from audit.model.conditions import LLM, OWNER
from audit.text.files import write_text
from audit.text.jsonl import as_lines

Record = dict[str, Any]


class Loss(NamedTuple):
    chat_ids: Collection[int] | None
    """None for every chat."""
    before: int
    wordings: Mapping[str, str | None]
    """The digests of the wordings that lose a card, each with its condition."""

    def is_in_chat_of(self, ruling: Record) -> bool:
        return self.chat_ids is None or ruling["chat_id"] in self.chat_ids

    def takes_card_of(self, ruling: Record) -> bool:
        """Whether the worst card that it was made on goes."""
        return self.is_in_chat_of(ruling) and ruling["worst_at"] < self.before


class RulingEraser(Store):
    """For use once the cards and their wordings are gone."""

    def __init__(self, db: sqlite3.Connection, loss: Loss) -> None:
        super().__init__(db)
        self._loss = loss

    def clean_table(self) -> int:
        """Returns how many rulings of the owner and of agents had to go."""
        removed = 0
        for id, stored in self._db.execute("SELECT id, ruling FROM rulings").fetchall():
            ruling = json.loads(stored)
            if cleaned := self._clean(ruling):
                self._db.execute("UPDATE rulings SET ruling = ? WHERE id = ?", (json.dumps(cleaned), id))
            else:
                self._db.execute("DELETE FROM rulings WHERE id = ?", (id,))
                removed += not ruling["by"].startswith(LLM)
        return removed

    def clean_copy(self, path: Path) -> None:
        """The copy may hold rulings that this archive lacks, so it is cleaned line by line and not written anew."""
        if path.exists():
            lines = path.read_text("utf-8-sig", errors="replace").splitlines()
            write_text(path, as_lines(filter(None, map(self._clean_line, lines))))

    def _clean_line(self, line: str) -> Record | None:
        try:
            [(key, ruling)] = json.loads(line).items()
            cleaned = self._clean_grouping(ruling) if key == GROUPING_KEY else self._clean(ruling)
        except (ValueError, KeyError, TypeError, AttributeError):
            return None  # a damaged line can restore nothing, and may still quote
        return {key: cleaned} if cleaned else None

    def _clean_grouping(self, correction: Record) -> Record | None:
        """The words of a split may come from any of its cards, so it lasts only while one of them does."""
        left = list(filter(self._survives, correction["wordings"]))
        return correction | {"wordings": left} if left else None

    def _clean(self, ruling: Record) -> Record | None:
        if not self._may_quote_erased(ruling):
            return ruling
        seen = self._still_seen(ruling) or self._heirs(ruling)
        # An LLM's answers are a cache of what it made of the whole dossier.
        if not seen or ruling["by"].startswith(LLM):
            return None
        return ruling | {
            "seen": seen,
            "worst": ruling["worst"] if seen[0] == ruling["seen"][0] else [],
            "note": ruling["note"] if ruling["by"] == OWNER else "",
            **dict.fromkeys(("title", "headline", "quote", "next_step"), ""),
        }

    def _may_quote_erased(self, ruling: Record) -> bool:
        digests = [seen["digest"] for seen in ruling["seen"]]
        # Of a wording that the archive lacks, nothing says when it was sent.
        undated = self._loss.is_in_chat_of(ruling) and not all(map(self._survives, digests))
        return undated or self._loss.takes_card_of(ruling) or any(digest in self._loss.wordings for digest in digests)

    def _still_seen(self, ruling: Record) -> list[Record]:
        """The wordings that have a card left. The first is that of the worst card, which the archive may lack."""
        worst, *_ = ruling["seen"]
        spared = not self._loss.takes_card_of(ruling) and worst["digest"] not in self._loss.wordings
        return [seen for seen in ruling["seen"] if self._survives(seen["digest"]) or (spared and seen is worst)]

    def _survives(self, digest: str) -> bool:
        return bool(self._value("SELECT 1 FROM wordings WHERE digest = ?", bytes.fromhex(digest)))

    def _heirs(self, ruling: Record) -> list[Record]:
        """A later wording of each condition that the ruling was on."""
        rows = self._db.execute(
            """
            SELECT lower(hex(digest)), template, min(id) FROM wordings
            WHERE condition IN (SELECT value FROM json_each(?)) AND status IS NOT 'resolved' GROUP BY condition
            """,
            (json.dumps([self._loss.wordings.get(seen["digest"]) for seen in ruling["seen"]]),),
        )
        return [{"digest": digest, "template": text, "ranges": [], "misread": False} for digest, text, _ in rows]
