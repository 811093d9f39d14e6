"""What a job's other runs say about a fault, where they are in other conditions."""

import json

import pytest

from audit.model.time import DAY, HOUR, MINUTE
from tests.fleet import OPS, SHOP, START, hermes, link

FAILED = "⚠️ Cron 'sync' failed: "
UNPAID, LOCKED_OUT = f"{FAILED}402 the balance is used up", f"{FAILED}provider authentication error"
BLIPS = [f"{FAILED}{cause}" for cause in ("provider timeout", "the job stalled", "provider rate limit")]
LEAK, FULL = "The signing key is readable in a public bucket", "Volume /srv has no space left"
ROUNDUP = "Here is the evening round-up of the shop, the mail and the calendar, in the usual order. " * 3


def runs(fleet, *texts, grade="act", every=HOUR, job="sync"):
    return [fleet.post(run * every, hermes(job, text), grade) for run, text in enumerate(texts)]


def lists(audit, *messages):
    """For each message, the list that its condition is on."""
    found = {judged.card.message_ids[0]: it for it in audit.conditions for judged in it.cards}
    return ["needs" if found[id].needs_owner else "doubt" if found[id].in_doubt else None for id in messages]


@pytest.mark.parametrize(
    "earlier", [UNPAID, "API call failed after 3 retries: 402 the balance is used up"], ids=["notice", "reply"]
)
def test_a_jobs_newer_failure_takes_the_place_of_its_earlier_one(fleet, earlier):
    messages = runs(fleet, earlier, LOCKED_OUT)

    audit = fleet.audit(2 * HOUR)

    assert lists(audit, *messages) == ["doubt", "needs"]
    [newer], [older] = audit.needs, audit.doubts
    assert newer.id in older.reason


def test_fixing_the_newer_failure_does_not_bring_the_earlier_one_back(fleet, cli):
    messages = runs(fleet, UNPAID, LOCKED_OUT)
    fleet.save(2 * HOUR)
    cli("rule", link(messages[1]), "--fixed", now=START + 2 * HOUR)

    assert lists(fleet.audit(3 * HOUR), *messages) == ["doubt", None]


def test_a_failure_that_the_owner_called_act_stays(fleet, cli):
    messages = runs(fleet, UNPAID, LOCKED_OUT)
    fleet.save(2 * HOUR)
    cli("rule", link(messages[0]), "act", now=START + 2 * HOUR)

    assert lists(fleet.audit(3 * HOUR), *messages) == ["needs", "needs"]


@pytest.mark.parametrize(
    ("texts", "every", "expected"),
    [
        ([UNPAID, LOCKED_OUT], 5, "needs"),
        ([UNPAID, LOCKED_OUT, UNPAID, LOCKED_OUT], HOUR, "needs"),
        ([UNPAID, LOCKED_OUT, UNPAID, *[LOCKED_OUT] * 3], HOUR, "doubt"),
        ([LEAK, *[LOCKED_OUT] * 4], HOUR, "needs"),
        ([LEAK, FULL, FULL], HOUR, "needs"),
        ([LEAK, FULL, FULL, FULL], HOUR, "doubt"),
        ([LEAK, FULL, FULL, FULL], 30, "needs"),
        ([f"Backup of db-{host} failed" for host in range(1, 6)], HOUR, "needs"),
    ],
    ids=[
        "of one run",
        "taking turns",
        "no longer taking turns",
        "a failed run saw nothing",
        "left out twice",
        "left out three times",
        "left out of one run",
        "each is told once",
    ],
)
def test_when_later_faults_overtake_the_first(fleet, texts, every, expected):
    first, *_, last = runs(fleet, *texts, every=every)

    assert lists(fleet.audit(len(texts) * every), first, last) == [expected, "needs"]


def test_another_jobs_failure_overtakes_nothing(fleet):
    first = fleet.post(0, hermes("sync", UNPAID), "act")
    other = fleet.post(HOUR, hermes("mail", LOCKED_OUT.replace("sync", "mail"), "b" * 12), "act")

    assert lists(fleet.audit(2 * HOUR), first, other) == ["needs", "needs"]


@pytest.mark.parametrize(
    ("first", "later", "expected"),
    [
        (UNPAID, ROUNDUP, "doubt"),
        (UNPAID, BLIPS[0], "needs"),
        (UNPAID, "The upstream is busy", "needs"),
        (LEAK, ROUNDUP, "needs"),
    ],
    ids=["it ran", "it failed again", "it may have failed again", "what it found may still be so"],
)
def test_a_report_with_something_to_watch_shows_only_that_the_job_runs_again(fleet, first, later, expected):
    message = fleet.post(0, hermes("sync", first), "act")
    fleet.post(HOUR, hermes("sync", later), "watch")

    assert lists(fleet.audit(2 * HOUR), message) == [expected]


def test_a_report_that_may_be_the_same_failure_leaves_it_listed(fleet):
    message = fleet.post(0, hermes("sync", UNPAID), "act")
    report = fleet.post(HOUR, hermes("sync", ROUNDUP), "act", or_else=["fyi"])

    assert lists(fleet.audit(2 * HOUR), message, report) == ["needs", "doubt"]


def test_a_job_that_fails_for_days_is_broken_though_its_error_changes(fleet):
    messages = runs(fleet, *BLIPS, grade="watch", every=DAY)

    audit = fleet.audit(2 * DAY + MINUTE)

    assert lists(audit, *messages) == [None, None, "needs"]
    assert "failed 3 times" in audit.needs[0].reason


@pytest.mark.parametrize("between", ["a report", "a fix"])
def test_failures_are_counted_anew_after(fleet, cli, between):
    first, _, last = runs(fleet, *BLIPS, grade="watch", every=DAY)
    if between == "a report":
        fleet.post(HOUR, hermes("sync", ROUNDUP), "watch")
    else:
        fleet.save(3 * DAY)
        cli("rule", link(first), "--fixed", now=START + HOUR)

    assert lists(fleet.audit(2 * DAY + MINUTE), last) == [None]


def test_failures_that_are_act_only_by_their_number_bear_out_no_report(fleet):
    runs(fleet, *BLIPS, grade="watch", every=DAY)
    report = fleet.post(3 * DAY, hermes("sync", ROUNDUP), "act", danger=0.8)

    assert lists(fleet.audit(3 * DAY + HOUR), report) == ["doubt"]


@pytest.mark.parametrize(
    ("days", "reported", "expected"),
    [
        ((0, 7, 14), None, "needs"),
        ((0, 7, 14, 21), None, "needs"),
        ((0, 7), None, None),
        ((0, 5, 14), None, None),
        ((0, 7, 14), 3, None),
    ],
    ids=["three weeks", "four weeks", "two weeks", "now and then", "it worked between"],
)
@pytest.mark.parametrize("errors", [BLIPS[:1] * 4, BLIPS * 2], ids=["one error", "changing errors"])
def test_a_weekly_job_that_fails_every_run_is_broken(fleet, errors, days, reported, expected):
    posts = [fleet.post(day * DAY + 40 * n, hermes("sync", errors[n]), "watch") for n, day in enumerate(days)]
    if reported:
        fleet.post(reported * DAY, hermes("sync", "Copied 12 files."), "fyi")

    assert lists(fleet.audit(days[-1] * DAY + HOUR), posts[-1]) == [expected]


@pytest.mark.parametrize(
    ("name", "hours", "grade", "room", "expected"),
    [
        ("sync", [2], "fyi", OPS, "doubt"),
        ("sync", [0, 2], "fyi", OPS, "needs"),
        ("sync", [2], "watch", OPS, "needs"),
        ("sync", [2], "fyi", SHOP, "needs"),
        ("mail", [2], "fyi", OPS, "needs"),
    ],
    ids=["made anew", "it ran beside it", "it does not work either", "in another room", "of another name"],
)
def test_a_job_that_was_made_anew_and_works_puts_the_old_ones_fault_in_doubt(fleet, name, hours, grade, room, expected):
    fault = fleet.post(HOUR, hermes("sync", LOCKED_OUT), "act")
    fleet.repeat([hour * HOUR for hour in hours], hermes(name, "Copied 12 files.", "b" * 12), grade, room=room)

    assert lists(fleet.audit(3 * HOUR), fault) == [expected]


def test_ask_sees_the_job_that_was_made_anew_as_the_report_does(fleet, cli):
    fault = fleet.post(HOUR, hermes("sync", LOCKED_OUT), "act")
    fleet.post(2 * HOUR, hermes("sync", "Copied 12 files.", "b" * 12), "fyi")
    fleet.save(3 * HOUR)

    answer = json.loads(cli("ask", link(fault), "--offline", "--json", now=START + 3 * HOUR).stdout)

    assert (answer["condition"]["needs_owner"], answer["condition"]["in_doubt"]) == (False, True)
