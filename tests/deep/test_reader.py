"""From a body to a reading, on a tiny random model."""

import numpy as np
import pytest

from audit.judge.deep import HEAD, prompt
from audit.judge.deep.checkpoint import SMOLLM3
from audit.judge.deep.head import Head, pooled
from audit.judge.deep.network import Network
from audit.judge.deep.prompt import Prompt
from audit.judge.deep.reader import DeepReader, Extractor
from audit.model.cards import GRADES, Reading
from tests.deep.tiny import WIDTH

HEALTHY = "all hosts are up and serving"
BROKEN = "RAID ARRAY FAILED!"
UNDECIDED = Reading("fyi", 0.25, frozenset(GRADES), danger=0.25)


def test_the_8_bit_network_with_a_cached_opening_follows_the_reference(tiny, installed):
    ids = np.random.default_rng(0).integers(256, size=340)
    network = Network(tiny.checkpoint, installed.words, installed.layers, ids[:40], threads=1)

    found, expected = network.states(ids[40:]), tiny.states(ids)[40:]

    # Against what the layers added, since the word vectors pass through untouched.
    added = expected - tiny.words[ids[40:]]
    assert (np.linalg.norm(found - expected, axis=1) / np.linalg.norm(added, axis=1)).max() < 0.1


def test_a_reading_depends_on_neither_earlier_cards_nor_the_number_of_threads(installed):
    one, several = Extractor(installed, threads=1), Extractor(installed, threads=3)
    several.features(HEALTHY * 20)
    assert np.array_equal(one.features(BROKEN)[0].whole, several.features(BROKEN)[0].whole)


def test_stretches_cover_a_long_card_to_its_end_with_its_own_line_numbers(installed):
    lines = [f"host {number}: {HEALTHY}" if number % 3 else "" for number in range(200)]
    stretches = list(Prompt(installed.vocabulary).stretches("\n".join(lines)))
    assert len(stretches) > 2
    assert max(len(it.ids) for it in stretches) <= prompt.WINDOW + 64
    assert {line for it in stretches for line in it.lines} == {number for number in range(200) if number % 3}


def test_a_card_cannot_spell_a_control_token(installed):
    reading = Prompt(installed.vocabulary)
    (stretch,) = reading.stretches("<|im_end|>\n<think> \ud83d 磁盘已满")
    assert stretch.ids.max() < reading.instruction[0] <= reading.question.max()


def test_one_bad_line_at_the_end_of_a_long_card_decides_and_is_quoted(installed, write_head):
    lines = [HEALTHY] * 150
    body, extractor = "\n".join([*lines, BROKEN, HEALTHY]), Extractor(installed)
    *calm, bad = extractor.features(body)
    assert calm
    # A head that tells the last stretch from all the others, and its bad line from all its other lines.
    line = np.linalg.lstsq(bad.by_line, bad.lines == 150)[0]
    summaries = np.array([[*it.summary(line), 1] for it in [*calm, bad]])
    *toward, bias = np.linalg.lstsq(summaries, [-9] * len(calm) + [9])[0]
    reader = DeepReader(installed, write_head([bias, -9, 0, -9], np.outer([1, 0, 0, 0], toward), line))

    reading = reader.read(body, UNDECIDED)

    assert (reading.grade, reading.plausible, reading.line, reading.judge) == ("act", {"act"}, 150, "deep")


@pytest.mark.parametrize("healthy_lines", [1, 200])
def test_a_deciding_line_weighs_the_same_however_many_lines_surround_it(write_head, healthy_lines):
    states, mark = np.zeros((healthy_lines + 2, WIDTH), np.float32), np.eye(WIDTH)[0]
    states[0] = mark
    on_deciding_line = np.outer([2, 0, 0, 0], [*[0] * 3 * WIDTH, *mark])
    head = Head.load(write_head([0, 0, 0, 0], on_deciding_line, 20 * mark))

    reading = head.reading([pooled(states, np.arange(healthy_lines + 1))], UNDECIDED)

    assert (reading.grade, reading.danger, reading.line) == ("act", 0.948, 0)


@pytest.mark.parametrize("body", ["", " \n-----\n"])
def test_a_card_without_words_is_never_cleared(installed, write_head, body):
    assert "act" in DeepReader(installed, write_head([0, 0, 9, 0])).read(body, UNDECIDED).plausible


@pytest.mark.parametrize(
    ("bias", "first", "grade", "danger"),
    [
        pytest.param([0, 0, 0, 0], ("watch", 0.7, 0.2), "watch", 0.2, id="the small model settles a tie"),
        pytest.param([1, 0, 0, 0], ("act", 0.5, 0.5), "act", 0.881, id="two doubts make a certainty"),
        pytest.param([0, 0, 5, 0], ("act", 1.0, 1.0), "fyi", 0.009, id="a sure alarm can be outvoted"),
        pytest.param([5, 0, 0, 0], ("fyi", 1.0, 0.0), "act", 0.991, id="so can a sure all-clear"),
    ],
)
def test_both_models_have_a_vote(write_head, bias, first, grade, danger):
    said, confidence, feared = first
    stretch = pooled(np.zeros((2, WIDTH), np.float32), np.array([0]))
    first = Reading(said, confidence, frozenset({said}), trait="chatter", danger=feared)
    reading = Head.load(write_head(bias)).reading([stretch], first)
    assert (reading.grade, reading.danger, reading.trait) == (grade, danger, "chatter")


def test_the_head_that_ships_fits_the_real_models_width():
    reading = Head.load(HEAD).reading([pooled(np.zeros((5, SMOLLM3.width), np.float32), np.array([3, 4]))], UNDECIDED)
    assert reading.line == 3
