"""The gate among the other commands: `replay` sets its policy, `watch` serves it, `report` and `review` know of it."""

import json

import pytest

from audit.commands.gate.passage import Call, pass_through
from audit.delivery.ledger import reading_ledger
from audit.home.config import load_config
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.judge.lazy import LazyJudge
from audit.model.time import DAY, END_OF_TIME, HOUR, MINUTE
from audit.pipeline import run_audit
from tests.fleet import OWNER, START, hermes, link
from tests.gate.cards import BROKEN, BROKEN_AND_DOWN, DOWN, HEALTHY, LONG_AND_BROKEN, UP


@pytest.fixture
def run(fleet, cli):
    def run(at, *args):
        fleet.save(at + 1)
        return json.loads(cli(*args, "--offline", "--json", now=START + at).stdout)

    fleet.post(-HOUR, hermes("digest", "Three articles today.", "d" * 12), "fyi")
    return run


@pytest.fixture
def job(gate, fleet):
    """A gated Hermes job: what speaks reaches the chat a moment later."""

    def job(at, text, grade=None):
        passage = gate(at, text)
        return passage["reason"], fleet.post(at + 2, hermes("backups", text), grade) if passage["send"] else None

    return job


def test_the_sample_fleet_fed_card_by_card_gets_replays_decisions(sample, cli, workspace, monkeypatch):
    replayed = json.loads(cli("replay", "--adopt", "--offline", "--json").stdout)
    cards = [judged.card for judged in run_audit(workspace, Query(offline=True)).cards]
    models = LazyJudge(None, workspace.progress)._judge
    monkeypatch.setattr(LazyJudge, "_judge", models)  # loaded once, not once for each call

    for card in cards:
        # A gate is always told the job. Where the audit knows of none, the card's condition has to stand in for it.
        source = card.source.name if card.source.job else card.job or card.wording.condition
        at = Workspace(workspace.home, clock=lambda at=card.at: at)
        assert pass_through(at, card.text, Call(source, timeout=600)).error is None

    with reading_ledger(workspace) as ledger:
        gated = [it.due_at is not None for it in ledger.gated.between(0, END_OF_TIME)]
    spoke = [it["decision"] != "silenced" for it in replayed["cards"]]
    assert 0 < sum(spoke) < len(spoke)
    assert [card.text for card, a, b in zip(cards, gated, spoke, strict=True) if a != b] == []


def test_adopting_keeps_the_other_settings_and_what_was_pinned_still_speaks(fleet, run, cli, gate, workspace, settings):
    settings('# mine\ntimezone = "UTC"\n')
    fleet.repeat(range(0, DAY, HOUR), hermes("mail", "Sorted the mail.", "e" * 12), "fyi")
    fleet.post(HOUR, hermes("backups", HEALTHY), "fyi")
    wanted = next(it.id for it in fleet.audit(DAY).conditions if it.source.job == "backups")
    cli("rule", wanted, "--wanted", now=START + DAY)

    assert run(DAY, "replay", "--adopt")["policy"]["never_silence"] == [wanted]

    assert workspace.config_path.read_text().startswith("# mine")
    assert load_config(workspace.config_path).policy.min_grade
    assert [gate(2 * DAY, HEALTHY, source=it)["reason"] for it in ("backups", "other")] == ["pinned", "below-grade"]


def test_adopting_again_unpins_nothing_and_names_the_rules_that_went(fleet, cli, workspace, settings):
    settings('[policy]\nnever_silence = ["payroll"]\ndaily_limit = 9\n')
    fleet.post(HOUR, hermes("backups", HEALTHY), "fyi")
    fleet.audit(DAY)

    said = cli("replay", "--adopt", "--min-grade", "act", "--offline", now=START + DAY).stdout

    assert load_config(workspace.config_path).policy.rules == {"never_silence": ("payroll",), "min_grade": "act"}
    assert "it has no `daily_limit`" in said


def test_watch_releases_a_held_card_once_and_its_heartbeat_covers_the_gate(run, gate, settings):
    settings('[policy]\nmin_grade = "act"\nquiet_hours = "22:00-08:00"\n')
    run(0, "watch")
    assert gate(HOUR, HEALTHY)["decision"] == "silent"
    assert gate(3 * HOUR, BROKEN)["decision"] == "held"
    gate(4 * HOUR, HEALTHY, "--policy", "missing.toml")

    assert [BROKEN in run(hour * HOUR, "watch")["text"] for hour in (7, 8, 9)] == [False, True, False]
    heartbeat = run(DAY, "watch")["heartbeat"]
    assert "The gate kept back 1 of 2 cards: 1 from backups." in heartbeat
    assert "The gate failed 1 time" in heartbeat


def test_cards_that_are_released_as_one_hide_no_second_fault(run, gate, settings):
    settings("[policy]\ndebounce_minutes = 5\n")
    run(0, "watch")
    for minute, text in enumerate((BROKEN, BROKEN_AND_DOWN, BROKEN)):
        assert gate(minute * MINUTE, text)["decision"] == "held"

    assert "Also: The production database is also down" in run(6 * MINUTE, "watch")["text"]


@pytest.mark.parametrize("posted_before", [True, False])
def test_a_silenced_job_is_alive_until_it_stops_calling(fleet, run, job, posted_before):
    def gone_quiet(hour):
        return [it["summary"] for it in run(hour * HOUR, "report")["findings"] if it["kind"] == "gone-quiet"]

    if posted_before:
        fleet.repeat(range(0, 6 * HOUR, HOUR), hermes("backups", HEALTHY), "fyi")
    for hour in range(6, 14):
        job(hour * HOUR, HEALTHY if hour % 2 else "")

    assert gone_quiet(14) == []
    assert gone_quiet(18) == ["backups called the gate every 1 h until 1 Nov 13:00, and has missed 5 runs."]


def test_forget_says_that_the_gate_has_a_copy(run, job, cli):
    job(0, BROKEN)
    run(HOUR, "report")
    assert "--account owner.gate forget" in cli("forget", "--before", "now", now=START + HOUR).stdout


def test_the_gates_records_are_no_login(run, job):
    job(0, BROKEN)
    assert "gate" not in json.dumps(run(HOUR, "volume", "--all-accounts")).lower()


def test_a_dismissal_lengthens_the_gap_unless_it_gets_worse(fleet, run, job, cli):
    def disk(percent):
        return f"The database disk is {percent}% full and writes are failing."

    run(-MINUTE, "watch")
    assert job(0, disk(88), "act")[0] == "first"
    [alarm] = run(MINUTE, "watch")["alarms"]
    cli("rule", alarm["id"], "--accept", now=START + 2 * MINUTE)
    run(3 * MINUTE, "watch")

    assert [job(hour * HOUR, disk(88))[0] for hour in (24, 48, 72)] == ["dismissed", "dismissed", "reminder"]
    run(73 * HOUR, "watch")
    assert [job(day * DAY, disk(88))[0] for day in (4, 5, 6)] == ["dismissed"] * 3
    assert job(6 * DAY + HOUR, disk(100))[0] == "worse"


def test_review_shows_the_reasons_the_idle_rules_and_what_was_answered(fleet, run, job, settings, cli):
    settings('[policy]\nmin_grade = "act"\nreminder_hours = [1]\ndaily_limit = 50\n')
    job(0, HEALTHY)
    _, first = job(HOUR, BROKEN)
    fleet.post(HOUR + MINUTE, "on it", sender=OWNER, reply_to=first)
    job(HOUR + 10 * MINUTE, BROKEN)
    job(2 * HOUR, BROKEN)

    gated = run(DAY, "review", "--month", "2026-11")["review"]["gate"]

    assert {it["reason"]: it["cards"] for it in gated["reasons"]} == dict.fromkeys(
        ("below-grade", "first", "repeat", "reminder"), 1
    )
    assert [(it["rule"], it["kind"]) for it in gated["flags"]] == [("daily_limit", "never-fires")]
    assert (gated["spoke"], gated["found"], gated["answered"], gated["dismissed"]) == (2, 2, 1, 0)
    page = cli("review", "--month", "2026-11", "--offline", now=START + DAY).stdout
    assert "You answered 50% of those" in " ".join(page.split())


def test_a_list_with_no_rule_is_not_adopted_as_the_gate_would_not_do_what_was_tried(fleet, cli, workspace):
    fleet.post(HOUR, hermes("backups", HEALTHY), "fyi")
    fleet.audit(DAY)

    refused = cli("replay", "--adopt", "--never-silence", "payroll", "--offline", now=START + DAY)

    assert (refused.exit_code, "--recommend" in refused.stderr, workspace.config_path.exists()) == (1, True, False)


def test_a_long_held_card_is_cut_but_keeps_the_line_that_made_it_an_alarm(run, gate, settings):
    settings('[policy]\nquiet_hours = "22:00-08:00"\n')
    run(0, "watch")
    assert gate(HOUR, LONG_AND_BROKEN)["decision"] == "held"

    text = run(8 * HOUR, "watch")["text"]

    assert (BROKEN in text, len(text) < 2000) == (True, True)


def test_a_ruling_on_one_card_does_not_silence_the_next(run, job, cli):
    run(-MINUTE, "watch")
    _, first = job(0, BROKEN, "act")
    run(MINUTE, "watch")
    cli("rule", link(first), "fyi", "--card", now=START + 2 * MINUTE)
    run(3 * MINUTE, "watch")

    assert job(2 * HOUR, BROKEN)[0] == "reminder"


@pytest.mark.parametrize("ruling", ["fyi", "--accept"])
@pytest.mark.parametrize("retraction", ["--undo", "act"])
def test_taking_a_ruling_back_lifts_its_dismissal(run, job, cli, ruling, retraction):
    run(-MINUTE, "watch")
    card = link(job(0, BROKEN, "act")[1])
    run(MINUTE, "watch")
    cli("rule", card, ruling, now=START + 2 * MINUTE)
    run(3 * MINUTE, "watch")
    assert job(2 * HOUR, BROKEN)[0] == "dismissed"

    cli("rule", *((retraction, card) if retraction == "--undo" else (card, retraction)), now=START + 3 * HOUR)
    run(3 * HOUR + MINUTE, "watch")

    still_accepted = (ruling, retraction) == ("--accept", "act")
    assert job(4 * HOUR, BROKEN)[0] == ("dismissed" if still_accepted else "reminder")


@pytest.mark.parametrize(("undone", "then"), [(False, "first"), (True, "repeat")])
def test_a_relapse_after_the_owners_fix_speaks_once_with_no_watch_running(run, job, gate, cli, undone, then):
    card = link(job(0, BROKEN, "act")[1])
    gate(0, DOWN, source="shop")
    run(MINUTE, "report")
    cli("rule", card, "--fixed", now=START + 2 * MINUTE)
    if undone:
        cli("rule", "--undo", card, now=START + 3 * MINUTE)

    assert [job(minute * MINUTE, BROKEN)[0] for minute in (10, 20)] == [then, "repeat"]
    assert gate(10 * MINUTE, DOWN, source="shop")["reason"] == "repeat"


@pytest.mark.parametrize("rule", ['quiet_hours = "22:00-08:00"', "debounce_minutes = 5"])
def test_a_card_that_was_held_while_the_clock_was_ahead_goes_out_at_the_next_tick(run, gate, settings, rule):
    settings(f"[policy]\n{rule}\n")
    run(0, "watch")
    assert gate(10 * DAY, BROKEN)["decision"] == "held"

    assert run(HOUR, "watch")["text"].startswith(f"Held by the gate, from backups:\n{BROKEN}")
    assert run(2 * HOUR, "watch")["silent"]


@pytest.mark.parametrize(("cards", "over"), [((DOWN, UP), True), ((DOWN, UP, DOWN), False)])
def test_a_held_alarm_that_has_recovered_meanwhile_says_so(run, gate, settings, cards, over):
    settings('[policy]\nquiet_hours = "22:00-08:00"\n')
    run(0, "watch")
    for hour, text in enumerate(cards, 1):
        assert gate(hour * HOUR, text)["decision"] == "held"

    text = run(8 * HOUR, "watch")["text"]

    assert (DOWN in text, f"Since then: {UP}" in text) == (True, over)


def test_a_job_whose_calls_fail_has_not_gone_quiet(run, gate):
    run(0, "watch")
    for hour in range(1, 24):
        gate(hour * HOUR, HEALTHY, *["--policy", "missing.toml"] * (hour > 8))
        if hour <= 8:
            gate(hour * HOUR, "", source="mail")

    assert "no longer calling the gate: mail." in run(DAY, "watch")["heartbeat"]


def test_broken_settings_keep_no_held_card_back(run, gate, settings):
    settings('[policy]\nquiet_hours = "22:00-08:00"\n')
    run(0, "watch")
    assert gate(HOUR, BROKEN)["decision"] == "held"
    settings("[policy\n")

    released, failing = (run(hour * HOUR, "watch")["text"] for hour in (8, 9))

    assert (BROKEN in released, BROKEN in failing, failing.count("not valid TOML")) == (True, False, 1)


def test_a_release_says_how_long_its_first_card_has_waited(run, gate, settings):
    settings('[policy]\nquiet_hours = "22:00-08:00"\n')
    run(0, "watch")
    for hour in (1, 7):
        gate(hour * HOUR, BROKEN)

    assert run(8 * HOUR, "watch")["text"].startswith("Held by the gate for 7 h, from backups, the gravest of 2 cards:")


def test_doctor_warns_of_a_held_card_that_nothing_has_sent(run, gate, settings):
    def warnings(at):
        return [it["detail"][:22] for it in run(at, "doctor")["checks"] if it["name"] == "gate"]

    settings("[policy]\ndebounce_minutes = 5\n")
    run(0, "watch")
    gate(0, BROKEN)

    assert (warnings(10 * MINUTE), warnings(2 * HOUR)) == ([], ["1 held card of backups"])
    run(2 * HOUR, "watch")
    assert warnings(2 * HOUR) == []
