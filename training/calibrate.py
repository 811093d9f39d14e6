"""Refits the last head: `python -m training.calibrate [FLEETS.jsonl]...`.

It fits on the corpus's dev split, and on any labelled messages of real fleets. Each line of those files needs `repo`
(the fleet), `job`, `condition`, `text`, `grade` and `also_ok`, a list of the other grades that would be fair.
"""

from collections import Counter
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

DOUBT = Doubt(act_from=0.37, act_doubt=0.1, act_sure=0.75, other_doubt=0.3)
"""Chosen on left-out fleets. At `act_doubt`, unsure and buried cards are about equally far from their targets.

A sure `act` goes under "Needs you now", and most false entries lay just below `act_sure`.
"""
REAL_WEIGHT, SHORT_WEIGHT = 2.0, 0.4
"""What a real message and a short dev card count for, beside an agent's dev card."""
RESTRAINT = 1000
"""The penalty on the gist's weights. There are 1,536 of them, and only a few fleets to learn from."""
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


def left_out(cases: list[Case]) -> np.ndarray:
    """Each case's chances, by a head that never saw its group."""
    chances = np.zeros((len(cases), len(GRADES)))
    for seen, unseen in GroupKFold(5).split(cases, groups=[case.group for case in cases]):
        head = fit([cases[index] for index in seen])
        chances[unseen] = [head.chances(cases[index].votes) for index in unseen]
    return chances


def fit(cases: list[Case]) -> Calibration:
    """The weights under which the labels are likeliest. Half of a label's weight is shared by all its fair grades."""
    encoder, lexical, gist, length = (
        np.array([getattr(case.votes, name) for case in cases], float)
        for name in ("encoder_votes", "lexical_votes", "gist", "length")
    )
    voters = np.stack([encoder, lexical, -np.outer(length, np.equal(GRADES, "act"))], axis=2)
    centre, spread = gist.mean(axis=0), gist.std(axis=0).mean()
    gist = (gist - centre) / spread
    fair = np.array([[grade in (case.grade, *case.also_ok) for grade in GRADES] for case in cases])
    labels = (fair / fair.sum(axis=1, keepdims=True) + [np.equal(GRADES, case.grade) for case in cases]) / 2
    weights = np.array([[case.weight] for case in cases])

    def parts(flat: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return flat[:3], flat[3:7], flat[7:].reshape(len(GRADES), -1)

    def surprise(flat: np.ndarray) -> tuple[float, np.ndarray]:
        blend, bias, matrix = parts(flat)
        logs = log_softmax(voters @ blend + bias + gist @ matrix.T, axis=1)
        miss = weights * (np.exp(logs) - labels)
        slopes = np.einsum("cg,cgv->v", miss, voters), miss.sum(axis=0), miss.T @ gist + RESTRAINT * matrix
        loss = RESTRAINT / 2 * np.square(matrix).sum() - (weights * labels * logs).sum()
        return loss, np.concatenate(slopes, axis=None)

    start = np.zeros(3 + len(GRADES) * (1 + len(centre)))
    blend, bias, matrix = parts(minimize(surprise, start, jac=True, method="L-BFGS-B").x)
    encoder_weight, lexical_weight, length_weight = blend.round(3).tolist()
    matrix = matrix / spread
    return Calibration(DOUBT, encoder_weight, lexical_weight, length_weight, bias - matrix @ centre, matrix)


def weigh(judge: EmbeddedJudge, real: list[dict]) -> list[Case]:
    """Through the judge as it will run, 8-bit rounding and all. A condition of n messages counts as √n."""
    real = list({(row["job"], row["text"]): row for row in real}.values())
    conditions = [(row["repo"], row["job"], row["condition"]) for row in real]
    sizes = Counter(conditions)
    shares = [REAL_WEIGHT / sizes[condition] ** 0.5 for condition in conditions]
    labels = [
        (corpus.body_of(row["text"]), row["grade"], row["also_ok"], share, row["repo"], True)
        for row, share in zip(real, shares, strict=True)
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
    fit(cases).save(out)
    alarms = [it.weight * (it.agent and it.grade == "act") for it in cases]
    kept_from = np.quantile(left_out(cases)[:, 0], 1 - KEPT, weights=alarms, method="inverted_cdf")
    click.echo(f"{KEPT:.0%} of agents' act cards have a danger of {kept_from:.3f} or more.")


if __name__ == "__main__":
    main()
