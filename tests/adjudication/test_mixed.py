"""A recovery beside a live fault is in doubt for every command. Each line's reading is fixed here."""

import json

import pytest

from audit.conditions.readings import reading_key
from audit.model.cards import Reading
from audit.model.time import DAY, HOUR
from tests.fleet import START, hermes

UP, DOWN = "web-1 is up again", "db-1 is down and no query is answered"
SURE, UNSURE = {"act"}, {"act", "watch"}


@pytest.fixture
def post(fleet):
    def post(at, text, plausible=SURE):
        fleet.post(at, hermes("checks", text), "resolved")
        fleet._readings[reading_key(DOWN, None)] = Reading("act", 0.9, frozenset(plausible), danger=0.9)
        fleet._readings[reading_key(UP, None)] = Reading("resolved", 0.99, frozenset({"resolved"}))

    return post


@pytest.mark.parametrize(
    ("text", "plausible", "in_doubt"),
    [
        (f"{UP}\nCRITICAL: {DOWN}", UNSURE, True),
        (f"{UP}\n{DOWN}", SURE, True),
        (f"CRITICAL: {DOWN}\n{UP}", SURE, True),
        (f"{UP}\n{DOWN}", UNSURE, False),
        (f"{DOWN}\n{UP}", SURE, False),
    ],
)
def test_which_lines_put_a_recovery_in_doubt(fleet, post, text, plausible, in_doubt):
    post(0, text, plausible)

    [condition] = fleet.audit(HOUR).conditions

    assert (condition.in_doubt, condition.needs_owner) == (in_doubt, False)
    assert not in_doubt or all(DOWN in it for it in (condition.reason, condition.title, condition.quote))


def test_it_is_no_repeat_of_the_fault_that_it_would_have_ended(fleet, post, cli):
    fleet.post(0, hermes("checks", "web-1 is down"), "act")
    for at in (600, 1200):
        post(at, f"{UP}\nCRITICAL: {DOWN}")
    ids = {it.id for it in fleet.audit(HOUR).conditions}
    if len(ids) > 1:
        cli("merge", *ids, now=START + HOUR)

    result = cli("replay", "--min-grade", "act", "--reminders", "1", "--offline", "--json", now=START + HOUR)

    assert [it["reason"] for it in json.loads(result.stdout)["cards"]] == ["first", "another", "repeat"]


def test_watch_tells_it(fleet, post, cli):
    def watch(at):
        fleet.save(at + 1)
        return json.loads(cli("watch", "--offline", "--json", now=START + at).stdout)

    fleet.post(-DAY, hermes("digest", "Three articles today.", "d" * 12), "fyi")
    watch(0)
    post(60, f"{UP}\nCRITICAL: {DOWN}")

    told = watch(120)

    assert ([it["in_doubt"] for it in told["alarms"]], DOWN in told["text"]) == ([True], True)
