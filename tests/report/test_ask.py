import json

import pytest

from audit.cli.output import StatusLine
from audit.model.history import Sender
from audit.model.time import DAY, HOUR, MINUTE
from tests.fleet import OPS, OWNER, START, hermes, link


@pytest.fixture
def cards(fleet):
    ids = {
        "first": fleet.post(3 * HOUR, "🚨 Disk /var on db-1 is 97% full", "act"),
        "repeat": fleet.post(3 * HOUR + MINUTE, "🚨 Disk /var on db-1 is 98% full", "act"),
        "report": fleet.post(DAY, hermes("weekly", "🚨 URGENT: Größte Platte: Disk report, all fine"), "fyi"),
    }
    ids["reply"] = fleet.post(DAY + HOUR, "cleaning up", sender=OWNER, reply_to=ids["first"])
    fleet.room(OPS, read_up_to=ids["first"])
    fleet.save()
    return ids


def asked(cli, *arguments):
    return json.loads(cli("ask", *arguments, "--json").stdout)


def test_the_answer_comes_first_and_takes_under_twenty_lines(cli, cards, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")

    output = cli("ask", link(cards["repeat"]), "--tz", "Asia/Tokyo").stdout

    text = " ".join(output.split())
    assert len(output.splitlines()) < 20
    assert text.startswith("Right: framed critical, graded act")
    for fact in (
        "did not deserve to interrupt at 12:01",
        "2 cards",
        "from 97% to 98%",
        "Unread",
        "; answered",
        " rule ",
    ):
        assert fact in text


@pytest.mark.parametrize(
    "form",
    [
        "https://t.me/c/1234567890/{}",
        "t.me/c/1234567890/2/{}?single",
        "https://telegram.me/c/1234567890/{}?thread=2",
        "tg://privatepost?channel=1234567890&post={}",
    ],
)
def test_a_link_in_any_form(cli, cards, form):
    card = asked(cli, form.format(cards["first"]))["card"]

    assert (card["message_ids"], card["deserved"], card["unread"]) == ([cards["first"]], True, False)


def test_last_id_and_words_find_the_same_card(cli, cards):
    last = asked(cli, "--last")

    assert last["card"]["verdict"] == "overstated"
    assert asked(cli, last["condition"]["id"]) == asked(cli, "GRÖSSTE", "platte") == last


def test_several_matches_are_listed(cli, cards):
    answer = asked(cli, "disk")

    assert (answer["card"], [match["count"] for match in answer["matches"]]) == (None, [1, 2])


def test_what_is_not_a_card_is_named(cli, cards):
    results = cli("ask", link(cards["reply"])), cli("ask", link(9999)), cli("ask", "100%_"), cli("ask", "--fix")

    assert [result.exit_code for result in results] == [1, 1, 1, 2]
    for result, cause in zip(results, ("from a person", "not found", "No card", "Name one card"), strict=True):
        assert cause in result.stderr


def test_a_pasted_card_needs_no_account(cli, home):
    answer = asked(cli, "--text", "🚨 CRITICAL: Daily sales report: 14 orders, revenue $1,200.")

    assert (answer["card"]["verdict"], answer["condition"], home.exists()) == ("overstated", None, False)


def test_the_progress_line_is_erased_before_the_answer(cli, cards, monkeypatch):
    monkeypatch.setattr(StatusLine, "clear", lambda *_: print("erased"))
    assert cli("ask", "--last").stdout.startswith("erased\nOverstated")


def test_a_fix_made_after_the_archive_ends_keeps_its_own_time(fleet, cli):
    card = fleet.post(0, "The nightly backup failed", "act")
    fleet.audit(HOUR)
    cli("rule", link(card), "--fixed", now=START + 2 * HOUR)
    fleet.post(3 * HOUR, "The nightly backup failed", "act")
    [condition] = fleet.audit(4 * HOUR).conditions
    cli("rule", condition.id, "--fixed", now=START + 3 * DAY)

    endings = [it["ended"] for it in asked(cli, condition.id)["condition"]["episodes"]]

    assert endings == ["2026-11-01T02:00:00+00:00", "2026-11-04T00:00:00+00:00"]
    assert "fixed 4 Nov 00:00" in " ".join(cli("ask", condition.id).stdout.split())
    assert "fixed 4 Nov 00:00" in " ".join(cli("ask").stdout.split())
    [reported] = json.loads(cli("report", "--json").stdout)["conditions"]
    assert [it["ended"] for it in reported["episodes"]] == endings


def test_the_wait_for_an_answer_ends_with_the_archive_though_the_fix_came_later(fleet, cli):
    card = fleet.post(0, "The nightly backup failed", "act")
    fleet.audit(HOUR)
    cli("rule", link(card), "--fixed", now=START + 3 * DAY)

    [room] = json.loads(cli("volume", "--room", "Ops", "--json").stdout)["rooms"]

    assert [(it["ended_at"], it["unanswered_seconds"]) for it in room["faults"]] == [
        ("2026-11-04T00:00:00+00:00", HOUR)
    ]


def test_an_error_in_json_is_read_out_on_the_screen_and_verbatim_in_json(fleet, cli):
    line = 'The upload was refused: {"error": {"type": "auth", "message": "token revoked"}}'
    card = fleet.post(0, line, "act")
    fleet.save()

    assert "“The upload was refused: token revoked”" in cli("ask", link(card)).stdout
    answer = asked(cli, link(card))
    assert answer["card"]["quote"] == answer["condition"]["quote"] == line


def test_an_error_in_json_over_several_lines_is_quoted_to_its_message(fleet, cli):
    card = fleet.post(0, 'The upload was refused: {\n  "error": {\n    "message": "token revoked"\n  }\n}', "act")
    fleet.save()

    assert "“The upload was refused: token revoked”" in cli("ask", link(card)).stdout


def test_the_grounds_of_a_doubt_quote_a_line_past_its_full_stop(fleet, cli):
    line = "The payments database is down. No customer can pay."
    card = fleet.post(0, f"The website has recovered.\n{line}", "resolved")
    [condition] = fleet.audit(HOUR).conditions

    assert condition.in_doubt
    assert f"Judge It tells of a recovery, but “{line}”" in " ".join(cli("ask", link(card)).stdout.split())


def test_a_doubt_gives_its_grounds_without_its_verdict(fleet, cli):
    card = fleet.post(0, "Two rows look odd.", "watch", danger=0.45)
    [condition] = fleet.audit().conditions
    grounds = "The chance that it cannot wait is 45%."

    assert condition.reason.endswith(f". {grounds}")
    assert f"Judge {grounds} History" in " ".join(cli("ask", link(card)).stdout.split())


def test_words_that_are_not_found_say_when_some_senders_were_not_searched(fleet, cli, cards):
    assert "not searched" not in cli("ask", "parrot").stderr

    card = fleet.post(2 * DAY, "WARNING: the parrot is out", sender=99)
    with fleet.workspace.archive() as archive:
        archive.senders.put([Sender(99, "Cage Bot", "unknown")], "export")
    fleet.save()

    assert "not known to be machines were not searched" in cli("ask", "parrot").stderr
    assert "import FILE --bot NAME" in cli("ask", link(card)).stderr
