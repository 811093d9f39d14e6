"""Sets the blend of the two models, and the thresholds of doubt, on cards that training never saw."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from audit.judge.heads import Calibration, Evidence
from audit.model.cards import GRADES, Grade
from training.score import rare_precision

UNCALIBRATED = Calibration(1, 0, act_from=0.5, act_doubt=0.05, act_sure=0.9, other_doubt=0.25)

# Each aim is stricter than its target, because real cards differ from the corpus more than dev cards do.
RECALL = 0.93
BURIED = 0.01
PRECISION = 0.87


def calibrate(evidence: list[Evidence], grades: list[Grade]) -> Calibration:
    truth = np.array([GRADES.index(grade) for grade in grades])
    blend = _blend(evidence, truth)
    chances = np.array([blend.chances(one) for one in evidence])
    act, is_act = chances[:, 0], truth == 0
    # An `act` card is buried if `act` is ruled out and the grade is not even `watch`.
    buriable = np.where(chances[:, 1:].argmax(axis=1) == 0, 1, act)
    act_from = min(0.5, float(np.quantile(act[is_act], 1 - RECALL)))
    return replace(
        blend,
        act_from=round(act_from, 3),
        act_doubt=round(min(act_from, float(np.quantile(buriable[is_act], BURIED))), 3),
        act_sure=next(n / 1000 for n in range(500, 1001) if _precision(act >= n / 1000, is_act) >= PRECISION),
    )


def _blend(evidence: list[Evidence], truth: np.ndarray) -> Calibration:
    """The two weights under which the true grades are likeliest. They are the temperature too."""

    def weighted(weights: np.ndarray) -> Calibration:
        return replace(UNCALIBRATED, encoder_weight=float(weights[0]), lexical_weight=float(weights[1]))

    def surprise(weights: np.ndarray) -> float:
        blend = weighted(weights)
        return -np.mean([np.log(blend.chances(one)[grade]) for one, grade in zip(evidence, truth, strict=True)])

    return weighted(minimize(surprise, [1, 0.5], method="Nelder-Mead").x.round(3))


def _precision(called: np.ndarray, is_act: np.ndarray) -> float:
    precision = rare_precision(called[is_act].mean(), called[~is_act].mean())
    return 1 if precision is None else precision
