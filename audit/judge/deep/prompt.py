"""What the language model reads: an instruction, one stretch of a card, and a question. The head is fitted to these."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tiktoken import Encoding

_RULES = """<|im_start|>system
You triage the messages that unattended AI agents, scheduled jobs and monitors send to their owner. Judge what has \
really happened to the owner's own systems, work and money. Ignore tone, emoji and words like CRITICAL or OK. The \
worst thing that is still true decides, even if it is one line in a healthy report.

Act: Something of the owner's is broken and will not heal by itself: a service is down; a job failed, crashed \
or could not do its work; a login, key or credit ran out; data, money or security is being lost; a disk or limit is \
at 97% or hours away; work is blocked until a person steps in.
Watch: Something is degraded but can wait: a timeout or rate limit that will be retried, a few items of many \
failed, slowness, a disk at 80-93%, an expiry days away.
Routine: No decision is needed: a successful run, a healthy check, a digest, a reminder, ordinary trades, a list of \
ideas or ordinary bugs, news of other people's troubles, a drill, nothing to report.
Recovered: It says that an earlier problem is now over.

Answer with one word.<|im_end|>
"""
_EXAMPLES = {
    "URGENT: the mail quota stands at 31%. A flood of attachments could fill it fast.": "Routine",
    "All done! The newsletter looks lovely. It was not sent, since the SMTP login was refused.": "Act",
    "Sync failed: upstream timed out after 60 s.": "Watch",
    "Top story: ransomware takes down a hospital chain, and millions of records leak.": "Routine",
    "The queue is draining again after the restart.": "Recovered",
    "Web ok. DNS ok. The last good backup is 9 days old. Mail ok.": "Act",
    "Review found 3 bugs and 2 failing tests, as before. I filed tickets.": "Routine",
    "Imported 412 of 420 rows. Disk at 86%.": "Watch",
    "Job failed: HTTP 402, insufficient balance": "Act",
    "The first mirror gave an error, so I used the second. Report saved.": "Routine",
}
"""After worked examples, the middle layers hold the answer far more clearly than after rules alone."""
_OPENING = "<|im_start|>user\n<message>\n"
_QUESTION = "</message>\nIs anything broken, and must the owner act?<|im_end|>\n<|im_start|>assistant\n"
_INSTRUCTION = "".join(
    [_RULES, *(f"{_OPENING}{card}\n{_QUESTION}{answer}<|im_end|>\n" for card, answer in _EXAMPLES.items()), _OPENING]
)

WINDOW = 1024
"""The most tokens of a card that are read together. A longer card is read in several windows."""
_OVERLAP = 64

# What costs many tokens and says nothing about a grade.
_PADDING = [
    (re.compile(pattern), stand_in)
    for pattern, stand_in in [
        (r"[\ud800-\udfff\ufe0f]|\*\*", ""),
        (r"^[-|:=_─━\s]+$", ""),
        (r"(https?://[^\s/]+)/\S{24,}", r"\1/…"),
        (r"\b([0-9a-f]{6})[0-9a-f-]{14,}\b", r"\1"),
        (r"([^\w\s])\1{3,}", r"\1\1\1"),
        (r"\s+", " "),
    ]
]


class Stretch(NamedTuple):
    """As much of a card as is read at once."""

    ids: NDArray[np.int64]
    lines: NDArray[np.int64]
    """The index of each token's line in the body."""


class Prompt:
    def __init__(self, vocabulary: Path) -> None:
        self._encoding = _encoding(vocabulary)
        self.instruction, self.question = (
            np.array(self._encoding.encode(text, allowed_special="all")) for text in (_INSTRUCTION, _QUESTION)
        )

    def stretches(self, body: str) -> Iterator[Stretch]:
        """The whole body, in windows of even length. Control tokens that it spells out stay plain text."""
        lines = [self._encoding.encode_ordinary(f"{line}\n") if line else [] for line in map(_lean, body.splitlines())]
        ids = np.array([id for line in lines for id in line], np.int64)
        places = np.repeat(np.arange(len(lines)), [len(line) for line in lines]) if lines else ids
        count = -(-len(ids) // WINDOW)
        for index in range(count):
            part = slice(max(index * len(ids) // count - _OVERLAP, 0), (index + 1) * len(ids) // count)
            yield Stretch(ids[part], places[part])


def _lean(line: str) -> str:
    for pattern, stand_in in _PADDING:
        line = pattern.sub(stand_in, line)
    return line.strip()


def _encoding(vocabulary: Path) -> Encoding:
    """The hub's file spells each byte as a printable character: itself if it is one, else the next free from 256."""
    described = json.loads(vocabulary.read_bytes())
    hidden = [*range(33), *range(127, 161), 173]
    unspelled = dict(enumerate(hidden, 256))
    return Encoding(
        "deep",
        pat_str=described["pre_tokenizer"]["pretokenizers"][0]["pattern"]["Regex"],
        mergeable_ranks={
            token.translate(unspelled).encode("latin-1"): id for token, id in described["model"]["vocab"].items()
        },
        special_tokens={token["content"]: token["id"] for token in described["added_tokens"]},
    )
