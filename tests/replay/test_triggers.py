import pytest

from audit.commands.triggers import keywords
from audit.model.time import HOUR
from tests.fleet import hermes


@pytest.fixture(autouse=True)
def history(fleet):
    fleet.repeat(range(0, 5 * HOUR, HOUR), hermes("Bank", "🚨 CRITICAL: The balance is fine."), "fyi")
    fleet.post(0, hermes("Shop", "🚨 CRITICAL: The shop is down.", "b" * 12), "act")
    fleet.repeat([0, HOUR], hermes("Mail", "No enquiry has been delivered (mailbox).", "c" * 12), "act")
    fleet.post(0, hermes("Feed", "⚠ The café's download is slow. #later", "d" * 12), "watch")


def by_name(document):
    return {it["trigger"]: it for it in document["triggers"]}


def test_the_fleets_own_words_are_scored_with_samples_of_both_errors(run):
    found = by_name(run("triggers"))
    assert found.keys() == {"critical", "🚨", "down", "⚠"}
    critical = found["critical"]
    assert (critical["matches"], critical["precision"], critical["flag"]) == (6, 1 / 6, "too-broad")
    assert (critical["missed_episodes"], critical["missed_cards"]) == (1, 2)
    assert "balance" in critical["false_alarms"][0]["text"]
    assert "enquiry" in critical["misses"][0]["text"]
    assert (found["down"]["precision"], found["down"]["flag"]) == (1, None)


@pytest.mark.parametrize(
    ("trigger", "matches"),
    [
        ("DOWN", 1),
        ("re:down", 2),
        ("(mailbox)", 2),
        (".*", 0),
        ("shop  is\u00a0down", 1),
        ("⚠️", 1),
        ("cafe\u0301’s", 1),
        ("re:^No enquiry", 2),
    ],
)
def test_words_are_text_and_only_a_marked_trigger_is_a_pattern(run, trigger, matches):
    assert run("triggers", trigger)["triggers"][0]["matches"] == matches


def test_a_trigger_that_never_fires_has_no_precision(run):
    document = run("triggers", "kernel panic", "down", "enquiry")
    assert (document["triggers"][0]["precision"], document["triggers"][0]["flag"]) == (None, "never-fires")
    assert (document["together"]["precision"], document["together"]["missed_episodes"]) == (1, 0)


def test_a_file_as_windows_saves_it(run, tmp_path):
    path = tmp_path / "words.txt"
    path.write_bytes('\ufeff# my words\r\n down \r\n\r\n"is slow"\r\n#later\r\nDOWN\r\nre:bal.nce'.encode())
    own = [it for it in run("triggers", "--file", path)["triggers"] if it["origin"] == "owner"]
    assert [(it["trigger"], it["matches"]) for it in own] == [
        ("down", 1),
        ("is slow", 1),
        ("#later", 1),
        ("re:bal.nce", 5),
    ]


def test_a_runaway_pattern_is_stopped_and_the_rest_are_tested(run, monkeypatch):
    monkeypatch.setattr(keywords, "SECONDS_PER_CARD", 0.05)
    runaway, down, *_ = run("triggers", r"re:(\w|\w\w|\s|\W)+\d{19}$", "down", status=3)["triggers"]
    assert (runaway["matches"], runaway["flag"], "one card" in runaway["stopped"]) == (None, "stopped", True)
    assert down["matches"] == 1


@pytest.mark.parametrize(
    ("text", "complaint"),
    [("down\nre:(oops", "line 2"), ("re:(a{5000}){5000}", "smaller counts"), ("re:", "empty"), ("\n", "no trigger")],
)
def test_a_bad_file_is_refused_with_its_cause(cli, tmp_path, text, complaint):
    path = tmp_path / "words.txt"
    path.write_text(text)
    result = cli("triggers", "--file", path, "--offline")
    assert (result.exit_code, complaint in result.output) == (1, True)


def test_every_banner_of_one_wording_is_found(fleet, run):
    for hour, sign in enumerate("🔴🟡🔥"):
        fleet.post(hour * HOUR, hermes("Disk", f"{sign} The spool is {90 + hour}% full.", "e" * 12), "watch")
    assert by_name(run("triggers")).keys() >= set("🔴🟡🔥")


def test_a_missed_card_is_quoted_without_its_markup(fleet, cli):
    fleet.post(0, hermes("Disk", "- **Array:** two disks are lost", "e" * 12), "act")
    fleet.save()

    output = cli("triggers", "shop", "enquiry", "--offline").stdout

    assert "• Array: two disks are lost" in output
    assert "**" not in output


def test_a_precision_short_of_all_is_not_rounded_to_all(fleet, run, cli):
    fleet.repeat(range(249), hermes("Till", "The till is jammed.", "e" * 12), "act")
    fleet.post(HOUR, hermes("Desk", "No printer is jammed.", "f" * 12), "fyi")

    assert "249 of those were real alarms (99.6%)" in run("triggers", "jammed")["headline"]
    assert cli("triggers", "jammed", "--offline").stdout.count("99.6%") == 2


def test_a_false_alarm_in_json_keeps_the_word_that_matched(fleet, cli):
    fleet.post(0, 'Sync: {"error": {"message": "none"}}', "fyi")
    fleet.save()

    assert 'False alarm: “Sync: {"error": {"message": "none"}}”' in cli("triggers", "error", "--offline").stdout
