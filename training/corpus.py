"""Labelled cards, and the split between those that are learnt from and those that calibrate."""

import json
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

from audit.cards import read_notices
from audit.model.cards import Grade, Trait

CORPUS = Path(__file__).with_name("corpus")
DEV_SHARE = 0.1


@dataclass(frozen=True)
class Example:
    body: str
    grade: Grade
    trait: Trait | None = None
    family: str = ""
    """Shared by twins: cards that differ in a number or a few words."""
    lang: str = "en"
    bystanders: frozenset[int] = frozenset()
    """The lines that are known not to be the reason for the grade."""


def read_rows(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file if line.strip()]


def in_dev(family: str) -> bool:
    """Twins stay on one side, and a card never changes sides when the corpus grows."""
    return crc32(family.encode()) % 1000 < DEV_SHARE * 1000


def dev_rows() -> list[dict]:
    return [row for row in _rows(CORPUS) if in_dev(row["family"])]


def load(folder: Path) -> tuple[list[Example], list[Example]]:
    """The training examples and the dev examples."""
    examples = list(map(_example, _rows(folder)))
    return [e for e in examples if not in_dev(e.family)], [e for e in examples if in_dev(e.family)]


def _rows(folder: Path) -> list[dict]:
    return [row for path in sorted(folder.glob("*.jsonl")) for row in read_rows(path)]


def _example(row: dict) -> Example:
    notices = read_notices(row["text"])
    # The body of a recovery notice may only repeat the fault. What makes it a recovery is in the wrapper.
    recovered = any(notice.status == "resolved" for notice in notices)
    body = row["text"] if recovered else "\n".join(notice.body for notice in notices)
    return Example(body, row["grade"], row.get("trait"), row["family"], row["lang"])
