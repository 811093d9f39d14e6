"""The watch speaks when it must: timelines with fixed grades, and its own failures."""

import errno
import json
import os
import subprocess
import sys

import pytest

from audit.commands.watch.memory import memory_path
from audit.model.time import DAY, HOUR, MINUTE
from audit.pipeline import Auditor
from tests.fleet import OWNER, START, hermes, link
from tests.gate.cards import BROKEN, BROKEN_AND_DOWN, JSON_ERROR
from tests.watch.mishaps import edit, lose_chat

DOWN = "[shop] [🔴 Down] connect ECONNREFUSED"
THUMB = {"reactions": {"👍": 1}, "owner_reacted": True}


@pytest.fixture
def tick(fleet, cli):
    """A running watch. Each call is a tick at some time, and returns its JSON."""

    def tick(at):
        fleet.save(at + 1)
        result = cli("watch", "--json", now=START + at)
        assert (result.exit_code, result.stderr) == (0, "")
        return json.loads(result.stdout)

    fleet.post(-HOUR, hermes("digest", "Three articles today.", "d" * 12), "fyi")
    assert tick(-MINUTE)["text"].startswith("Now watching")
    return tick


def told(news):
    return [alarm["told_because"] for alarm in news["alarms"]]


@pytest.mark.parametrize("answer", [{}, THUMB])
def test_a_second_fault_is_told_though_the_first_was_answered_and_has_repeated_since(fleet, tick, answer):
    fleet.post(0, hermes("checks", BROKEN), "act", **answer)
    tick(0)
    fleet.post(5 * MINUTE, hermes("checks", BROKEN_AND_DOWN), "act")
    fleet.post(10 * MINUTE, hermes("checks", BROKEN), "act")

    news = tick(10 * MINUTE)

    assert (told(news), "database is also down" in news["text"]) == (["another"], True)
    assert tick(11 * MINUTE)["silent"]


@pytest.mark.parametrize("full", ["Disk /var is 100% full", "Disk /var is 100% full and writes fail"])
@pytest.mark.parametrize("ticks_between", [True, False])
def test_an_answer_at_84_percent_does_not_cover_100(fleet, tick, full, ticks_between):
    def disk(text):
        return f"[disk] [🔴 Down] {text}"

    fleet.post(0, disk("Disk /var is 84% full"), "act", **THUMB)
    fleet.post(2 * HOUR, disk("Disk /var is 86% full"), "act")
    if ticks_between:
        assert tick(2 * HOUR)["silent"]
    fleet.post(4 * HOUR, disk(full), "act")

    news = tick(4 * HOUR)

    assert (told(news), "100%" in news["text"]) == (["worse" if ticks_between else "first"], True)
    assert tick(4 * HOUR + MINUTE)["silent"]


@pytest.mark.parametrize("ticks", [(), (DAY, 19 * DAY + 23 * HOUR + 50 * MINUTE)])
def test_an_answered_outage_that_fires_again_after_20_days_is_new(fleet, tick, ticks):
    fleet.post(MINUTE, "on it", sender=OWNER, reply_to=fleet.post(0, DOWN, "act"))
    assert [told(tick(at)) for at in (2 * MINUTE, *ticks)] == [[]] * (1 + len(ticks))
    fleet.post(20 * DAY, DOWN, "act")

    assert told(tick(20 * DAY + MINUTE)) == ["first"]


def test_an_answer_does_not_carry_over_to_next_weeks_failure(fleet, tick):
    for week in range(4):
        fleet.post(week * 7 * DAY, DOWN, "act", **THUMB if week < 3 else {})
        assert bool(told(tick(week * 7 * DAY + MINUTE))) == (week == 3)


@pytest.mark.parametrize("sent", [-30 * MINUTE, MINUTE], ids=["before the watch began", "after"])
@pytest.mark.parametrize("then", ["nothing", "a thumbs-up", "a healthy run"])
def test_a_healthy_card_that_is_edited_into_an_alarm_is_told(fleet, tick, sent, then):
    healthy = hermes("status", "All services are up.")
    card = fleet.post(sent, healthy, "fyi", **THUMB if then == "a thumbs-up" else {})
    if then == "a healthy run":
        fleet.post(20 * MINUTE, healthy, "fyi")
    assert tick(30 * MINUTE)["silent"]
    edit(fleet, card, hermes("status", "The database is down."), "act", HOUR)

    assert "The database is down" in tick(HOUR)["text"]
    assert tick(HOUR + MINUTE)["silent"]


def test_an_answer_to_the_first_card_of_the_ladder_holds(fleet, tick):
    first = fleet.post(0, DOWN, "act")
    assert told(tick(MINUTE)) == ["first"]
    fleet.post(2 * MINUTE, "on it", sender=OWNER, reply_to=first)
    for hour in (1, 6, 24, 48):
        assert told(tick(hour * HOUR - MINUTE)) == []
        fleet.post(hour * HOUR, DOWN, "act")
        assert told(tick(hour * HOUR + MINUTE)) == []
    assert [len(it.episodes) for it in fleet.audit(49 * HOUR).conditions if it.grade == "act"] == [1]


@pytest.mark.parametrize("grade", ["fyi", "watch"])
def test_a_critical_card_that_the_judge_cannot_clear_is_told_once_as_a_doubt(fleet, tick, grade):
    fleet.post(0, hermes("risk", "🚨 CRITICAL: Exposure is unusual."), grade, or_else=["act"])
    fleet.post(1, hermes("calm", "Exposure is odd.", "c" * 12), grade, or_else=["act"])
    fleet.post(2, hermes("cleared", "🚨 CRITICAL: All is well.", "e" * 12), "fyi")

    news = tick(MINUTE)

    assert [(it["source"], it["in_doubt"]) for it in news["alarms"]] == [("risk (Bot)", True)]
    assert "In doubt" in news["text"]
    assert tick(7 * HOUR)["silent"]


def test_a_told_doubt_does_not_stand_in_for_the_real_alarm(fleet, tick):
    fleet.post(0, f"{DOWN} once", "watch", or_else=["act"])
    assert told(tick(MINUTE)) == ["first"]
    fleet.post(2 * MINUTE, DOWN, "act")

    assert [it["in_doubt"] for it in tick(3 * MINUTE)["alarms"]] == [False]


def test_an_alarm_that_came_and_went_between_ticks_is_named_in_the_heartbeat(fleet, tick):
    fleet.post(0, DOWN, "act")
    fleet.post(5 * MINUTE, "[shop] [✅ Up] 200 - OK")

    assert tick(HOUR)["silent"]
    assert "ECONNREFUSED" in tick(DAY)["heartbeat"]
    assert "ECONNREFUSED" not in tick(2 * DAY)["heartbeat"]


def test_a_tick_with_nothing_new_audits_nothing_and_still_reminds(fleet, tick, monkeypatch):
    audits, audit = [], Auditor.audit
    monkeypatch.setattr(Auditor, "audit", lambda *args: audits.append(1) or audit(*args))
    assert tick(-1)["silent"]
    fleet.post(0, DOWN, "act")

    assert [told(tick(minute * MINUTE)) for minute in (1, 20, 40, 61)] == [["first"], [], [], ["reminder"]]
    assert len(audits) == 2


def test_on_a_full_disk_every_tick_says_so(fleet, tick, cli, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    fleet.post(0, DOWN, "act")
    fleet.save(HOUR)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        for minute in (1, 2):
            result = cli("watch", now=START + minute * MINUTE)
            assert (result.exit_code, result.stderr) == (0, "")
            assert "No space left" in result.stdout and "ECONNREFUSED" in result.stdout

    assert told(tick(3 * MINUTE)) == ["first"]


@pytest.mark.parametrize("damage", [b"", b"[]", b"\xff\xfe", b'{"ticks": null}', b'{"streak": "x"}', b'{"started": 1'])
def test_damaged_memory_is_told_and_so_is_what_is_open(fleet, tick, workspace, damage):
    fleet.post(0, DOWN, "act")
    tick(MINUTE)
    memory_path(workspace).write_bytes(damage)

    news = tick(2 * MINUTE)

    assert (told(news), "memory was damaged" in news["failure"]) == (["first"], True)
    assert tick(3 * MINUTE)["silent"]


def test_a_room_that_has_gone_is_a_failure_like_any_other(tick, cli):
    outputs = [cli("watch", "--room", "Renamed", now=START + minute * MINUTE) for minute in (1, 2)]

    assert [it.exit_code for it in outputs] == [0, 0]
    assert "No room is called 'Renamed'" in outputs[1].stdout


def test_nothing_reaches_standard_error(tick, home):
    noisy = (
        "import logging, os, sys, warnings, audit.commands.watch.tick as tick, audit.cli\n"
        "real = tick.auditing\n"
        "def auditing(*args):\n"
        "    logging.getLogger('telethon').warning('reset'); warnings.warn('old'); os.write(2, b'from C')\n"
        "    return real(*args)\n"
        "tick.auditing = auditing\n"
        "audit.cli.main(sys.argv[1:])"
    )
    done = subprocess.run([sys.executable, "-c", noisy, "--home", home, "watch"], capture_output=True, text=True)

    assert (done.returncode, done.stderr, bool(done.stdout)) == (0, "", True)


def test_an_alarm_that_is_dated_after_a_slow_clock_is_told_once_that_catches_up(fleet, tick):
    fleet.post(30, DOWN, "act")

    assert [told(tick(at)) for at in (0, 15 * MINUTE)] == [[], ["first"]]


@pytest.mark.parametrize("first_run_too", [False, True])
def test_a_clock_that_was_ahead_silences_nothing_once_it_is_right(fleet, tick, workspace, first_run_too):
    fleet.post(0, DOWN, "act")
    if first_run_too:
        memory_path(workspace).unlink()
    tick(10 * DAY)
    fleet.post(HOUR, hermes("backups", BROKEN), "act")

    assert [len(told(tick(hour * HOUR + 1))) for hour in (1, 2)] == [2, 2]
    assert tick(25 * HOUR + 1)["heartbeat"]


def test_a_relapse_just_after_the_owners_fix_is_no_flap(fleet, tick, cli):
    card = fleet.post(0, DOWN, "act")
    tick(0)
    cli("rule", link(card), "--fixed", now=START + 5 * MINUTE)
    fleet.post(10 * MINUTE, DOWN, "act")

    assert [told(tick(minute * MINUTE)) for minute in (10, 11, 12)] == [["first"], [], []]


def test_a_second_fault_is_told_though_it_came_before_the_first_was(fleet, tick):
    for minute, text in enumerate((BROKEN, BROKEN_AND_DOWN, BROKEN)):
        fleet.post(minute * MINUTE, hermes("checks", text), "act")

    assert "Also: The production database is also down" in tick(5 * MINUTE)["text"]


def test_a_lasting_gap_is_named_in_the_heartbeat_and_what_it_hid_is_told_afterwards(fleet, tick, monkeypatch):
    with monkeypatch.context() as patch:
        lose_chat(patch)
        tick(0)
        beats = [tick(day * DAY)["heartbeat"] for day in (1, 2, 3)]
    fleet.post(HOUR, DOWN, "act")
    fleet.post(2 * HOUR, "[shop] [✅ Up] 200 - OK")
    fleet.post(HOUR, hermes("queue", "The queue is long"), "watch", or_else=["act"])
    tick(3 * DAY + HOUR)
    after, later = (tick(day * DAY)["heartbeat"] for day in (4, 5))

    assert ["Fleet: access was lost." in (it or "") for it in (*beats, after)] == [True, True, True, False]
    assert ("ECONNREFUSED" in after, "queue is long" in after, later.count("\n")) == (True, True, 0)


def test_a_lasting_gap_does_not_put_off_the_news_of_another_failure(tick, workspace, cli, monkeypatch):
    lose_chat(monkeypatch)
    assert [bool(tick(hour * HOUR)["failure"]) for hour in (0, 1, 8, 9)] == [False, True, True, False]
    workspace.archive_path.write_bytes(b"not a database" * 100)

    said = [cli("watch", now=START + hour * HOUR).stdout for hour in (10, 11, 12)]

    assert ["is damaged" in it for it in said] == [False, True, False]


def test_an_error_in_json_over_several_lines_is_read_out(fleet, tick):
    fleet.post(0, JSON_ERROR, "act")

    text = tick(0)["text"]

    assert ("refused: token revoked" in text, "{" in text) == (True, False)
