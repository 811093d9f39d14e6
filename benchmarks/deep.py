"""The deep reader's cost with the real model, which it sets up if need be.

    python benchmarks/deep.py CARDS.jsonl [MOST]

Every card is read, whatever the small model would say. `grade --judge deep` and training/deep.py measure how well.
"""

import json
import random
import resource
import statistics
import sys
import time
from itertools import pairwise
from pathlib import Path

from audit.judge.deep import HEAD, DeepCache
from audit.judge.deep.reader import DeepReader
from audit.judge.embedded import EmbeddedJudge
from audit.progress import Progress


class Printed(Progress):
    def note(self, text: str) -> None:
        print(text)


def clocks() -> tuple[float, float]:
    return time.perf_counter(), time.process_time()


def main(path: str, most: str = "40") -> None:
    texts = list(dict.fromkeys(json.loads(line)["text"] for line in Path(path).read_text("utf-8").splitlines()))
    texts = random.Random(0).sample(texts, min(int(most), len(texts)))
    # The small model's two encoders are in memory during a real run too.
    small = EmbeddedJudge()
    firsts = small.read(texts)
    small.embed(texts[:1])
    (cache := DeepCache()).install(Printed())

    marks = [clocks()]
    reader = DeepReader(cache, HEAD)
    marks.append(clocks())
    for text, first in zip(texts, firsts, strict=True):
        reader.read(text, first)
        marks.append(clocks())

    print(f"{len(texts)} cards of {statistics.mean(map(len, texts)):.0f} characters on average")
    for name, times in zip(("wall", "processor"), zip(*marks, strict=True), strict=True):
        loading, *each = (after - before for before, after in pairwise(times))
        mean, median = statistics.mean(each), statistics.median(each)
        print(f"{name} seconds: loading {loading:.1f}, a card {mean:.2f} (median {median:.2f})")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"peak memory: {peak / 1e9:.2f} GB")


if __name__ == "__main__":
    main(*sys.argv[1:])
