"""The gate with the real judge: what it lets through, and that none of its own failures can lose a card."""

import json
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

import audit
from audit.archive.gated import GatedStore
from audit.commands.gate.held import due_releases, mark_released
from audit.commands.gate.summary import kept_back
from audit.delivery.ledger import failures_path, gate_workspace, reading_ledger
from audit.home.workspace import Workspace
from audit.judge import ModelUnavailable
from audit.judge.lazy import LazyJudge
from audit.model.time import DAY, END_OF_TIME, HOUR, MINUTE
from tests.fleet import START
from tests.gate.cards import BROKEN, DOWN, HEALTHY, UP


def records(workspace):
    with reading_ledger(workspace) as ledger:
        return ledger.gated.between(0, END_OF_TIME)


def test_an_alarm_speaks_on_the_ladder_and_so_does_its_end(gate, workspace):
    timeline = [(0, HEALTHY), *((minute, BROKEN) for minute in (10, 40, 70, 100)), (130, HEALTHY), (160, BROKEN)]

    decided = [gate(minute * MINUTE, text) for minute, text in timeline]

    reasons = ["below-grade", "first", "repeat", "reminder", "repeat", "recovered", "first"]
    assert [it["reason"] for it in decided] == reasons
    assert [it["decision"] for it in decided] == ["silent", "speak", "silent", "speak", "silent", "speak", "speak"]
    assert [(it.text, it.reason) for it in records(workspace)] == [
        (text, reason) for (_, text), reason in zip(timeline, reasons, strict=True)
    ]


@pytest.mark.parametrize("card", [f"\ufeff  {BROKEN}\r\n\x1b[0m\n\n".encode(), BROKEN.encode("utf-16")])
def test_a_card_goes_out_byte_for_byte(cli, card):
    assert cli("gate", "--source", "backups", input=card).stdout_bytes == card


@pytest.mark.parametrize(
    "card",
    [
        BROKEN.encode("utf-16-le"),
        "RECOVERED: web-1 is up\nCRITICAL: db-1 is down, all queries fail",
        "✅ RESOLVED: cpu is back to normal\nBackup FAILED: disk /data is 100% full, database writes are failing",
        "[RESOLVED] web-1 is up\n[FIRING] db-1 is down, all queries fail",
    ],
)
def test_neither_an_encoding_nor_a_recovery_beside_it_hides_an_alarm(gate, card):
    assert gate(0, card)["decision"] == "speak"


def test_a_recovery_of_several_lines_is_no_alarm(gate):
    assert gate(0, "RECOVERED: web-1 is up again\nIt was down for 5 minutes.")["decision"] == "silent"


def test_the_quiet_token_takes_the_place_of_a_card(cli):
    def output(text, *options):
        return cli("gate", "--source", "backups", *options, input=text).stdout

    assert output(HEALTHY) == output("\n") == "[SILENT]\n"
    assert output(HEALTHY, "--quiet-token", "NO_REPLY") == "NO_REPLY\n"
    assert output(HEALTHY, "--quiet-token", "") == ""
    assert output(HEALTHY, "--shadow") == HEALTHY


def test_a_job_that_is_stuck_in_a_harmless_looking_loop_speaks_once(gate):
    reasons = [gate(10 * turn, HEALTHY)["reason"] for turn in range(32)]

    assert reasons == [*["below-grade"] * 29, "first", "repeat", "repeat"]


def test_sources_do_not_share_a_ladder(gate):
    assert [gate(0, BROKEN, source=source)["decision"] for source in ("a", "b", "a")] == ["speak", "speak", "silent"]


def test_the_policy_is_the_file_else_the_settings(gate, settings, tmp_path):
    settings('[policy]\nmin_grade = "act"\nnever_silence = ["nightly"]\n')
    (tmp_path / "strict.toml").write_text('min_grade = "act"')

    assert gate(0, HEALTHY)["reason"] == "pinned"
    assert gate(1, HEALTHY, "--policy", tmp_path / "strict.toml")["reason"] == "below-grade"


@pytest.mark.parametrize("in_a_file", [False, True])
def test_a_do_not_silence_list_alone_is_an_exception_to_the_default(gate, settings, tmp_path, in_a_file):
    pins, file = 'never_silence = ["payroll"]', tmp_path / "pins.toml"
    file.write_text(pins) if in_a_file else settings(f"[policy]\n{pins}")
    calls = [("payroll", HEALTHY), ("backups", HEALTHY), ("backups", BROKEN), ("backups", BROKEN)]

    decided = [gate(0, text, *["--policy", file] * in_a_file, source=source) for source, text in calls]

    assert [it["reason"] for it in decided] == ["pinned", "below-grade", "first", "repeat"]


def test_a_timeline_that_was_tried_silences_nothing_later(gate, cli):
    assert gate(0, BROKEN, "--at", "2026-11-20 03:00")["decision"] == "speak"
    assert gate(0, BROKEN, "--at", "2026-11-20 03:10")["decision"] == "silent"
    assert gate(HOUR, BROKEN)["decision"] == "speak"


WRONG_CALLS = {
    "gate": "Missing option '--source'",
    "gate --source": "requires an argument",
    "gate --source=": "The source is blank",
    "gate --source x --shadwo": "--shadwo",
    "gate --source nightly report": "extra argument (report)",
    "gate --source x --timeout soon": "'soon'",
    "gate --source x --timeout nan": "NaN",
    "gate --source x --at teatime": "teatime",
    "--shadow gate --source x": "--shadow",
    "--account a/b gate --source x": "cannot name an account",
    "--account a --account b gate --source x": "given as both",
    "--account gate --source x": "--source",
}


@pytest.mark.parametrize("call", WRONG_CALLS)
def test_a_wrong_call_lets_the_card_through_and_says_what_is_wrong(cli, call):
    result = cli(*call.split(), input=HEALTHY)

    assert (result.exit_code, result.stdout, WRONG_CALLS[call] in result.stderr) == (0, HEALTHY, True)


def test_a_wrong_call_answers_in_json_and_is_noted_for_the_heartbeat(cli, workspace):
    answer = json.loads(cli("gate", "--json", "--sorce", "x", input=HEALTHY).stdout)

    assert (answer["send"], answer["reason"]) == (True, "gate-failed")
    assert "--sorce" in json.loads(failures_path(workspace).read_text())["error"]


@pytest.mark.parametrize(("call", "card"), [("gate", ""), ("grade --wrong gate", HEALTHY)])
def test_wrong_usage_is_an_error_where_the_gate_has_no_card_to_lose(cli, call, card):
    result = cli(*call.split(), input=card)

    assert (result.exit_code, result.stdout) == (2, "")


@pytest.mark.parametrize("wrong", [{"source": " "}, {"source": None}, {"at": "teatime"}, {"account": "a/b"}])
def test_a_wrong_value_lets_the_card_through_in_python_too(home, wrong):
    passage = audit.gate(HEALTHY, **{"source": "backups", "home": home} | wrong)

    assert (passage.send, passage.reason) == (True, "gate-failed")


def test_a_blip_is_never_released_and_a_lasting_fault_is_until_it_has_been_sent(gate, settings, home):
    def due(minute):
        return due_releases(Workspace(home, clock=lambda: START + minute * MINUTE))

    settings("[policy]\ndebounce_minutes = 5\n")
    assert [gate(minute * MINUTE, text)["reason"] for minute, text in ((0, DOWN), (1, UP))] == ["lasted", "blip"]
    assert due(10) == []
    assert [gate(minute * MINUTE, DOWN)["decision"] for minute in (20, 21)] == ["held", "held"]
    assert due(24) == []

    [release] = due(25)
    assert ([card.text for card in release.cards], due(26)) == ([DOWN, DOWN], [release])
    mark_released(Workspace(home), [release])
    assert due(27) == []
    assert gate(30 * MINUTE, UP)["reason"] == "recovered"


def _no_model(workspace, patch):
    def read(*_):
        raise ModelUnavailable("There is no model.")

    patch.setattr(LazyJudge, "read", read)


def _full_disk(workspace, patch):
    def add(*_):
        raise OSError(28, "No space left on device")

    patch.setattr(GatedStore, "add", add)


def _damaged_state(workspace, _):
    with gate_workspace(workspace).archive() as ledger:
        ledger.state.put("gate backups", '{"state": {"tracks": 7}}')


FAILURES = {
    "There is no model": _no_model,
    "No space left": _full_disk,
    "state for 'backups' was damaged": _damaged_state,
    "is damaged": lambda workspace, _: gate_workspace(workspace).archive_path.write_bytes(b"junk" * 500),
    "not valid TOML": lambda workspace, _: workspace.config_path.write_text("[policy"),
}


@pytest.mark.parametrize("cause", FAILURES)
def test_any_failure_of_ours_lets_the_card_through_and_keeps_it(gate, workspace, monkeypatch, cause):
    gate(0, BROKEN)
    FAILURES[cause](workspace, monkeypatch)

    passage = gate(DAY, f"{HEALTHY} password=hunter2hunter2")

    assert (passage["decision"], passage["reason"], cause in passage["error"]) == ("speak", "gate-failed", True)
    assert json.loads(failures_path(workspace).read_text())["text"] == f"{HEALTHY} password=[secret]"


def test_a_held_card_goes_out_despite_damaged_state_and_the_damage_is_told(gate, settings, home):
    settings("[policy]\ndebounce_minutes = 10\n")
    gate(0, BROKEN)
    later = Workspace(home, clock=lambda: START + HOUR)
    _damaged_state(later, None)

    [release] = due_releases(later)

    assert release.lead.text == BROKEN
    [failure] = kept_back(later, START, START + DAY).failures
    assert "state for 'backups' was damaged" in failure.error


def test_a_home_that_cannot_be_made_lets_the_card_through(tmp_path):
    (tmp_path / "file").touch()
    assert audit.gate(HEALTHY, source="backups", home=tmp_path / "file" / "home").send


def test_a_slow_judge_lets_the_card_through_and_decides_nothing_afterwards(gate, workspace, monkeypatch):
    go_on, read = Event(), LazyJudge.read
    monkeypatch.setattr(LazyJudge, "read", lambda *args: go_on.wait() and read(*args))
    assert "no decision after" in gate(0, BROKEN, "--timeout", "2")["error"]
    go_on.set()

    assert gate(MINUTE, BROKEN)["reason"] == "first"


def test_a_stuck_lock_lets_the_card_through_and_the_process_ends(workspace):
    command = [sys.executable, "-m", "audit", "--home", workspace.home, "gate", "--source", "x", "--timeout", "1"]
    with gate_workspace(workspace).lock():
        done = subprocess.run(command, input=HEALTHY, capture_output=True, text=True, timeout=120)

    assert (done.returncode, done.stdout, done.stderr) == (0, HEALTHY, "")


def test_twenty_at_once_lose_nothing_while_a_report_holds_the_archive(workspace):
    def call(_):
        return audit.gate(BROKEN, source="backups", home=workspace.home, timeout=300)

    with workspace.archive(), ThreadPoolExecutor(20) as pool:
        passages = list(pool.map(call, range(20)))

    assert sorted(it.reason for it in passages) == ["first", *["repeat"] * 19]
    assert len(records(workspace)) == 20


def test_its_records_are_an_account_that_can_be_corrected_and_forgotten(gate, cli, workspace):
    silenced = gate(0, HEALTHY)
    assert cli("--account", "owner.gate", "rule", silenced["condition"], "act", now=START + 1).exit_code == 0
    assert gate(DAY, HEALTHY)["decision"] == "speak"

    assert cli("--account", "owner.gate", "forget", "--before", "2026-11-02", now=START + DAY).exit_code == 0
    assert [it.at for it in records(workspace)] == [START + DAY]


@pytest.mark.parametrize(("unread", "then"), [(HEALTHY, "first"), (BROKEN, "repeat")])
def test_a_fault_speaks_again_after_other_news_went_through_unread(gate, unread, then):
    gate(0, BROKEN)
    assert gate(MINUTE, unread, "--policy", "missing.toml")["reason"] == "gate-failed"

    assert [gate(minute * MINUTE, BROKEN)["reason"] for minute in (2, 3)] == [then, "repeat"]


@pytest.mark.parametrize(("fault", "recovery"), [(BROKEN, HEALTHY), (DOWN, UP)])
def test_a_fault_speaks_again_after_a_run_that_printed_nothing(gate, fault, recovery):
    timeline = (fault, fault, "", fault, fault, "\n", recovery)

    reasons = [gate(step * 5 * MINUTE, text)["reason"] for step, text in enumerate(timeline)]

    assert reasons == ["first", "repeat", "no-news", "first", "repeat", "no-news", "recovered"]


def test_an_empty_run_of_another_job_changes_nothing(gate):
    gate(0, BROKEN)
    gate(MINUTE, "", source="mail")

    assert gate(2 * MINUTE, BROKEN)["reason"] == "repeat"


def test_an_empty_run_is_no_proof_that_a_held_alarm_was_a_blip(gate, settings, home):
    settings("[policy]\ndebounce_minutes = 5\nreminder_hours = [1]\n")
    for minute, text in ((0, DOWN), (2, ""), (10, "")):
        gate(minute * MINUTE, text)

    assert len(due_releases(Workspace(home, clock=lambda: START + 11 * MINUTE))) == 1
    assert gate(20 * MINUTE, DOWN)["reason"] == "first"


@pytest.mark.parametrize(("quiet_at", "then"), [(5, "repeat"), (15, "first")])
def test_an_empty_run_counts_only_once_a_recovery_would_have_lasted(gate, settings, quiet_at, then):
    settings("[policy]\nrecovery_minutes = 10\nreminder_hours = [1]\n")
    gate(0, BROKEN)
    gate(quiet_at * MINUTE, "")

    assert gate((quiet_at + 1) * MINUTE, BROKEN)["reason"] == then


@pytest.mark.parametrize("told_by", [("doctor", "--offline"), ("watch", "--offline")])
def test_the_advice_on_its_damaged_records_restores_its_own_rulings(gate, cli, fleet, workspace, told_by):
    fleet.post(0, HEALTHY, "fyi")
    fleet.save(1)
    cli("--account", "owner.gate", "rule", gate(0, HEALTHY)["condition"], "act", now=START + 1)
    records = gate_workspace(workspace).archive_path
    records.write_bytes(b"junk" * 500)

    said = cli(*told_by, now=START + 2).stdout
    records.unlink()
    cli(*shlex.split(re.findall(r"`forum-audit ([^`]*--from[^`]*)`", said)[0]), now=START + 3)

    assert "import again" not in said
    assert json.loads(cli("rule", "--list", "--json").stdout)["rulings"] == []
    assert gate(DAY, HEALTHY)["grade"] == "act"


def test_the_advice_on_damaged_records_offers_no_rulings_where_none_were_made(gate, workspace):
    gate(0, HEALTHY)
    gate_workspace(workspace).archive_path.write_bytes(b"junk" * 500)

    assert "rule --from" not in gate(1, HEALTHY)["error"]
