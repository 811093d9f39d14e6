"""The shipped command, through the loopback server and the real judge, on an injected clock."""

import json

import pytest

from audit.cli import watch as command
from audit.model.time import DAY, HOUR, MINUTE
from tests.fleet import hermes

EPOCH = 1_798_189_200  # 2026-12-25 09:00 UTC
TICK = 30 * MINUTE
SILENT = "[SILENT]\n"
OUTAGE = "[shop] [🔴 Down] The production shop is down and customers cannot pay"
RECOVERY = "[shop] [✅ Up] 200 - OK"
BACKUP = hermes("backup", "The backup did not run. The last good snapshot is 9 days old.")


class Rig:
    def __init__(self, telegram, cli):
        self.telegram, self.cli, self.world = telegram, cli, telegram.world
        self.world.now = EPOCH
        self.bot, self.room = self.world.bot("Monitor"), self.world.forum("Fleet").topic("Ops")

    def post(self, text, sender=None, **fields):
        self.world.now += 1
        return self.room.post(sender or self.bot, text, at=self.world.now, **fields)

    def tick(self, *options, after=TICK, reachable=True):
        self.world.now = EPOCH + (self.world.now - EPOCH + after) // MINUTE * MINUTE
        if not reachable:
            self.telegram.fail("messages.GetDialogs", "FLOOD_WAIT_86400")
        result = self.cli("watch", *options, now=self.world.now)
        assert (result.exit_code, result.stderr) == (0, "")
        return result.stdout


@pytest.fixture
def rig(telegram, cli):
    return Rig(telegram, cli)


@pytest.fixture
def running(rig):
    assert rig.tick(after=0).startswith("Now watching 2 rooms.")
    return rig


def test_fifty_hours_of_outage_flapping_and_recovery(running):
    rig, said = running, {}
    unreachable = {4, 10, 10.5, 11, 11.5, 12.5}  # one blip, then an outage with a flap at its end
    for step in range(1, 101):
        hour = step / 2
        if hour == 1:
            rig.post(OUTAGE)
        if hour == 12:
            backup = rig.post(BACKUP)
        if hour == 14:
            rig.post("on it", rig.world.owner, reply_to=backup)
        if hour == 30:
            rig.post(RECOVERY)
        if 40 <= hour <= 43:
            rig.post(RECOVERY if step % 2 or hour == 43 else OUTAGE)
        if (output := rig.tick(reachable=hour not in unreachable)) != SILENT:
            said[hour] = output

    def hours(words):
        return [hour for hour, output in said.items() if words in output]

    assert hours("customers cannot pay") == [1, 2, 7, 25, 40, 41]
    assert "Open for 24 h with no answer" in said[25]
    assert hours("has been failing") == [10.5, 11.5]
    assert hours("backup") == [12, 13]  # found in the middle of the watch's own flap, then answered
    assert hours("working again") == [13.5]
    assert hours("Heartbeat") == [24, 48]
    assert set(said) == {1, 2, 7, 10.5, 11.5, 12, 13, 13.5, 24, 25, 40, 41, 48}
    assert rig.telegram.writes == []


def test_the_first_run_is_one_line_and_history_is_not_replayed(rig):
    rig.post(OUTAGE)

    first = rig.tick()

    assert (first.count("\n"), "1 condition may already need you" in first) == (1, True)
    assert [rig.tick(after=HOUR) for _ in range(3)] == [SILENT] * 3
    rig.post(BACKUP)
    assert rig.tick().startswith("The backup did not run.")


def test_it_is_marked_reported_only_after_it_was_printed(running, monkeypatch):
    running.post(OUTAGE)

    def closed_pipe(text):
        raise OSError("the scheduler went away")

    with monkeypatch.context() as patch:
        patch.setattr(command, "say_as_written", closed_pipe)
        assert running.cli("watch", now=running.world.now + 1).exit_code == 1

    assert "customers cannot pay" in running.tick(after=MINUTE)
    assert running.tick(after=MINUTE) == SILENT


@pytest.mark.parametrize("deliver", [lambda text: text, lambda text: hermes("audit", text, "a" * 12)])
def test_its_own_output_raises_no_alarm_but_is_audited(running, deliver):
    running.post(BACKUP)
    alarm = running.tick().strip()

    running.post(deliver(alarm))
    assert running.tick(after=MINUTE) == SILENT
    sources = json.loads(running.cli("report", "--json", now=running.world.now).stdout)["sources"]
    assert len(sources) == 2

    running.post(deliver(alarm.replace("[forum-audit watch]", "")).replace("a" * 12, "b" * 12))
    assert running.tick(after=MINUTE) != SILENT


def test_the_heartbeat_waits_for_a_pull_that_works_and_can_go_to_a_file(running, tmp_path):
    file = tmp_path / "heartbeat.txt"

    assert running.tick("--heartbeat-file", file, after=DAY, reachable=False) == SILENT
    assert not file.exists()
    assert running.tick("--heartbeat-file", file, "--quiet-token", "") == ""
    assert file.read_text() == "Heartbeat: read 2 rooms up to 26 Dec 09:30.\n"


def test_a_damaged_archive_is_reported_like_any_failure(running, workspace):
    workspace.archive_path.write_bytes(b"not a database" * 100)

    assert running.tick() == SILENT
    assert "is damaged" in running.tick()


@pytest.mark.parametrize(("alarms_per_tick", "warned"), [(4, True), (1, False)])
def test_it_warns_when_alarms_arrive_faster_than_it_runs(running, alarms_per_tick, warned):
    output = ""
    for round in range(3):
        for number in range(alarms_per_tick):
            running.world.now += 10 * MINUTE
            running.post(OUTAGE.replace("[shop]", f"[shop-{round}-{number}]"))
        output += running.tick(after=HOUR)

    assert output.count("Schedule it more often") == warned


def test_an_unsure_alarm_waits_for_the_heartbeat(fleet, cli):
    fleet.post(0, "Started", "fyi")
    fleet.save(HOUR)
    start = fleet.audit(HOUR).as_of
    cli("watch", now=start)
    fleet.post(2 * HOUR, hermes("queue", "The queue is long"), "watch", or_else=["act"])
    fleet.save(DAY + HOUR)

    assert json.loads(cli("watch", "--json", now=start + 2 * HOUR).stdout)["silent"]
    assert "Unsure: The queue is long" in cli("watch", now=start + DAY).stdout
