"""Sets the blend of the two models, and the thresholds of doubt, on cards that training never saw."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from audit.judge.heads import Calibration, Votes
from audit.model.cards import GRADES, Grade

UNCALIBRATED = Calibration(1, 0, act_from=0.5, act_doubt=0.05, act_sure=0.9, other_doubt=0.3)

RECALL = 0.91
"""The share of `act` cards that are graded `act`."""
BURIED = 0.018
"""The share of `act` cards that may be graded `fyi` or `resolved` with `act` ruled out."""
DOUBTED = 0.25
"""The share of all cards on which `act` may be neither ruled out nor certain."""


def calibrate(evidence: list[Votes], grades: list[Grade]) -> Calibration:
    """Safety comes first. Whatever doubt it leaves to spend goes to making confident `act` calls precise."""
    truth = np.array([GRADES.index(grade) for grade in grades])
    blend = _blend(evidence, truth)
    chances = np.array([blend.chances(one) for one in evidence])
    act, is_act, else_watch = chances[:, 0], truth == 0, chances[:, 1:].argmax(axis=1) == 0
    act_from = min(0.5, _quantile(act[is_act], 1 - RECALL))
    act_doubt = min(act_from, _quantile(np.where(else_watch, 1, act)[is_act], BURIED))
    ruled_out = act < np.where(else_watch, act_from, act_doubt)
    act_sure = max(0.5, _quantile(np.where(ruled_out, 0, act), min(1, ruled_out.mean() + DOUBTED)))
    return replace(blend, act_from=act_from, act_doubt=act_doubt, act_sure=act_sure)


def _quantile(values: np.ndarray, share: float) -> float:
    return round(float(np.quantile(values, share)), 3)


def _blend(evidence: list[Votes], truth: np.ndarray) -> Calibration:
    """The two weights under which the true grades are likeliest. They are the temperature too."""

    def weighted(weights: np.ndarray) -> Calibration:
        return replace(UNCALIBRATED, encoder_weight=float(weights[0]), lexical_weight=float(weights[1]))

    def surprise(weights: np.ndarray) -> float:
        blend = weighted(weights)
        return -np.mean([np.log(blend.chances(one)[grade]) for one, grade in zip(evidence, truth, strict=True)])

    return weighted(minimize(surprise, [1, 0.5], method="Nelder-Mead").x.round(3))
