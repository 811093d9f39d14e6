"""Fits the deep reader's head, and says how it does on fleets and families of cards that were left out.

    python -m training.deep [LABELLED.jsonl...] --states FOLDER [--write]

It learns from written cards and from the real messages in LABELLED. Their rows hold `text`, `grade`, `also_ok` (other
fair grades), `repo` (the fleet), `job` and `condition`. The model's states are kept in FOLDER, so only the first fit is
slow. Empty it after a change to the prompt, the layers or the pooling.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from hashlib import sha256
from itertools import compress
from pathlib import Path
from zlib import crc32

import numpy as np
from sklearn.linear_model import LogisticRegression

from audit.cards import read_notices
from audit.cli.output import StatusLine
from audit.judge.calibration import Doubt
from audit.judge.deep import HEAD, DeepCache, is_uncleared
from audit.judge.deep.head import Features, Head, Trust
from audit.judge.deep.reader import Extractor
from audit.judge.embedded import EmbeddedJudge
from audit.model.cards import GRADES, Grade, Notice, Reading, verdict_of
from training.corpus import all_rows, body_of, in_dev, read_rows

DOUBT = Doubt(act_from=0.35, act_doubt=0.07, act_sure=0.75, other_doubt=0.35)
TRUST = Trust(deep=1.0, small=0.5)
SLACK = 0.002
"""Logistic regression's C. There are more features than cards, so it is small."""
REAL_WEIGHT = 2.0
"""How much more a real message counts than a written one."""
ALSO_OK_SHARE = 0.3
MOST_ALIKE = 3
"""How many real messages to take of each condition and grade."""
TWINS = Path(__file__).with_name("deep-twins.jsonl")
"""Cards that differ in one line, since the language model's states follow a card's tone more than its facts."""
UNTIDY = Path(__file__).with_name("deep-untidy.jsonl")
"""Messy, gloomy reports. A head that has not seen them takes a long list of findings for `act`."""
SHORTEST_REENACTED = 300


@dataclass(frozen=True)
class Labelled:
    features: Features
    grade: Grade
    also_ok: tuple[Grade, ...]
    line: int | None
    """The deciding one."""
    notice: Notice
    fleet: str | None
    kind: tuple[str, ...]
    """Shared by the real messages that say much the same, and by written twins."""

    @property
    def allowed(self) -> set[Grade]:
        return {self.grade, *self.also_ok}


def written_rows(small: EmbeddedJudge) -> Iterator[dict]:
    """Reading the whole corpus is slow, so only a part of it is taken, less what the small model clears."""
    yield from read_rows(TWINS)
    yield from read_rows(UNTIDY)
    rows = [row for row in all_rows() if in_dev(row["family"]) or _is_long_reenactment(row)]
    yield from compress(rows, map(is_uncleared, small.read([body_of(row["text"]) for row in rows])))


def _is_long_reenactment(row: dict) -> bool:
    return row["file"].startswith("reenacted") and len(body_of(row["text"])) >= SHORTEST_REENACTED


def real_rows(paths: list[Path]) -> Iterator[dict]:
    taken: Counter[tuple[str, ...]] = Counter()
    for row in {row["text"]: row for path in paths for row in _shuffled(path)}.values():
        taken[_kind(row)] += 1
        if taken[_kind(row)] <= MOST_ALIKE:
            yield row


def _shuffled(path: Path) -> list[dict]:
    """By hash, so that a sample hardly changes when the file does."""
    return sorted(read_rows(path), key=lambda row: crc32(row["text"].encode(errors="replace")))


def _kind(row: dict) -> tuple[str, ...]:
    return (row["repo"], row["job"], row["condition"], row["grade"]) if "repo" in row else (row["family"],)


def load(rows: list[dict], folder: Path) -> list[Labelled]:
    """Batches and cards of several stretches are left out, since the label may belong to any part of them."""
    folder.mkdir(parents=True, exist_ok=True)
    cards, progress = {}, StatusLine()
    for done, row in enumerate(rows, 1):
        notice, *others = read_notices(row["text"])
        if not others and notice.status != "resolved" and (features := _features(notice.body, folder)):
            cards[notice.body] = _labelled(row, notice, features)
        progress.step("Reading cards", done, len(rows))
    return list(cards.values())


def _features(body: str, folder: Path) -> Features | None:
    path = folder / f"{sha256(body.encode(errors='replace')).hexdigest()[:20]}.npz"
    if not path.exists():
        stretches = _extractor().features(body)
        np.savez(draft := folder / "draft.npz", **(stretches[0]._asdict() if len(stretches) == 1 else {}))
        draft.replace(path)
    with np.load(path) as stored:
        return Features(**stored) if stored else None


@cache
def _extractor() -> Extractor:
    (model := DeepCache()).install(StatusLine())
    return Extractor(model)


def _labelled(row: dict, notice: Notice, features: Features) -> Labelled:
    line = next((index for index, text in enumerate(notice.body.splitlines()) if row.get("line", "\n") in text), None)
    return Labelled(features, row["grade"], tuple(row.get("also_ok", ())), line, notice, row.get("repo"), _kind(row))


def fit_grades(cards: list[Labelled], line: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A row of weights and a bias for each of GRADES. Messages of one kind share their weight, by the square root."""
    alike = Counter(card.kind for card in cards)
    states, grades, weights = [], [], []
    for card in cards:
        weight = REAL_WEIGHT / alike[card.kind] ** 0.5 if card.fleet else 1
        shares = {grade: ALSO_OK_SHARE / len(card.also_ok) for grade in card.also_ok}
        for grade, share in (shares | {card.grade: 1 - sum(shares.values())}).items():
            states.append(card.features.summary(line))
            grades.append(GRADES.index(grade))
            weights.append(weight * share)
    return _regress(np.array(states), grades, weights)


def fit_line(cards: list[Labelled]) -> np.ndarray:
    """Weights by which a card's deciding line outscores its others."""
    gaps = np.concatenate(
        [
            by_line[lines == card.line] - by_line[lines != card.line]
            for card in cards
            for _, lines, by_line in [card.features]
            if card.line in lines
        ]
    )
    return _regress(np.concatenate([gaps, -gaps]), [1] * len(gaps) + [0] * len(gaps))[0][0]


def _regress(
    states: np.ndarray, labels: list[int], weights: list[float] | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Fitted on standardised states, and returned for raw ones."""
    mean, spread = states.mean(axis=0), states.std(axis=0)
    fitted = LogisticRegression(C=SLACK, max_iter=500).fit((states - mean) / spread, labels, sample_weight=weights)
    raw = fitted.coef_ / spread
    return raw.astype(np.float32, order="C"), (fitted.intercept_ - raw @ mean).astype(np.float32)


def fit(cards: list[Labelled]) -> Head:
    line = fit_line(cards)
    return Head(*fit_grades(cards, line), line, DOUBT, TRUST)


def folds(cards: list[Labelled]) -> list[int]:
    """Each fleet is a fold of its own, and the written families are dealt out among those."""
    fleets = sorted({card.fleet for card in cards if card.fleet})
    count = max(len(fleets), 5)
    return [fleets.index(card.fleet) if card.fleet else crc32(card.kind[0].encode()) % count for card in cards]


def left_out(cards: list[Labelled]) -> Iterator[tuple[Labelled, Head]]:
    """Each card, with a head that saw nothing of its fold."""
    placed = list(zip(cards, folds(cards), strict=True))
    for fold in {it for _, it in placed}:
        head = fit([card for card, it in placed if it != fold])
        yield from ((card, head) for card, it in placed if it == fold)


def figures(read: list[tuple[Labelled, Reading]]) -> dict[str, list[bool]]:
    harmless, faults = {"fyi", "resolved"}, [(card, it) for card, it in read if card.grade == "act"]
    return {
        "accuracy": [it.grade in card.allowed for card, it in read],
        "harmless called act": [it.grade == "act" for card, it in read if card.allowed <= harmless],
        "act found": [it.grade == "act" for _, it in faults],
        "act buried": [it.grade in harmless - card.allowed and "act" not in it.plausible for card, it in faults],
        "unsure": [verdict_of(card.notice.claimed, it.plausible) == "unsure" for card, it in read],
        "deciding line quoted": [
            it.line == card.line for card, it in read if card.line is not None and len(card.features.lines) > 1
        ],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labelled", type=Path, nargs="*")
    parser.add_argument("--states", type=Path, required=True)
    parser.add_argument("--write", action="store_true", help="replace the head that ships")
    arguments = parser.parse_args()
    small = EmbeddedJudge()
    cards = load([*written_rows(small), *real_rows(arguments.labelled)], arguments.states)
    if arguments.write:
        fit(cards).save(HEAD)
    tried = list(left_out(cards))
    blocks: dict[str, list[tuple[Labelled, Reading]]] = defaultdict(list)
    for (card, head), first in zip(tried, small.read([card.notice.body for card, _ in tried]), strict=True):
        kind, alone = "real" if card.fleet else "written", replace(head, trust=Trust(deep=1, small=0))
        blocks[kind].append((card, head.reading([card.features], first)))
        blocks[f"{kind}, alone"].append((card, alone.reading([card.features], first)))
    for title, read in sorted(blocks.items()):
        for name, outcomes in figures(read).items():
            if outcomes:
                print(f"{title:15} {name:21} {np.mean(outcomes):6.1%}  {sum(outcomes)} of {len(outcomes)}")


if __name__ == "__main__":
    main()
