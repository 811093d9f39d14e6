"""The verdict on a text that holds several alerts."""

from types import SimpleNamespace

import pytest

from audit.judge.texts import grade_texts
from audit.model.cards import Reading

BATCH = "Alerts Firing:\n" + "".join(
    f"Labels:\n - alertname = Probe\n - instance = {name}\nAnnotations:\n - summary = The {name} is odd\nSource: x\n"
    for name in ("pump", "valve")
)


@pytest.mark.parametrize(("grade", "quoted"), [("fyi", "valve"), ("watch", "pump")])
def test_a_sure_alert_does_not_clear_a_doubtful_one_beside_it(grade, quoted):
    sure, doubtful = Reading(grade, 0.99, frozenset({grade})), Reading("fyi", 0.6, frozenset({"fyi", "act"}))
    judge = SimpleNamespace(read=lambda bodies: [sure if "pump" in body else doubtful for body in bodies])

    [graded] = grade_texts([BATCH], judge)

    assert (graded.grade, graded.plausible, graded.verdict) == (grade, {grade, "act"}, "unsure")
    assert quoted in graded.quote
