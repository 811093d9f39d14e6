"""Cards that mean something else together than each does alone: those of one run, and those of a loop."""

import json

import pytest

from audit.model.time import DAY, HOUR, MINUTE
from tests.fleet import START, hermes, link

NOTICE = 'Automation "Rainfall summary" failed {} times\nCheck automation history for details.'
PLACED = "Closing position ETH/EUR (#7)\nAmount: 2.5\nOpened at 1800.5\nPrice now {}"
CANCELLED = "⚠️ The closing order for ETH/EUR (#7) was cancelled by the exchange."


def kinds(audit):
    return {finding.kind for finding in audit.findings}


@pytest.mark.parametrize("token", ["HEARTBEAT_OK", "That was everything for this round. HEARTBEAT_OK"])
def test_narration_before_the_silence_token_is_one_leak(fleet, token):
    for at in range(0, 3 * HOUR, HOUR):
        fleet.post(at, "Let me look through the mail first.", "fyi")
        fleet.post(at + 2, f"Nothing from the bank in {at // HOUR + 2} days.", "watch", or_else=["fyi", "act"])
        fleet.post(at + 3, token, "fyi")

    audit = fleet.audit(3 * HOUR)

    assert {judged.grade for judged in audit.cards} == {"fyi"}
    assert len(audit.conditions) == 1
    assert (audit.cards[1].judge, "narration" in audit.cards[1].reason) == ("history", True)
    assert not any(it.needs_owner or it.in_doubt for it in audit.conditions)
    assert [(it.kind, len(it.message_ids)) for it in audit.findings] == [("silence-leak", 9)]


@pytest.mark.parametrize("danger", [0.4, 0.85])
@pytest.mark.parametrize("leak_is_ruled", [False, True])
def test_narration_that_was_graded_act_stays_in_doubt_until_it_is_ruled_on(fleet, cli, danger, leak_is_ruled):
    token = fleet.post(0, "NO_REPLY", "fyi")
    if leak_is_ruled:
        fleet.save(1)
        cli("rule", link(token), "fyi", now=START + 1)
    alarm = fleet.post(HOUR, "Someone has emptied the till.", "act", or_else=["fyi"], danger=danger)
    fleet.repeat([HOUR + 50, 2 * HOUR], "NO_REPLY", "fyi")

    audit = fleet.audit(3 * HOUR)

    [leak] = audit.conditions
    assert (leak.needs_owner, leak.in_doubt, leak.danger) == (False, True, danger)
    assert (leak.title, leak.grade, leak.verdict) == ("Someone has emptied the till.", "fyi", "unsure")
    assert kinds(audit) == {"silence-leak"}

    cli("rule", link(alarm), "fyi", now=START + 3 * HOUR)
    assert not fleet.audit(3 * HOUR).conditions[0].in_doubt


def test_a_plain_fault_is_not_excused_by_the_token_after_it(fleet):
    fleet.post(0, "The mail server refuses every login.", "act")
    fleet.post(2, "HEARTBEAT_OK", "fyi")

    assert fleet.audit(HOUR).conditions[0].needs_owner


@pytest.mark.parametrize(
    ("report", "grade", "after", "outage"),
    [
        ("Rainfall summary: 4 mm yesterday.", "fyi", 20, False),
        ("Rainfall summary: 4 mm yesterday.", "fyi", 10 * MINUTE, True),
        ("Rainfall summary: the gauge did not answer.", "watch", 20, True),
    ],
)
def test_a_failure_notice_just_after_the_jobs_report_is_no_outage(fleet, report, grade, after, outage):
    for day in range(5):
        fleet.post(day * DAY, report, grade)
        fleet.post(day * DAY + after, NOTICE.format(day + 2), "act")

    audit = fleet.audit(4 * DAY + HOUR)

    assert any(it.needs_owner for it in audit.conditions) == outage
    if not outage:
        assert (audit.cards[-1].grade, audit.cards[-1].judge) == ("watch", "history")
        assert "unanswered" not in kinds(audit)


@pytest.mark.parametrize(
    ("before", "grade", "or_else", "listed", "in_doubt"),
    [
        ("Starting the payroll export now.", "act", [], True, False),
        ("Starting the payroll export now.", "act", ["watch"], False, True),
        ("Payroll: starting the export now.", "act", [], False, True),
        ("Payroll: 14 payslips went out.", "watch", [], False, False),
    ],
)
def test_a_word_before_a_failure_never_settles_one_that_was_graded_act(fleet, before, grade, or_else, listed, in_doubt):
    for day in range(4):
        fleet.post(day * DAY, before, "fyi")
        fleet.post(day * DAY + 20, 'Cron job "payroll" failed: 401 invalid API key', grade, or_else=or_else)

    [failing] = [it for it in fleet.audit(3 * DAY + HOUR).conditions if it.source.job]

    assert (failing.needs_owner, failing.in_doubt) == (listed, in_doubt)


@pytest.mark.parametrize(("runs", "danger", "listed"), [(1, 0.8, False), (1, 0.95, True), (2, 0.8, True)])
def test_one_failed_tool_call_is_listed_only_if_the_judge_is_very_sure_or_it_comes_again(fleet, runs, danger, listed):
    for run in range(runs):
        fleet.post(run * HOUR, "⚠️ 📝 Edit: in notes/plan.md failed: no such text", "act", danger=danger)

    [failing] = fleet.audit(2 * HOUR).conditions

    assert (failing.needs_owner, failing.in_doubt) == (listed, not listed)


def test_a_report_in_two_messages_excuses_the_failure_after_it(fleet):
    fleet.post(0, "Rainfall summary: 4 mm yesterday.", "fyi")
    fleet.post(5, "The week ahead looks dry.", "fyi")
    fleet.post(20, NOTICE.format(2), "act")

    assert fleet.audit(HOUR).cards[-1].grade == "watch"


@pytest.mark.parametrize(
    ("grade", "after", "every", "listed"),
    [("watch", 15, DAY, False), ("watch", 100, DAY, False), ("watch", 15, 6 * HOUR, True), ("act", 15, DAY, True)],
    ids=["in step", "slow to wind up", "a more frequent job", "a fatal error"],
)
def test_failures_that_keep_in_step_with_an_untitled_report_are_in_doubt(fleet, grade, after, every, listed):
    fleet.repeat(range(0, 4 * DAY + 1, every), "Good morning! It stayed dry overnight.", "fyi")
    for day in range(5):
        fleet.post(day * DAY + after, NOTICE.format(day + 2), grade)

    failing = fleet.audit(4 * DAY + HOUR).conditions[0]

    assert (failing.needs_owner, failing.in_doubt) == (listed, not listed)
    assert ("may be its own" in failing.reason) == failing.in_doubt


def test_another_jobs_report_excuses_no_failure(fleet):
    fleet.post(0, "Quote of the day: haste makes waste.", "fyi")
    fleet.post(20, NOTICE.format(3), "act")

    assert fleet.audit(HOUR).conditions[0].needs_owner


def test_a_job_that_reports_and_fails_in_quick_turns_has_failed(fleet):
    fleet.post(0, hermes("poll", "Polled 4 feeds."), "fyi")
    fleet.post(30, hermes("poll", "⚠️ Cron 'poll' failed: the API key was revoked"), "act")

    assert fleet.audit(HOUR).conditions[0].needs_owner


def loop(fleet, start=0, turns=60):
    for turn in range(turns):
        fleet.post(start + turn * 10, PLACED.format(1900 + turn), "fyi")
        fleet.post(start + turn * 10 + 4, CANCELLED, "fyi")


def test_a_tight_loop_is_one_stuck_job_and_nobody_is_told_to_silence_it(fleet, cli):
    loop(fleet)

    audit = fleet.audit(HOUR)

    [stuck] = [it for it in audit.conditions if it.needs_owner]
    assert (stuck.lead.judge, "stuck in a loop" in stuck.reason) == ("history", True)
    assert all("Stop" in it.next_step and "remind" not in it.next_step for it in audit.conditions)
    assert kinds(audit) <= {"unanswered"}


@pytest.mark.parametrize(
    ("text", "grade", "times"),
    [
        (CANCELLED, "fyi", range(0, 40 * 45, 45)),
        (CANCELLED, "fyi", [20 * turn + 70 * (turn // 10) for turn in range(40)]),
        ("The upload timed out, so I am trying again", "watch", range(0, 400, 10)),
        ("Ticket 9 is back in its queue", "resolved", range(0, 400, 10)),
        ("Sending invoice 77 to desk 4, attempt {} of 500", "fyi", range(0, 400, 10)),
        ("Sending the invoice, attempt {}", "fyi", range(0, 400, 10)),
    ],
    ids=["slow", "stalling", "of faults that could wait", "of recoveries", "with a budget", "counting its tries"],
)
def test_what_is_a_loop(fleet, text, grade, times):
    for turn, at in enumerate(times, 1):
        fleet.post(at, text.format(turn), grade)

    [stuck] = fleet.audit(HOUR).conditions

    assert (stuck.needs_owner, {judged.pattern for judged in stuck.cards}) == (True, {"loop"})


@pytest.mark.parametrize(
    ("text", "every", "turns"),
    [
        ("Order {0} paid: {1} EUR", 10, 60),
        ("Copied folder {0} of 900 to shelf 2", 10, 60),
        ("All is well", MINUTE, 60),
        ("All is well", 1, 60),
        ("Retry", 20, 9),
    ],
    ids=["a busy feed", "progress", "a schedule", "a flushed queue", "a few turns"],
)
def test_what_is_no_loop(fleet, text, every, turns):
    for turn in range(turns):
        fleet.post(turn * every, text.format(500 + turn, 11 + 7 * turn), "fyi")

    assert {judged.grade for judged in fleet.audit(3 * HOUR).cards} == {"fyi"}


def test_only_a_word_given_after_a_loop_began_settles_it(fleet, cli):
    once = fleet.post(0, CANCELLED, "fyi")
    fleet.save(HOUR)
    cli("rule", link(once), "fyi", now=START + HOUR)
    fleet.repeat(range(DAY, DAY + 10 * MINUTE, 10), CANCELLED, "fyi")
    assert fleet.audit(DAY + HOUR).conditions[0].needs_owner

    cli("rule", link(once), "fyi", now=START + DAY + HOUR)
    assert not fleet.audit(DAY + HOUR).conditions[0].needs_owner


def test_a_ruling_on_one_turn_settles_that_card_and_no_loop(fleet, cli):
    first, *_ = fleet.repeat(range(0, 400, 10), CANCELLED, "fyi")
    fleet.save(HOUR)
    cli("rule", link(first), "fyi", "--card", now=START + HOUR)
    fleet.repeat(range(5 * DAY, 5 * DAY + 400, 10), CANCELLED, "fyi")

    [stuck] = fleet.audit(5 * DAY + 400).conditions

    assert stuck.needs_owner
    assert [it.grade for it in stuck.cards] == ["fyi"] + 79 * ["act"]


@pytest.mark.parametrize("of_the_loop", [True, False])
def test_an_agents_grade_on_a_card_settles_only_a_loop_of_its_repeats(fleet, cli, of_the_loop):
    fleet.post(0, hermes("desk", "Opened for the day."), "fyi")
    fleet.repeat(range(HOUR, HOUR + 400, 10), hermes("desk", "Sent order 77 again."), "fyi")
    fleet.save(2 * HOUR)
    line = json.loads(cli("docket", "--all", "--offline", now=START + 2 * HOUR).stdout)
    [card] = [it for it in line["cards"] if ("order 77" in it["text"]) == of_the_loop]
    card["grade"] = "fyi"
    assert cli("rule", "--from", "-", "--by", "helper", input=json.dumps(line), now=START + 2 * HOUR).exit_code == 0

    assert fleet.audit(2 * HOUR).conditions[0].needs_owner != of_the_loop
