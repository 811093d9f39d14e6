"""Each rule as a timeline: this arrives then, and this must come out."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from audit.model.policy import QuietHours
from audit.model.time import DAY, HOUR, MINUTE
from tests.fleet import OTHER_BOT, START, hermes

DOWN, UP = "[Shop] [🔴 Down] connection refused", "[Shop] [✅ Up] 200 - OK"
FAILED, DONE = hermes("Sync", "The ledger rejects every write."), hermes("Sync", "Copied all records.")


def reasons(document):
    return [card["reason"] for card in document["cards"]]


def test_reminders_come_at_one_hour_six_hours_and_daily(fleet, run):
    fleet.repeat(range(0, 50 * HOUR, 30 * MINUTE), DOWN, "act")
    document = run("replay", "--reminders", "1,6h,1d")
    spoke = [place / 2 for place, card in enumerate(document["cards"]) if card["decision"] == "delivered"]
    assert spoke == [0, 1, 6, 24, 48]
    assert document["interruptions"] == {"before": 100, "after": 5, "removed": 95}
    assert document["act_episodes"]["on_time"] == 1


def test_a_fault_speaks_between_reminders_when_it_gets_graver_or_worse(fleet, run):
    for minute, (queued, grade) in enumerate([(10, "watch"), (11, "watch"), (12, "act"), (13, "act"), (90, "act")]):
        fleet.post(minute * MINUTE, hermes("Queue", f"{queued} orders are stuck in the queue."), grade)
    assert reasons(run("replay", "--reminders", "1")) == ["first", "repeat", "graver", "repeat", "worse"]


def test_a_jobs_success_ends_its_fault_so_the_next_failure_is_news(fleet, run):
    for minute, (text, grade) in enumerate([(FAILED, "act"), (DONE, "fyi"), (DONE, "fyi"), (FAILED, "act")]):
        fleet.post(minute * MINUTE, text, grade)
    document = run("replay", "--reminders", "1", "--min-grade", "act")
    assert reasons(document) == ["first", "recovered", "below-grade", "first"]


def test_a_fault_that_had_stopped_starts_anew(fleet, run):
    fleet.repeat([0, 2 * MINUTE, 4 * MINUTE, 40 * MINUTE], DOWN, "act")
    document = run("replay", "--reminders", "1")
    assert reasons(document) == ["first", "repeat", "repeat", "first"]
    assert document["act_episodes"]["on_time"] == 2


def test_a_pause_before_the_fault_has_a_rhythm_ends_nothing(fleet, run):
    fleet.repeat([minute * MINUTE for minute in (0, 40, 42, 44, 46)], DOWN, "act")
    assert [it["outcome"] for it in run("replay", "--reminders", "1")["episodes"]] == ["on-time"]


def test_doubt_passes_the_grade_rule(fleet, run):
    fleet.post(0, hermes("A", "Sorted the mail."), "fyi")
    fleet.post(1, hermes("B", "Renders are slow.", "b" * 12), "watch")
    fleet.post(2, hermes("C", "The balance is zero.", "c" * 12), "fyi", or_else=["act"])
    assert reasons(run("replay", "--min-grade", "act")) == ["below-grade", "below-grade", "first"]
    assert reasons(run("replay", "--min-grade", "watch")) == ["below-grade", "first", "first"]


def test_debounce_drops_a_blip_and_delays_an_outage_and_both_are_reported(fleet, run):
    fleet.repeat([0, HOUR, HOUR + MINUTE], DOWN, "act")
    fleet.repeat([2 * MINUTE, 2 * HOUR], UP)
    document = run("replay", "--debounce", "5")
    assert reasons(document) == ["blip", "blip", "lasted", "lasted", "recovered"]
    assert [(it["outcome"], it["delay_seconds"]) for it in document["episodes"]] == [("lost", None), ("delayed", 300)]
    assert document["interruptions"]["after"] == 2


def test_a_recovery_must_last_and_a_flap_is_not_a_lost_alarm(fleet, run):
    fleet.repeat([0, 10 * MINUTE], DOWN, "act")
    fleet.repeat([2 * MINUTE, 12 * MINUTE], UP)
    document = run("replay", "--recovery", "15min")
    assert reasons(document) == ["first", "relapsed", "flap", "stayed-well"]
    assert document["cards"][-1]["delivered_at"] == "2026-11-01T00:27:00+00:00"
    assert [it["outcome"] for it in document["episodes"]] == ["on-time", "already-open"]


def test_a_minimum_gap_loses_the_alarm_behind_a_routine_card(fleet, run):
    fleet.post(0, DONE, "fyi")
    fleet.post(MINUTE, FAILED, "act")
    fleet.post(2 * MINUTE, DOWN, "act", sender=OTHER_BOT)
    document = run("replay", "--min-gap", "1h")
    assert reasons(document) == ["no-rule", "too-soon", "first"]
    assert document["act_episodes"]["lost"] == 1
    assert [probe["paged"] for probe in document["probes"]] == [False, False, False, True]
    assert "It loses 1 of 2 act episodes" in document["headline"]


def test_the_daily_limit_resets_at_the_owners_midnight(fleet, run):
    fleet.repeat([20 * HOUR, 22 * HOUR, 23 * HOUR + MINUTE], DONE, "fyi")
    assert reasons(run("replay", "--daily-limit", "1")) == ["no-rule", "over-limit", "over-limit"]
    assert reasons(run("replay", "--daily-limit", "1", "--tz", "Europe/Berlin")) == ["no-rule", "over-limit", "no-rule"]


def test_quiet_hours_hold_cards_and_never_drop_them(fleet, run):
    fleet.repeat([21 * HOUR + 30 * MINUTE, 22 * HOUR], DOWN, "act")
    fleet.post(12 * HOUR, DONE, "fyi")
    document = run("replay", "--quiet-hours", "22-8", "--tz", "Europe/Berlin", until=23 * HOUR)
    assert [card["delivered_at"][8:16] for card in document["cards"]] == ["01T13:00", "02T08:00", "02T08:00"]
    assert document["act_episodes"]["longest_delay_seconds"] == 9.5 * HOUR
    assert document["interruptions"]["after"] == 2


@pytest.mark.parametrize(("night", "hours"), [("2026-03-28", 8), ("2026-06-01", 9), ("2026-10-24", 10)])
def test_quiet_hours_end_by_the_clock_on_the_wall(night, hours):
    zone = ZoneInfo("Europe/Berlin")
    at = int(datetime.fromisoformat(f"{night}T23:00").replace(tzinfo=zone).timestamp())
    assert QuietHours.parse("22:00 – 08:00").release(at, zone) - at == hours * HOUR


def test_a_roll_up_is_one_card_a_morning_and_never_holds_news(fleet, run):
    fleet.repeat(range(9 * HOUR, 15 * HOUR, HOUR), DONE, "fyi")
    fleet.repeat([16 * HOUR, 18 * HOUR, 20 * HOUR], DOWN, "act")
    fleet.repeat([17 * HOUR, 19 * HOUR], UP)
    document = run("replay", "--rollup-after", "2")
    assert reasons(document) == [*["no-rule"] * 2, *["rolled-up"] * 4, *["first", "recovered"] * 2, "first"]
    assert document["cards"][2]["delivered_at"] == "2026-11-02T08:00:00+00:00"
    assert document["interruptions"]["after"] == 8


def test_the_do_not_silence_list_bypasses_everything(fleet, run, id_of):
    fleet.repeat([0, 1], DONE, "fyi")
    fleet.post(2, DOWN, "act")
    strict = ("--min-grade", "act", "--daily-limit", "0", "--quiet-hours", "23-6")
    assert reasons(run("replay", *strict)) == ["below-grade", "below-grade", "over-limit"]
    pinned = run("replay", *strict, "--never-silence", "ALL RECORDS", "--never-silence", id_of("Shop"))
    assert reasons(pinned) == ["pinned"] * 3
    assert {card["decision"] for card in pinned["cards"]} == {"delivered"}


def test_rules_that_never_fire_or_block_everything_are_flagged(fleet, run):
    fleet.repeat([0, DAY], DONE, "fyi")
    document = run("replay", "--daily-limit", "0", "--debounce", "5", "--never-silence", "payrol")
    assert [(flag["rule"], flag["kind"]) for flag in document["flags"]] == [
        ("never_silence", "never-fires"),
        ("debounce_minutes", "never-fires"),
        ("daily_limit", "blocks-everything"),
    ]


def test_a_ruling_counts_only_from_when_it_was_made(fleet, run, cli, id_of):
    fleet.repeat([0, 2 * DAY], DONE, "fyi")
    assert cli("rule", id_of("Copied"), "act", now=START + DAY).exit_code == 0
    document = run("replay", "--min-grade", "act")
    assert reasons(document) == ["below-grade", "first"]
    assert document["act_episodes"]["longest_delay_seconds"] == 2 * DAY


def test_a_rule_that_was_switched_off_is_no_verdict_on_all_rules(fleet, run):
    fleet.repeat(range(0, DAY, HOUR), DONE, "fyi")
    assert run("replay", "--debounce", "0")["headline"].startswith("This policy removes 0 of 24")
