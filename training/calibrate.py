"""Refits the last head and the thresholds of doubt: `python -m training.calibrate [FLEETS.jsonl]...`.

It fits on the corpus's dev split, and on any labelled messages of real fleets. Each line of those files needs `repo`
(the fleet), `job`, `condition`, `text`, `grade` and `also_ok`, a list of the other grades that would be fair.
"""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.model_selection import GroupKFold

from audit.judge import CALIBRATION, WEIGHTS
from audit.judge.calibration import Calibration, Doubt
from audit.judge.embedded import EmbeddedJudge
from audit.judge.heads import Votes
from audit.model.cards import GRADES, Grade
from training import corpus

SHORT_WEIGHT = 0.4
"""What a short dev card counts for, beside an agent's card or an average real message."""
RESTRAINT = 1000
"""The penalty on the gist's weights. There are 1,536 of them, and only a few fleets to learn from."""
ACT_FROM = 0.37
OTHER_DOUBT = 0.3
DOUBTED = 0.19
"""The share of agents' harmless cards on which `act` stays plausible. Less would bury faults, more would be noise."""
ACT_SURE = 0.75
"""A sure `act` goes under "Needs you now". On left-out fleets, most false entries lay just below this."""
KEPT = 0.98
"""The share of `act` cards that a second reader should be shown."""


class Case(NamedTuple):
    votes: Votes
    grade: Grade
    also_ok: list[Grade]
    weight: float
    group: str
    """Cases of one group are alike, so they are left out together."""
    agent: bool


def calibrate(cases: list[Case]) -> tuple[Calibration, np.ndarray]:
    """Also gives each case's chances by a head that never saw its group. The thresholds are set on those."""
    chances = np.zeros((len(cases), len(GRADES)))
    for seen, unseen in GroupKFold(5).split(cases, groups=[case.group for case in cases]):
        head = _head([cases[index] for index in seen])
        chances[unseen] = [head.chances(cases[index].votes) for index in unseen]
    return replace(_head(cases), doubt=_doubt(cases, chances)), chances


def _head(cases: list[Case]) -> Calibration:
    """The weights under which the labels are likeliest. Half of a label's weight is shared by all its fair grades."""
    encoder, lexical, gist = (
        np.array([getattr(case.votes, name) for case in cases], float)
        for name in ("encoder_votes", "lexical_votes", "gist")
    )
    centre, spread = gist.mean(axis=0), gist.std(axis=0).mean()
    gist = (gist - centre) / spread
    fair = np.array([[grade in (case.grade, *case.also_ok) for grade in GRADES] for case in cases])
    labels = (fair / fair.sum(axis=1, keepdims=True) + [np.equal(GRADES, case.grade) for case in cases]) / 2
    weights = np.array([[case.weight] for case in cases])

    def parts(flat: np.ndarray) -> tuple[float, float, np.ndarray, np.ndarray]:
        return flat[0], flat[1], flat[2:6], flat[6:].reshape(len(GRADES), -1)

    def surprise(flat: np.ndarray) -> tuple[float, np.ndarray]:
        encoder_weight, lexical_weight, bias, matrix = parts(flat)
        logs = log_softmax(encoder_weight * encoder + lexical_weight * lexical + bias + gist @ matrix.T, axis=1)
        miss = weights * (np.exp(logs) - labels)
        slopes = (miss * encoder).sum(), (miss * lexical).sum(), miss.sum(axis=0), miss.T @ gist + RESTRAINT * matrix
        loss = RESTRAINT / 2 * np.square(matrix).sum() - (weights * labels * logs).sum()
        return loss, np.concatenate(slopes, axis=None)

    start = np.zeros(2 + len(GRADES) * (1 + len(centre)))
    encoder_weight, lexical_weight, bias, matrix = parts(minimize(surprise, start, jac=True, method="L-BFGS-B").x)
    blend = round(float(encoder_weight), 3), round(float(lexical_weight), 3)
    return Calibration(Doubt(ACT_FROM, 0, 1, OTHER_DOUBT), *blend, bias - matrix @ centre / spread, matrix / spread)


def _doubt(cases: list[Case], chances: np.ndarray) -> Doubt:
    harmless = [it.weight * (it.agent and {it.grade, *it.also_ok} <= {"fyi", "resolved"}) for it in cases]
    return Doubt(ACT_FROM, min(_quantile(chances[:, 0], 1 - DOUBTED, harmless), ACT_FROM), ACT_SURE, OTHER_DOUBT)


def _quantile(values: np.ndarray, share: float, weights: list[float]) -> float:
    return round(float(np.quantile(values, share, weights=weights, method="inverted_cdf")), 3)


def weigh(judge: EmbeddedJudge, real: list[dict]) -> list[Case]:
    """Through the judge as it will run, 8-bit rounding and all. A condition of n messages counts as √n."""
    real = list({(row["job"], row["text"]): row for row in real}.values())
    conditions = [(row["repo"], row["job"], row["condition"]) for row in real]
    sizes = Counter(conditions)
    scale = len(real) / (sum(size**0.5 for size in sizes.values()) or 1)
    labels = [
        (corpus.body_of(row["text"]), row["grade"], row["also_ok"], scale / sizes[condition] ** 0.5, row["repo"], True)
        for row, condition in zip(real, conditions, strict=True)
    ]
    _, dev = corpus.load(corpus.CORPUS)
    labels += [(it.body, it.grade, [], 1 if it.agent else SHORT_WEIGHT, it.family, it.agent) for it in dev]
    votes = judge.weigh([body for body, *_ in labels])
    return [Case(found, *label) for found, (_, *label) in zip(votes, labels, strict=True) if found]


@click.command(help=__doc__)
@click.argument("fleets", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--weights", type=click.Path(exists=True, dir_okay=False, path_type=Path), default=WEIGHTS)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), default=CALIBRATION, help="Where to write it.")
def main(fleets: tuple[Path, ...], weights: Path, out: Path) -> None:
    cases = weigh(EmbeddedJudge(weights=weights), [row for path in fleets for row in corpus.read_rows(path)])
    calibration, chances = calibrate(cases)
    calibration.save(out)
    click.echo(calibration.doubt)
    kept_from = _quantile(chances[:, 0], 1 - KEPT, [it.weight * (it.agent and it.grade == "act") for it in cases])
    click.echo(f"{KEPT:.0%} of agents' act cards have a danger of {kept_from} or more.")


if __name__ == "__main__":
    main()
