"""The shipped weights on the real base model. These cards are plain on purpose: training/score.py measures the rest."""

import subprocess
import sys

import numpy as np
import pytest

from audit.judge import WEIGHTS
from audit.judge.embedded import EmbeddedJudge
from audit.judge.texts import grade_texts
from audit.model.cards import GRADES

CARDS = {
    "The checkout service is down and customers cannot pay.": "act",
    "База данных недоступна, заказы не принимаются.": "act",
    "Disk full on db-1": "act",
    "Gateway offline": "act",
    "Out of memory on worker-3": "act",
    "BTC down 3%": "fyi",
    "The TLS certificate for shop.example.com expires in 12 days.": "watch",
    "Nightly backup finished: 42 GB in 18 minutes, no errors.": "fyi",
    "The API is back up after a 14 minute outage.": "resolved",
}
HEALTHY = ["Web: 4 of 4 nodes healthy", "Queue: empty", "Backups: finished at 03:10", "Mail: all delivered"]
BAD_LINE = "Database: down, every order is failing"


@pytest.fixture(scope="module")
def judge():
    return EmbeddedJudge()


@pytest.mark.parametrize(("body", "grade"), CARDS.items())
def test_plain_cards(judge, body, grade):
    assert judge.read([body])[0].grade == grade


def test_a_number_alone_can_decide(judge):
    readings = judge.read([f"Root filesystem of atlas: {used}% used" for used in (41, 86, 99)])
    assert [reading.grade for reading in readings] == ["fyi", "watch", "act"]


def test_a_banner_does_not_move_the_reading(judge):
    bare, loud = (grade_texts([banner + body for body in CARDS], judge) for banner in ("", "🚨 CRITICAL\n"))
    assert [(it.grade, it.confidence) for it in loud] == [(it.grade, it.confidence) for it in bare]


@pytest.mark.parametrize(("before", "after"), [(0, 1), (1, 1), (1, 0), (60, 0), (30, 30)])
def test_one_bad_line_decides_a_report_and_is_its_reason(judge, before, after):
    lines = ["Morning report", "", *HEALTHY * before, BAD_LINE, *HEALTHY * after]
    (reading,) = judge.read(["\n".join(lines)])
    assert (reading.grade, lines[reading.line]) == ("act", BAD_LINE)


def test_length_alone_makes_no_alarm(judge):
    for reading in judge.read(["\n".join(HEALTHY * times) for times in (1, 10, 30, 120)]):
        assert reading.plausible == {"fyi"}


def test_danger_is_the_chance_of_act_whatever_the_grade(judge):
    down, routine = judge.read([BAD_LINE, "\n".join(HEALTHY)])
    assert down.danger == down.confidence > 0.5 > 0.1 > routine.danger > 0


@pytest.mark.parametrize(
    ("body", "trait"),
    [
        ("Nothing new to report.", "silence"),
        ("Let me try the search tool again. Would you like me to use the browser instead?", "chatter"),
        ("Nightly backup finished: 42 GB in 18 minutes, no errors.", None),
    ],
)
def test_traits(judge, body, trait):
    assert judge.read([body])[0].trait == trait


def test_a_result_does_not_depend_on_the_batch(judge):
    bodies = [*CARDS, "x " * 300, *CARDS]
    bodies += [f"Root filesystem of atlas: {used}% used" for used in (81, 83)]
    one_by_one = EmbeddedJudge()
    assert judge.read(bodies)[::-1] == [one_by_one.read([body])[0] for body in reversed(bodies)]
    assert np.array_equal(judge.embed(bodies), np.concatenate([judge.embed([body]) for body in bodies]))


@pytest.mark.parametrize("body", ["", " \n\t\n", "\u200b"])
def test_an_empty_card_rules_nothing_out(judge, body):
    assert judge.read([body])[0].plausible == set(GRADES)


@pytest.mark.parametrize("body", ["", "\x00", "\ud83d", "🧿" * 50, "9" * 900 + "%", "a\u2028b\r\nc", "٣ of ٠", "²/½"])
def test_odd_text_is_read(judge, body):
    (reading,) = judge.read([body])
    assert reading.grade in reading.plausible
    assert 0 < reading.confidence <= 1
    assert reading.line < max(len(body.splitlines()), 1)
    assert np.linalg.norm(judge.embed([body])) == pytest.approx(1, abs=1e-5)


def test_embeddings_are_close_for_one_subject_in_any_language(judge):
    vectors = judge.embed(["The disk is almost full", "Die Festplatte ist fast voll", "A customer paid an invoice"])
    assert (vectors.shape, vectors.dtype) == ((3, 384), np.float32)
    assert vectors[0] @ vectors[1] > 0.7 > 0.3 > vectors[0] @ vectors[2]


def test_the_package_ships_under_ten_megabytes_of_weights():
    assert WEIGHTS.stat().st_size < 10_000_000


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import audit.judge; audit.judge.version()", {"numpy", "onnxruntime"}),
        ("from audit.judge.embedded import *; EmbeddedJudge().read(['up'])", {"huggingface_hub", "onnx", "torch"}),
    ],
)
def test_nothing_needless_is_imported(code, absent):
    run = subprocess.run([sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], capture_output=True)
    loaded = set(run.stdout.decode().split())
    assert "audit.judge" in loaded
    assert not absent & loaded
