"""Labelled cards, and the split between those that are learnt from and those that calibrate."""

import json
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

from audit.cards import read_notices
from audit.model.cards import Grade, Trait

CORPUS = Path(__file__).with_name("corpus")
DEV_SHARE = 0.1
AGENT_FILES = ("reenacted", "agent-reports", "fleet", "jobs")
"""How the files start whose cards are in the style of scheduled agents."""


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
    file: str = ""
    origin: int = -1
    """Its place in the corpus, which it keeps when it is changed or framed."""

    @property
    def agent(self) -> bool:
        return self.file.startswith(AGENT_FILES)


def read_rows(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file if line.strip()]


def in_dev(family: str) -> bool:
    """Twins stay on one side, and a card never changes sides when the corpus grows."""
    return crc32(family.encode()) % 1000 < DEV_SHARE * 1000


def dev_rows() -> list[dict]:
    return [row for row in all_rows() if in_dev(row["family"])]


def load(folder: Path) -> tuple[list[Example], list[Example]]:
    """The training examples and the dev examples."""
    examples = [_example(row, origin) for origin, row in enumerate(all_rows(folder))]
    return [e for e in examples if not in_dev(e.family)], [e for e in examples if in_dev(e.family)]


def all_rows(folder: Path = CORPUS) -> list[dict]:
    return [row | {"file": path.stem} for path in sorted(folder.glob("*.jsonl")) for row in read_rows(path)]


def body_of(text: str) -> str:
    """A card, stripped as the product strips it."""
    notices = read_notices(text)
    # The body of a recovery notice may only repeat the fault. What makes it a recovery is in the wrapper.
    recovered = any(notice.status == "resolved" for notice in notices)
    return text if recovered else "\n".join(notice.body for notice in notices)


def _example(row: dict, origin: int) -> Example:
    body = body_of(row["text"])
    bystanders = _lines_besides(row.get("line"), body)
    return Example(body, row["grade"], row.get("trait"), row["family"], row["lang"], bystanders, row["file"], origin)


def _lines_besides(deciding: str | None, body: str) -> frozenset[int]:
    lines = body.splitlines()
    if not deciding or not any(deciding in line for line in lines):
        return frozenset()
    return frozenset(index for index, line in enumerate(lines) if deciding not in line)
