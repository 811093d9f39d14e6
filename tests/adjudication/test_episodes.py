import json

from audit.model.time import DAY, HOUR, MINUTE
from tests.fleet import CLIENT, MONEY, OWNER, START, hermes

DOWN, UP = "[shop] [🔴 Down] connect ECONNREFUSED", "[shop] [✅ Up] 200 - OK"
FAILED, WORKED = hermes("sync", "⚠️ Cron 'sync' failed: exit 1"), hermes("sync", "Copied 12 files to the archive.")


def fault(audit):
    [condition] = [condition for condition in audit.conditions if condition.episodes]
    return condition


def timeline(condition):
    return [(it.started_at - START, len(it.firings), it.ending) for it in condition.episodes]


def test_fail_recover_fail_is_two_episodes_of_one_condition(fleet):
    fleet.post(0, DOWN, "act")
    fleet.post(MINUTE, "[shop] [🔴 Down] timeout of 48000ms exceeded", "act")
    fleet.post(HOUR, UP, room=MONEY)
    fleet.post(5 * HOUR, DOWN, "act")

    condition = fault(fleet.audit(until=DAY))

    assert timeline(condition) == [(0, 2, "recovered"), (5 * HOUR, 1, None)]
    assert len(condition.cards) == 4
    assert condition.needs_owner


def test_a_jobs_next_success_ends_its_failure(fleet):
    for hour, (text, grade) in enumerate([(FAILED, "act"), (WORKED, "fyi")] * 2):
        fleet.post(hour * HOUR, text, grade)

    condition = fault(fleet.audit(until=DAY))

    assert timeline(condition) == [(0, 1, "succeeded"), (2 * HOUR, 1, "succeeded")]
    assert not condition.needs_owner


def test_another_jobs_success_ends_nothing(fleet):
    fleet.post(0, FAILED, "act")
    fleet.post(HOUR, hermes("digest", "Three articles today.", "ffffffffffff"), "fyi")

    assert timeline(fault(fleet.audit(until=DAY))) == [(0, 1, None)]


def test_a_success_that_could_be_an_outage_ends_nothing(fleet):
    fleet.post(0, FAILED, "act")
    fleet.post(HOUR, WORKED, "fyi", or_else=["act"])

    assert timeline(fault(fleet.audit(until=DAY))) == [(0, 1, None)]


def test_a_success_with_no_job_name_ends_only_the_failure_that_it_names(fleet):
    fleet.post(0, "Nightly backup failed: no space left", "act")
    fleet.post(HOUR, "Nightly digest sent to 40 readers", "fyi")
    assert timeline(fault(fleet.audit(until=2 * HOUR))) == [(0, 1, None)]

    fleet.post(DAY, "Nightly backup finished, 12 GB written", "fyi")
    assert timeline(fault(fleet.audit(until=2 * DAY))) == [(0, 1, "succeeded")]


def test_three_missed_repeats_stop_an_episode_and_two_do_not(fleet):
    fleet.repeat([hour * HOUR for hour in (0, 1, 2, 5, 6, 7, 11, 12)], FAILED, "act")

    assert timeline(fault(fleet.audit(until=13 * HOUR))) == [(0, 6, "stopped"), (11 * HOUR, 2, None)]
    assert timeline(fault(fleet.audit(until=DAY)))[-1] == (11 * HOUR, 2, "stopped")


def test_reminders_that_back_off_stay_one_episode(fleet):
    fleet.repeat([hour * HOUR for hour in (0, 1, 6, 24, 48)], DOWN, "act")

    assert timeline(fault(fleet.audit(until=3 * DAY))) == [(0, 5, None)]


def test_the_ladder_that_we_recommend_is_one_episode_at_every_moment(fleet):
    for count, hour in enumerate((0, 1, 6, 24), 1):
        fleet.post(hour * HOUR, DOWN, "act")
        just_before_the_next = {0: 1, 1: 6, 6: 24, 24: 48}[hour] * HOUR - 1
        assert timeline(fault(fleet.audit(until=just_before_the_next))) == [(0, count, None)]


def test_a_source_that_takes_up_the_ladder_is_not_held_to_its_old_pace(fleet):
    fleet.repeat(range(0, HOUR, 5 * MINUTE), DOWN, "act")
    fleet.post(HOUR, UP)
    fleet.repeat([DAY + hour * HOUR for hour in (0, 1, 6, 24)], DOWN, "act")

    assert timeline(fault(fleet.audit(until=2 * DAY + HOUR))) == [(0, 12, "recovered"), (DAY, 4, None)]


def test_a_lone_alarm_stays_open_until_its_return_shows_that_it_had_stopped(fleet):
    fleet.post(0, DOWN, "act")
    assert timeline(fault(fleet.audit(until=19 * DAY))) == [(0, 1, None)]

    fleet.post(20 * DAY, DOWN, "act")
    assert timeline(fault(fleet.audit(until=21 * DAY))) == [(0, 1, "stopped"), (20 * DAY, 1, None)]


def test_advice_follows_the_owners_ladder(fleet, workspace):
    workspace.home.mkdir(exist_ok=True)
    workspace.config_path.write_text("[thresholds]\nreminder_hours = [2, 12]\n")
    for number in range(1, 9):
        fleet.post(number * MINUTE, hermes("sync", f"The ledger rejects every write, occurrence {number}"), "act")
    fleet.post(0, DOWN, "act")

    audit = fleet.audit(until=2 * DAY)

    advice = [it.next_step for it in (*audit.conditions, *audit.findings) if " h and " in it.next_step]
    assert ["at 2 h and every 12 h" in it for it in advice] == [True] * 3


def test_only_the_owners_reply_or_reaction_answers(fleet):
    first = fleet.post(0, DOWN, "act")
    fleet.post(MINUTE, "is this bad", sender=CLIENT, reply_to=first)
    fleet.post(2 * MINUTE, "lunch at one", sender=OWNER)
    fleet.post(HOUR, UP)
    second = fleet.post(2 * HOUR, DOWN, "act")
    fleet.post(3 * HOUR, "on it", sender=OWNER, reply_to=second)
    fleet.post(4 * HOUR, UP)
    fleet.post(5 * HOUR, DOWN, "act", reactions={"👀": 1}, owner_reacted=True)

    assert [episode.answered for episode in fault(fleet.audit(until=DAY)).episodes] == [False, True, True]


def test_figures_move_but_counters_and_elapsed_time_do_not(fleet):
    for hour in range(3):
        fleet.post(hour * HOUR, f"Disk /var on db-1 is {81 + 9 * hour}% full", "act")
        fleet.post(hour * HOUR, hermes("sync", f"Stuck for {hour + 1} h with 40 files, occurrence {hour + 1}"), "act")

    states = {it.source.job: (it.state, it.movement) for it in fleet.audit(until=3 * HOUR).conditions}

    assert states["sync"] == ("frozen", None)
    assert (states[""][0], states[""][1].start, states[""][1].end) == ("moving", "81%", "99%")


def test_a_fix_after_the_last_pull_keeps_its_time_and_changes_no_earlier_report(fleet, cli):
    fleet.post(0, FAILED, "act")
    id = fault(fleet.audit(until=2 * DAY)).id
    for day in (3, 4):
        cli("rule", id, "--fixed", now=START + day * DAY)

    [now] = fault(fleet.audit(until=2 * DAY)).episodes
    then = json.loads(cli("report", "--json", "--until", "2026-11-02").stdout)["conditions"][0]

    assert (now.ending, now.ended_at) == ("fixed", START + 3 * DAY)
    assert (then["needs_owner"], then["episodes"][0]["ended"]) == (True, None)
