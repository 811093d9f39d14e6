import re

import pytest

from audit.model.time import DAY, HOUR, MINUTE
from tests.fleet import START, hermes

DOWN = "[Shop] [🔴 Down] connection refused"
DONE = hermes("Sync", "Copied all records.")
BALANCE = hermes("Balance", "The account holds 3 euros.", "b" * 12)


@pytest.fixture
def noisy(fleet):
    fleet.repeat(range(0, 3 * DAY, HOUR), DONE, "fyi")
    fleet.repeat(range(23 * HOUR, 30 * HOUR, 10 * MINUTE), DOWN, "act")
    return fleet


def test_the_recommendation_is_quiet_loses_nothing_and_can_be_run_again(noisy, run, home):
    document = run("replay")
    assert document["recommended"]
    assert document["interruptions"] == {"before": 114, "after": 3, "removed": 111}
    assert document["act_episodes"]["on_time"] == document["act_episodes"]["total"] == 1
    assert [probe["delay_seconds"] for probe in document["probes"]] == [0, 0, 0, 0]

    [saved] = home.glob("reports/*-policy.toml")
    again = run("replay", "--policy", saved)
    assert (again["recommended"], again["policy"], again["cards"]) == (False, document["policy"], document["cards"])


def test_it_becomes_briefs_for_the_sources_that_it_changes(noisy, run, home):
    noisy.post(0, hermes("Payroll", "The bank rejected the payroll.", "b" * 12), "act")
    briefs = run("replay")["briefs"]
    assert [(it["source"], [change["kind"] for change in it["changes"]]) for it in briefs] == [
        ("Sync (Bot)", ["silence"]),
        ("Shop (Bot)", ["repair", "ladder"]),
    ]
    assert briefs[0]["text"] in next(home.glob("reports/*-briefs.md")).read_text()


def test_the_page_and_the_file_hold_five_changes_and_not_only_the_commonest_kind(fleet, run, cli, home):
    for job in range(1, 9):
        fleet.repeat(range(0, job * DAY, DAY), hermes(f"Job {job}", "Copied all records.", f"{job:012}"), "fyi")
    fleet.repeat([0, MINUTE, 2 * MINUTE], DOWN, "act")
    assert len(run("replay")["briefs"]) == 9

    page = cli("replay", "--offline", now=START + 30 * DAY).stdout

    assert re.findall(r"• (.+) \(Bot\): ", page) == ["Job 8", "Job 7", "Shop", "Job 6", "Job 5"]
    assert "4 more sources" in page
    assert next(home.glob("reports/*-briefs.md")).read_text().count("# Fix brief") == 5


def test_episodes_that_meet_the_same_end_are_one_entry(fleet, cli):
    for day in range(9):
        fleet.post(day * DAY, DOWN, "act")
        fleet.post(day * DAY + MINUTE, "[Shop] [✅ Up] 200 - OK")
    fleet.save()

    page = cli("replay", "--offline", "--debounce", "5", now=START + 30 * DAY).stdout

    assert (page.count("connection refused"), "and 8 other episodes" in page) == (1, True)


def test_a_condition_that_the_judge_misread_is_pinned_and_not_lost(noisy, run, cli, id_of):
    noisy.post(5 * HOUR, BALANCE, "fyi")
    misread = id_of("euros")
    cli("rule", misread, "act", now=START + 30 * DAY)
    assert run("replay", "--min-grade", "act")["act_episodes"]["lost"] == 1
    document = run("replay")
    assert document["policy"]["never_silence"] == [misread]
    assert document["act_episodes"]["lost"] == 0


def test_a_blip_that_may_be_act_is_not_debounced_away(fleet, run):
    for day in range(5):
        fleet.post(day * DAY, DOWN, "watch", or_else=["act"])
        fleet.post(day * DAY + MINUTE, "[Shop] [✅ Up] 200 - OK")
    assert run("replay", "--debounce", "5")["doubtful_episodes"]["lost"] == 5
    assert run("replay")["doubtful_episodes"]["on_time"] == 5


def test_what_the_owner_wants_keeps_coming(noisy, run, cli, id_of):
    cli("rule", id_of("Copied"), "--wanted", now=START + 30 * DAY)
    assert run("replay")["interruptions"]["after"] == 72 + 3


def test_only_the_owners_quiet_hours_may_delay_an_alarm(noisy, run):
    document = run("replay", "--recommend", "--quiet-hours", "22:00-08:00")
    assert (document["policy"]["min_grade"] is not None, document["policy"]["never_silence"]) == (True, [])
    assert document["act_episodes"]["longest_delay_seconds"] == 9 * HOUR


def test_condition_sizes_show_where_a_roll_up_would_start(fleet, run):
    for job, size in enumerate([1, 2, 3, 40, 50, 60]):
        fleet.repeat(range(0, size * HOUR, HOUR), hermes(f"Job {job}", "Copied all records.", f"{job:012}"), "fyi")
    document = run("replay")
    assert [(it["least"], it["conditions"], it["cards"]) for it in document["condition_sizes"]] == [
        (1, 1, 1),
        (2, 2, 5),
        (25, 3, 150),
    ]
    assert document["rollup_threshold"] == 3


def test_an_empty_period_says_so(fleet, run):
    assert "nothing to replay" in run("replay")["headline"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("min_grad = 'act'", "Did you mean 'min_grade'"),
        ("min_grade = 'loud'", '"act" or "watch"'),
        ("daily_limit = -1", "between 0"),
        ("quiet_hours = '10pm-8am'", "24-hour clock"),
        ("never_silence = ['']", "is empty"),
        ("# nothing", "turns no rule on"),
    ],
)
def test_a_bad_policy_file_is_refused_with_its_cause(cli, tmp_path, text, complaint):
    path = tmp_path / "policy.toml"
    path.write_text(text)
    result = cli("replay", "--offline", "--policy", path)
    assert (result.exit_code, complaint in result.output, str(path) in result.output) == (1, True, True)


@pytest.mark.parametrize(
    "options",
    [("--quiet-hours", "8-8"), ("--reminders", "30min"), ("--min-gap", "soon"), ("--recommend", "--daily-limit", "3")],
)
def test_bad_options_are_wrong_usage(cli, options):
    assert cli("replay", "--offline", *options).exit_code == 2


@pytest.mark.parametrize("options", [[], ["--min-grade", "act"]])
@pytest.mark.parametrize("word", ["act", "--wanted"])
def test_an_adopted_policy_keeps_what_the_owner_ruled_on_before_the_period(noisy, run, cli, id_of, word, options):
    noisy.post(0, BALANCE, "fyi")
    cli("rule", id_of("euros"), word, now=START + HOUR)

    document = run("replay", "--adopt", "--since", "2026-11-01 12:00", *options)

    assert (document["policy"]["never_silence"], document["flags"]) == ([id_of("euros")], [])


@pytest.mark.parametrize(("doubts", "words"), [(["act"], ["act"]), ([], ["act", "fyi"])])
def test_a_ruling_pins_nothing_that_speaks_anyway_or_was_overruled(noisy, run, cli, id_of, doubts, words):
    noisy.post(0, BALANCE, "watch", or_else=doubts)
    for hour, word in enumerate(words, 1):
        cli("rule", id_of("euros"), word, now=START + hour * HOUR)
    assert run("replay")["policy"]["never_silence"] == []


def test_a_batch_that_is_held_is_still_one_interruption(fleet, run):
    alerts = "".join(
        f"\nLabels:\n - alertname = {it}\nAnnotations:\n - summary = {it} is down\nSource: x" for it in "AB"
    )
    fleet.post(23 * HOUR, f"\nAlerts Firing:{alerts}", "act")
    document = run("replay", "--quiet-hours", "22:00-08:00")
    assert (len(document["cards"]), document["interruptions"]) == (2, {"before": 1, "after": 1, "removed": 0})


def test_a_change_and_its_brief_quote_the_fault_and_not_the_top_of_a_long_report(fleet, cli, run):
    lines = ["=" * 60, *["| **probe** | passed in good time |"] * 12, "The ledger rejects every write."]
    fleet.repeat(range(0, DAY, HOUR), hermes("Audit", "\n".join(lines)), "act", line=13)

    [sample] = run("replay", until=DAY)["briefs"][0]["changes"][0]["samples"]

    assert sample.endswith(lines[-1])
    assert f"“{lines[-1]}”" in cli("replay", "--offline", now=START + DAY).stdout
    assert f'… {lines[-1]}"' in cli("ask", "ledger", "--fix", "--offline", now=START + DAY).stdout


def test_it_says_how_to_keep_a_report_that_it_would_silence(noisy, cli, run, id_of):
    digest = id_of("Copied all records")
    output = cli("replay", "--offline", now=START + 30 * DAY).stdout
    [command] = re.findall(r"`forum-audit (rule ID --wanted)`", output)

    cli(*command.replace("ID", digest).split(), now=START + 30 * DAY)

    assert {it["decision"] for it in run("replay")["cards"] if it["condition"] == digest} == {"delivered"}
