"""Each kind of finding: a timeline that raises it, and a near miss that does not."""

import pytest

from audit.home.query import Query
from audit.model.time import DAY, HOUR, MINUTE
from audit.pipeline import run_audit
from audit.render.summary import report_page
from tests.fleet import BOT, CHAT, MONEY, OPS, OTHER_BOT, OWNER, START, hermes

DOWN, UP = "[shop] [🔴 Down] timeout", "[shop] [✅ Up] 200 - OK"
HALT = hermes("invoices", "No invoices were sent.")
DIGEST = hermes("digest", "Three articles about tax law today.", "d" * 12)
hit_and_miss = pytest.mark.parametrize("raised", [True, False], ids=["raised", "near miss"])


def found(fleet, kind, until):
    return [finding for finding in fleet.audit(until).findings if finding.kind == kind]


@hit_and_miss
def test_unanswered(fleet, raised):
    ids = fleet.repeat(range(0, 3 * HOUR, HOUR), HALT, "act")
    fleet.post(3 * HOUR, "looking", sender=OWNER, reply_to=None if raised else ids[0])

    findings = found(fleet, "unanswered", 3 * HOUR + 1)

    assert [(it.room, it.message_ids) for it in findings] == [((CHAT, OPS), tuple(ids))] * raised


@pytest.mark.parametrize(
    ("age", "read", "raised"), [(2 * HOUR, False, True), (2 * HOUR, True, False), (HOUR, False, False)]
)
def test_one_card_is_unanswered_only_if_it_is_old_and_unread(fleet, age, read, raised):
    card = fleet.post(0, HALT, "act")
    fleet.room(OPS, read_up_to=card if read else card - 1)

    assert bool(found(fleet, "unanswered", age)) == raised


def test_unanswered_escalates_with_age(fleet):
    fleet.post(0, HALT, "act")
    fleet.room(OPS, read_up_to=2)

    [young], [old] = found(fleet, "unanswered", 2 * HOUR), found(fleet, "unanswered", 3 * DAY)

    assert old.harm > young.harm
    assert old.next_step != young.next_step


@hit_and_miss
@pytest.mark.parametrize("state", ["muted", "never_opened"])
def test_muted_alarm(fleet, state, raised):
    fleet.room(MONEY, **{state: True})
    fleet.post(0, HALT, "act", room=MONEY if raised else OPS)
    fleet.post(0, DIGEST, "fyi", room=MONEY)

    assert bool(found(fleet, "muted-alarm", HOUR)) == raised


@pytest.mark.parametrize(
    ("then", "until", "raised"), [(None, 25, True), (None, 23, False), (UP, 25, False), (DOWN, 25, False)]
)
def test_alerted_once(fleet, then, until, raised):
    fleet.post(0, DOWN, "act")
    if then:
        fleet.post(6 * HOUR, then, "act")

    assert bool(found(fleet, "alerted-once", until * HOUR)) == raised


def test_the_silence_after_a_lone_alarm_ends_when_it_comes_back(fleet):
    fleet.repeat([0, 5 * DAY, 5 * DAY + HOUR], DOWN, "act")

    [finding] = found(fleet, "alerted-once", 20 * DAY)

    assert finding.summary.endswith("no reminder or recovery for 5 days.")


def test_a_muted_room_is_blamed_only_for_its_own_alarms(fleet):
    for room in (OPS, MONEY):
        fleet.room(room, muted=True)
    fleet.repeat([0, MINUTE], HALT, "act", room=OPS)
    last = fleet.post(2 * MINUTE, HALT, "act", room=MONEY)

    [finding] = found(fleet, "muted-alarm", HOUR)

    assert finding.summary.startswith("1 real alarm from invoices (Bot) went to Money")
    assert (finding.room, finding.message_ids) == ((CHAT, MONEY), (last,))


@pytest.mark.parametrize(("missed", "raised"), [(3, True), (2, False)])
def test_gone_quiet(fleet, missed, raised):
    fleet.repeat(range(0, 7 * DAY, DAY), DIGEST, "fyi")

    findings = found(fleet, "gone-quiet", (6 + missed) * DAY + 12 * HOUR)

    assert ["look alike" in finding.summary for finding in findings] == [True] * raised


def test_a_night_off_or_a_fault_that_stopped_has_not_gone_quiet(fleet):
    fleet.repeat([day * DAY + hour * HOUR for day in range(4) for hour in range(9, 18)], DIGEST, "fyi")
    fleet.repeat(range(0, 9 * HOUR, HOUR), HALT, "act")

    assert not found(fleet, "gone-quiet", 4 * DAY + 8 * HOUR)


def test_silence_is_measured_from_the_last_pull_not_from_today(fleet):
    fleet.repeat(range(0, 7 * DAY, DAY), DIGEST, "fyi")

    fleet.save(7 * DAY)

    audit = run_audit(fleet.workspace, Query(since="2026-11-01", until="2026-12-01"))

    assert (audit.as_of, audit.findings) == (START + 7 * DAY, ())


@pytest.mark.parametrize(
    ("episodes", "apart", "raised"),
    [(3, 20 * MINUTE, True), (3, 40 * MINUTE, False), (6, 4 * HOUR, True), (6, 5 * HOUR, False)],
)
def test_flapping(fleet, episodes, apart, raised):
    for episode in range(episodes):
        fleet.post(episode * apart, DOWN, "act")
        fleet.post(episode * apart + 2 * MINUTE, UP)

    assert bool(found(fleet, "flapping", 2 * DAY)) == raised


@pytest.mark.parametrize(("counts", "raised"), [((7, 8, 9, 10), True), ((1, 12, 72, 288), False)])
def test_counted_not_suppressed(fleet, counts, raised):
    for step, number in enumerate(counts):
        fleet.post(step * 5 * MINUTE, f"Payouts are stuck (occurrence {number})", "act")

    assert bool(found(fleet, "counted-not-suppressed", HOUR)) == raised


@hit_and_miss
def test_flat_severity(fleet, raised):
    fleet.repeat(range(0, 5 * HOUR, HOUR), hermes("check", "🚨 " * raised + "All hosts answer."), "fyi")
    fleet.post(5 * HOUR, hermes("check", "🚨 No host answers."), "act")

    assert bool(found(fleet, "flat-severity", 6 * HOUR)) == raised


def test_failed_on_runs_that_worked_is_flat_severity(fleet):
    fleet.repeat(range(0, 5 * HOUR, HOUR), "⚠️ Cron 'sync' failed: copied all 12 files", "fyi")

    assert "even when it worked" in found(fleet, "flat-severity", 6 * HOUR)[0].summary


@pytest.mark.parametrize(
    ("body", "grade", "trait", "raised"),
    [
        ("All quiet, so I reply [SILENT] as told.", "fyi", None, True),
        ("Nothing new to report.", "fyi", "silence", True),
        ("The silent auction raised $400.", "fyi", None, False),
        ("The mailbox rejects our login, so NO_REPLY went out.", "act", None, False),
    ],
)
def test_silence_leak(fleet, body, grade, trait, raised):
    fleet.post(0, hermes("inbox", body), grade, trait=trait)

    assert ["[SILENT]" in it.next_step for it in found(fleet, "silence-leak", HOUR)] == [True] * raised


def test_a_job_is_told_to_use_a_token_on_a_card_that_had_none(fleet):
    fleet.post(0, hermes("inbox", "No letters came."), "fyi", trait="silence")
    fleet.post(HOUR, hermes("inbox", "[SILENT]"), "fyi", trait="silence")

    [leak] = found(fleet, "silence-leak", 2 * HOUR)
    assert leak.summary.endswith("such as “No letters came.”.")
    assert leak.next_step == "When there is no news, have it reply with exactly [SILENT]."


@hit_and_miss
def test_tool_chatter(fleet, raised):
    fleet.repeat([0, HOUR, DAY], DIGEST, "fyi")
    asking = hermes("digest", "The search tool hung. Shall I try again?", "d" * 12)
    fleet.post(DAY + HOUR, asking, "fyi", trait="chatter" if raised else None)

    by_day = [{"day": "2026-11-01", "chatter": 0, "runs": 2}, {"day": "2026-11-02", "chatter": 1, "runs": 2}]
    assert [it.details["by_day"] for it in found(fleet, "tool-chatter", 2 * DAY)] == [by_day] * raised


@pytest.mark.parametrize(("seconds", "raised"), [((0, 1, 2, 3, 5), True), ((0, 1, 2, 3, 6), False)])
def test_burst(fleet, seconds, raised):
    for second in seconds:
        fleet.post(second, f"Order of ${second + 10} received", "fyi")

    assert bool(found(fleet, "burst", HOUR)) == raised


@pytest.mark.parametrize(("later", "room", "raised"), [(2, OPS, True), (5 * MINUTE, OPS, False), (2, MONEY, False)])
def test_duplicate(fleet, later, room, raised):
    ids = fleet.post(0, DIGEST, "fyi"), fleet.post(later, DIGEST, "fyi", room=room)

    assert [it.message_ids for it in found(fleet, "duplicate", HOUR)] == [ids] * raised


@hit_and_miss
def test_bot_loop(fleet, raised):
    previous = None
    for turn in range(8):
        if turn == 4 and not raised:
            fleet.post(turn * MINUTE - 1, "carry on", sender=OWNER)
        bot = (BOT, OTHER_BOT)[turn % 2]
        previous = fleet.post(turn * MINUTE, "Thanks, noted!", "fyi", sender=bot, reply_to=previous)

    assert bool(found(fleet, "bot-loop", HOUR)) == raised


def test_two_monitors_that_take_turns_are_not_a_loop(fleet):
    for turn in range(8):
        fleet.post(turn * 10, f"Load is {turn + 1}%", "fyi", sender=(BOT, OTHER_BOT)[turn % 2])

    assert not found(fleet, "bot-loop", HOUR)


@hit_and_miss
def test_accepted_risk(fleet, cli, raised):
    fleet.post(0, HALT, "act")
    [condition] = fleet.audit(HOUR).conditions
    assert cli("rule", condition.id, "--accept", now=START + HOUR).exit_code == 0
    if raised:
        fleet.repeat([2 * HOUR, 3 * HOUR], HALT, "act")

    assert [finding.kind for finding in fleet.audit(4 * HOUR).findings] == ["accepted-risk"] * raised


def test_expected_silence_has_not_gone_quiet(fleet, cli):
    fleet.repeat(range(0, 7 * DAY, DAY), DIGEST, "fyi")
    [finding] = found(fleet, "gone-quiet", 20 * DAY)

    cli("rule", finding.condition, "--expect-silence")

    assert not found(fleet, "gone-quiet", 20 * DAY)


def test_a_healthy_fleet_raises_none_with_the_real_judge(fleet):
    for day in range(20):
        fleet.post(day * DAY, hermes("backup", f"Backup finished: {40 + day} GB written and verified.", "b" * 12))
        fleet.post(day * DAY + HOUR, f"Yesterday's sales: {10 + day} orders, ${300 + day}.", room=MONEY)
    fleet.post(5 * DAY + 2 * HOUR, DOWN)
    fleet.post(5 * DAY + 3 * HOUR, UP)

    audit = fleet.audit(20 * DAY)

    assert audit.findings == ()
    assert {it.source.job: (it.kind, it.interval) for it in audit.drivers} == {
        "backup": ("schedule", DAY),
        "": ("schedule", DAY),
        "shop": ("event", None),
    }


def test_findings_about_one_condition_are_one_entry_and_the_worst_comes_first(fleet):
    fleet.room(OPS, read_up_to=2, muted=True)
    for hour in range(5):
        fleet.post(hour * HOUR, f"Payouts are stuck (occurrence {hour + 1})", "act")

    audit = fleet.audit(5 * HOUR)
    needs, _, patterns, *_ = report_page(audit).sections

    assert [finding.kind for finding in audit.findings] == ["unanswered", "muted-alarm", "counted-not-suppressed"]
    assert (len(needs.blocks), patterns.blocks) == (1, [])
    assert all(words in needs.blocks[0].lines[0] for words in ("without an answer", "muted now", "from 1 to 5"))
