"""Fits the deep reader's head to labelled cards, and says how it does on fleets that were left out.

    python -m training.deep LABELLED.jsonl... --states FOLDER [--write]

A row needs `text` and `grade`. It may have `also_ok` (other fair grades) and `line` (the text of the deciding line).
Rows of real fleets name their `repo`, `job` and `condition`. The model's states are kept in FOLDER, so only the first
fit is slow.
"""

import argparse
import json
from collections import Counter
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from sklearn.linear_model import LogisticRegression

from audit.cards import read_notices
from audit.judge.deep import HEAD, DeepCache
from audit.judge.deep.reader import Cutoffs, Extractor, Features
from audit.model.cards import GRADES, Grade, verdict_of
from audit.progress import Progress
from training.corpus import read_rows

CUTOFFS = Cutoffs(act_from=0.45, act_doubt=0.15, other_doubt=0.35)
SLACK = 0.003
"""Logistic regression's C. There are more features than cards, so it is small."""
REAL_WEIGHT = 2.0
"""How much more a real message counts than a written one."""
ALSO_OK_SHARE = 0.3


@dataclass(frozen=True)
class Labelled:
    features: Features
    grade: Grade
    also_ok: tuple[Grade, ...]
    line: int | None
    fleet: str | None
    kind: tuple[str, ...] | None
    """Shared by the real messages that say much the same."""


def load(rows: list[dict], folder: Path) -> list[Labelled]:
    """Cards of several stretches are left out, since their label may belong to any of them."""
    folder.mkdir(parents=True, exist_ok=True)
    extractor, cards = None, []
    for row in rows:
        body = row.get("body") or "\n".join(notice.body for notice in read_notices(row["text"]))
        path = folder / f"{sha256(body.encode(errors='replace')).hexdigest()[:20]}.npz"
        if not path.exists():
            if extractor is None:
                (cache := DeepCache()).install(Progress())
                extractor = Extractor(cache)
            stretches = extractor.features(body)
            np.savez(path, **(stretches[0]._asdict() if len(stretches) == 1 else {}))
        with np.load(path) as stored:
            if stored:
                cards.append(_labelled(row, body, Features(**stored)))
    return cards


def _labelled(row: dict, body: str, features: Features) -> Labelled:
    deciding = (index for index, line in enumerate(body.splitlines()) if row.get("line", "\n") in line)
    kind = (row["repo"], row["job"], row["condition"]) if "repo" in row else None
    return Labelled(features, row["grade"], tuple(row.get("also_ok", ())), next(deciding, None), row.get("repo"), kind)


def fit_grades(cards: list[Labelled]) -> tuple[np.ndarray, np.ndarray]:
    """A row of weights and a bias for each of GRADES. Messages of one kind share their weight, by the square root."""
    alike = Counter(card.kind for card in cards)
    states, grades, weights = [], [], []
    for card in cards:
        weight = REAL_WEIGHT / alike[card.kind] ** 0.5 if card.kind else 1
        shares = {grade: ALSO_OK_SHARE / len(card.also_ok) for grade in card.also_ok}
        for grade, share in (shares | {card.grade: 1 - sum(shares.values())}).items():
            states.append(card.features.whole)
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


def left_out(cards: list[Labelled]) -> list[tuple[Labelled, np.ndarray]]:
    """Each real message's chances, by a head that saw nothing of its fleet."""
    found = []
    for fleet in {card.fleet for card in cards} - {None}:
        weights, bias = fit_grades([card for card in cards if card.fleet != fleet])
        raised = [(card, np.exp(weights @ card.features.whole + bias)) for card in cards if card.fleet == fleet]
        found += [(card, odds / odds.sum()) for card, odds in raised]
    return found


def figures(found: list[tuple[Labelled, np.ndarray]], cutoffs: Cutoffs = CUTOFFS) -> dict[str, list[bool]]:
    read = [(card, {card.grade, *card.also_ok}, cutoffs.reading(chances)) for card, chances in found]
    harmless, faults = {"fyi", "resolved"}, [(allowed, it) for card, allowed, it in read if card.grade == "act"]
    return {
        "accuracy": [it.grade in allowed for _, allowed, it in read],
        "harmless called act": [it.grade == "act" for _, allowed, it in read if allowed <= harmless],
        "act found": [it.grade == "act" for _, it in faults],
        "act buried": [it.grade in harmless - allowed and "act" not in it.plausible for allowed, it in faults],
        "unsure, if framed as routine": [verdict_of("routine", it.plausible) == "unsure" for *_, it in read],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labelled", type=Path, nargs="+")
    parser.add_argument("--states", type=Path, required=True)
    parser.add_argument("--write", action="store_true", help="replace the head that ships")
    arguments = parser.parse_args()
    cards = load([row for path in arguments.labelled for row in read_rows(path)], arguments.states)
    if arguments.write:
        grades, bias = fit_grades(cards)
        tensors = {"grades": grades, "bias": bias, "line": fit_line(cards)}
        save_file(tensors, HEAD, {"cutoffs": json.dumps(asdict(CUTOFFS))})
    for name, outcomes in figures(left_out(cards)).items():
        print(f"{name:30} {sum(outcomes) / max(len(outcomes), 1):6.1%}  {sum(outcomes)} of {len(outcomes)}")


if __name__ == "__main__":
    main()
