"""Pair F1 of grouping, beside Drain3 and digit masking.

    python benchmarks/grouping/run.py [FILE...]

A file has JSON lines with `sender`, `text`, `condition` and `style`, in the order of posting. Its cards go through the
product's own path: archive, reader, embedded judge, grouping. Only pairs of one sender and one style are counted.
"""

import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from drain3 import TemplateMiner
from drain3.masking import MaskingInstruction
from drain3.template_miner_config import TemplateMinerConfig

from audit.archive import open_archive
from audit.cards.reader import read_messages
from audit.conditions.grouping import group_cards
from audit.conditions.readings import grade_cards
from audit.home.config import Config
from audit.judge.embedded import EmbeddedJudge
from audit.model.history import NO_TOPIC, Chat, Message, Sender
from audit.model.time import HOUR
from audit.progress import Progress

SETS = sorted(Path(__file__).parent.glob("*.jsonl"), key=lambda path: path.stem)
STYLES = ("templated", "paraphrased")
CHAT = Chat(-1, "Benchmark", "group", has_topics=False, origin="sample")


class Example(NamedTuple):
    sender: str
    text: str
    condition: str
    style: str


def load(path: Path) -> list[Example]:
    rows = map(json.loads, path.read_text("utf-8").splitlines())
    return [Example(*(row[key] for key in Example._fields)) for row in rows]


def by_forum_audit(examples: Sequence[Example], judge: EmbeddedJudge, per_run: int) -> list[Hashable]:
    """The cards arrive an hour apart, and an audit runs after every `per_run` of them."""
    senders = {name: id for id, name in enumerate(dict.fromkeys(it.sender for it in examples), 1)}
    messages = [
        Message(CHAT.id, n, NO_TOPIC, n * HOUR, senders[it.sender], it.text) for n, it in enumerate(examples, 1)
    ]
    end, quiet = messages[-1].at + 1, Progress()
    with TemporaryDirectory() as folder, open_archive(Path(folder) / "archive.sqlite") as archive:
        archive.chats.put(CHAT)
        archive.senders.put((Sender(id, name, "bot") for name, id in senders.items()), "sample")
        for start in range(0, len(messages), per_run):
            archive.messages.put(messages[start : start + per_run], "sample")
            read_messages(archive, Config(), 0, end, quiet)
            grade_cards(archive, judge, 0, end, quiet)
            group_cards(archive, judge.embed, quiet)
        found = {card.message_ids[0]: card.wording.condition for card in reversed(archive.cards.between(0, end))}
    # A message that was not read as a card is in no pair, which counts against recall.
    return [found.get(message.id, message.id) for message in messages]


def by_drain3(examples: Sequence[Example]) -> list[Hashable]:
    """Its default settings, with numbers masked, and one miner for each sender."""
    config = TemplateMinerConfig()
    config.masking_instructions = [MaskingInstruction(r"\b\d+(?:[.,:]\d+)*\b", "NUM")]
    miners: dict[str, TemplateMiner] = defaultdict(lambda: TemplateMiner(config=config))
    return [miners[it.sender].add_log_message(it.text)["cluster_id"] for it in examples]


def by_digit_masking(examples: Sequence[Example]) -> list[Hashable]:
    return [re.sub(r"\d+", "#", it.text) for it in examples]


def score(examples: Sequence[Example], groups: Sequence[Hashable], style: str) -> tuple[float, float, float]:
    """Precision, recall and F1 over the pairs of cards."""
    chosen = [(it.sender, it.condition, group) for it, group in zip(examples, groups, strict=True) if it.style == style]
    right = _pairs(chosen)
    found = _pairs((sender, group) for sender, _, group in chosen)
    wanted = _pairs((sender, condition) for sender, condition, _ in chosen)
    return right / max(found, 1), right / max(wanted, 1), 2 * right / max(found + wanted, 1)


def _pairs(keys: Iterable[Hashable]) -> int:
    return sum(size * (size - 1) // 2 for size in Counter(keys).values())


def main(paths: Sequence[Path]) -> None:
    judge = EmbeddedJudge()
    for path in paths:
        examples = load(path)
        conditions = len({(it.sender, it.condition) for it in examples})
        print(f"\n{path.name}: {len(examples)} cards in {conditions} conditions. F1 (precision, recall)")
        styles = [style for style in STYLES if any(it.style == style for it in examples)]
        print(f"{'':28}" + "".join(f"{style:22}" for style in styles).rstrip())
        for method, groups in {
            "forum-audit": by_forum_audit(examples, judge, per_run=len(examples)),
            "forum-audit, card by card": by_forum_audit(examples, judge, per_run=1),
            "Drain3": by_drain3(examples),
            "digit masking": by_digit_masking(examples),
        }.items():
            cells = ["{2:.3f} ({0:.2f}, {1:.2f})".format(*score(examples, groups, style)) for style in styles]
            print(f"{method:28}" + "".join(f"{cell:22}" for cell in cells).rstrip())


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]] or SETS)
