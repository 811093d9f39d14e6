import numpy as np
import pytest

from audit.judge.calibration import Calibration, Doubt
from audit.judge.heads import Votes

DOUBT = Doubt(act_from=0.3, act_doubt=0.1, act_sure=0.85, other_doubt=0.25)
CALIBRATION = Calibration(DOUBT, 1, 0, 1, np.zeros(4), np.zeros((4, 2)))


@pytest.mark.parametrize(
    ("chances", "grade", "plausible"),
    [
        ((0.90, 0.05, 0.03, 0.02), "act", {"act"}),
        ((0.80, 0.05, 0.13, 0.02), "act", {"act", "fyi"}),
        ((0.35, 0.60, 0.03, 0.02), "act", {"act", "watch"}),
        ((0.12, 0.03, 0.83, 0.02), "fyi", {"act", "fyi"}),
        ((0.12, 0.83, 0.03, 0.02), "watch", {"watch"}),
        ((0.05, 0.30, 0.60, 0.05), "fyi", {"watch", "fyi"}),
        ((0.05, 0.05, 0.10, 0.80), "resolved", {"resolved"}),
    ],
)
def test_doubt_leans_towards_act(chances, grade, plausible):
    reading = CALIBRATION.reading(Votes(np.log(chances), np.zeros(4), 0, None, np.ones(2)))
    assert (reading.grade, reading.plausible) == (grade, plausible)
    assert reading.confidence in chances
    assert reading.danger == chances[0]


def test_the_same_votes_are_less_alarming_from_a_long_card_unless_a_line_bears_them_out():
    short = Votes(np.log([0.5, 0.1, 0.3, 0.1]), np.zeros(4), 0, None, np.ones(2))
    long, line = short._replace(length=np.log(3)), short._replace(encoder_votes=np.log([0.97, 0.01, 0.01, 0.01]))
    assert [CALIBRATION.reading(it).danger for it in (short, long)] == [0.5, 0.25]
    assert CALIBRATION.reading(long, [line]) == CALIBRATION.reading(short, [line])


def test_a_saved_calibration_reads_the_same(tmp_path):
    calibration = Calibration(DOUBT, 0.7, 0.5, 0.4, np.array([0.25, 0, -1, 0]), np.arange(8).reshape(4, 2) / 8)
    calibration.save(tmp_path / "calibration.json")
    votes = Votes(np.array([2, 0, 1, 0]), np.array([1, 1, 0, 0]), 0, None, np.array([1, -2]), 1.5)
    assert Calibration.load(tmp_path / "calibration.json").reading(votes) == calibration.reading(votes)


@pytest.mark.parametrize(
    ("whole", "alone", "grade", "line"),
    [(0.2, 0.95, "act", 7), (0.2, 0.7, "fyi", 0), (0.002, 0.95, "fyi", 7), (0.9, 0.01, "act", 0)],
)
def test_only_an_alarming_line_raises_its_card_and_the_whole_still_counts(whole, alone, grade, line):
    def votes(danger, line):
        return Votes(np.log([danger, 1e-6, 1 - danger, 1e-6]), np.zeros(4), line, None, np.ones(2))

    reading = CALIBRATION.reading(votes(whole, 0), [votes(alone, 7)])
    assert (reading.grade, reading.line) == (grade, line)
    assert whole <= reading.danger <= max(whole, alone)


def test_a_line_that_is_surely_a_fault_counts_though_its_urgency_is_in_doubt():
    whole, alone = (
        Votes(np.log(chances), np.zeros(4), line, None, np.ones(2))
        for line, chances in enumerate(([0.04, 0.25, 0.7, 0.01], [0.3, 0.6, 0.09, 0.01]))
    )
    assert CALIBRATION.reading(whole).plausible == {"fyi"}
    assert "watch" in CALIBRATION.reading(whole, [alone]).plausible
