"""Which month is reviewed, and how it is set against the one before."""

import json

import pytest

from audit.model.history import Reach
from audit.model.time import DAY, HOUR
from tests.fleet import CHAT, START, hermes

LATER = START + 54 * DAY


def report(name):
    return hermes(name, f"The {name} ran well.", name.encode().hex().ljust(12, "0")[:12])


def run(cli, *options, now=LATER):
    return json.loads(cli("review", "--json", *options, now=now).stdout)


@pytest.mark.parametrize("words", ["2026-11", "nov", "November 2026", "last month", "2026-11-15", "11/2026"])
def test_ways_to_name_a_month(fleet, cli, words):
    fleet.save()
    assert run(cli, "--month", words)["window"]["since"] == "2026-11-01T00:00:00+00:00"


@pytest.mark.parametrize(
    ("words", "status", "hint"),
    [
        ("2026-13", 2, "like 2026-11"),
        ("", 2, "like 2026-11"),
        ("2027-03", 2, "has not begun"),
        ("2026-12", 1, "It covers"),
    ],
)
def test_a_month_that_cannot_be_reviewed(fleet, cli, words, status, hint):
    fleet.save()
    result = cli("review", "--month", words, now=LATER)
    assert (result.exit_code, hint in result.stderr) == (status, True)


@pytest.mark.parametrize("days", [30, 33, 50])
def test_with_no_account_the_default_is_the_last_month_that_the_data_covers(fleet, cli, days):
    fleet.save(days * DAY)
    assert run(cli, now=START + 300 * DAY)["review"]["month"] == "2026-11"


def test_months_and_hours_follow_the_owners_clock_through_daylight_saving(fleet, cli):
    # Berlin goes from UTC+2 to UTC+1 on Sunday 25 October. 06:30 UTC is 08:30 before that, and 07:30 after.
    fleet.repeat([-8 * DAY + 6 * HOUR + 1800, -6 * DAY + 6 * HOUR + 1800, -1800], report("digest"), "fyi")
    fleet.repeat([-7 * DAY + 1800, -7 * DAY + HOUR + 1800], report("digest"), "fyi")
    fleet.save()
    document = run(cli, "--month", "2026-10", "--tz", "Europe/Berlin")
    hours = document["review"]["by_weekday_and_hour"]
    assert (document["window"]["since"][-6:], document["window"]["until"][-6:]) == ("+02:00", "+01:00")
    assert (document["coverage"]["cards"], hours[5][8], hours[0][7], hours[6][2]) == (4, 1, 1, 2)
    assert document["review"]["figures"]["sleeping_hours_cards"] == 3
    assert (len(document["review"]["by_day"]), document["review"]["by_day"]["2026-10-25"]["card"]) == (31, 2)


def test_new_back_and_gone(fleet, review):
    for name, days in {"steady": (-10, 10), "new": (10,), "gone": (-10,), "back": (-40, 10)}.items():
        fleet.repeat([day * DAY for day in days], report(name), "fyi")
    turnover = review()["review"]["turnover"]
    assert {key: [it["title"] for it in found] for key, found in turnover.items()} == {
        key: [f"The {key} ran well."] for key in ("new", "back", "gone")
    }


def test_whole_months_are_compared(fleet, review):
    fleet.repeat(range(-31 * DAY, 0, DAY), report("digest"), "fyi")
    fleet.repeat(range(0, 30 * DAY, DAY), report("digest"), "fyi")
    fleet.post(-DAY + 12 * HOUR, "🚨 CRITICAL: all is well", "fyi")
    fleet.post(12 * HOUR, "🚨 CRITICAL: the key has leaked", "act")
    fleet.post(13 * HOUR, "Payouts have stopped", "act")
    document = review()
    assert (document["previous"]["urgency"]["unearned"], document["previous"]["complete"]) == (1, True)
    assert document["review"]["trends"] == {
        "earned_share": "better",
        "understated": "worse",
        "undeserved_per_day": "same",
        "sleeping_hours_cards": "same",
        "unread_concentration": None,
    }


def test_a_partly_held_month_is_said_to_be_so_and_is_not_compared(fleet, workspace, cli):
    fleet.repeat(range(-10 * DAY, 30 * DAY, DAY), report("digest"), "fyi")
    fleet.save()
    with workspace.archive() as archive:
        archive.chats.set_reach(CHAT, Reach(START - 10 * DAY, START + 30 * DAY))
    result, document = cli("review", now=LATER), run(cli)
    assert result.exit_code == 0
    assert "October is only partly covered: 22 Oct 2026 to 31 Oct 2026." in result.stdout
    assert (document["previous"]["complete"], document["previous"]["figures"]["undeserved_per_day"]) == (False, 1)
    assert (set(document["review"]["trends"].values()), document["review"]["turnover"]) == ({None}, None)

    october = run(cli, "--month", "oct")
    assert "October is only partly covered" in october["headline"]
    assert (october["previous"]["urgency"], set(october["previous"]["figures"].values())) == (None, {None})


def test_json_has_the_keys_of_the_report(fleet, review, cli):
    fleet.post(0, report("digest"), "fyi")
    assert review().keys() - json.loads(cli("report", "--json").stdout).keys() == {"previous", "review"}
    assert "cards" not in review("--brief")


def test_an_earlier_days_review_is_kept(fleet, cli, home):
    fleet.save()
    for now in (LATER, LATER + 60, LATER + DAY):
        run(cli, now=now)
    assert sorted(path.name for path in home.glob("reports/*.html")) == [
        "review-2026-11-written-2026-12-25.html",
        "review-2026-11-written-2026-12-26.html",
    ]


def test_through_the_account_it_pulls_both_months_and_writes_nothing(telegram, cli):
    world = telegram.world
    world.now = LATER
    bot, ops = world.bot("Hermes"), world.forum("Fleet").topic("Ops")
    ops.chat.last_at = START - 40 * DAY
    posts = [ops.post(bot, report("digest"), at=START + day * DAY) for day in (-30, 1, 2, 3, 40)]
    ops.read(posts[1])
    result = cli("review", "--json", now=LATER)
    document = json.loads(result.stdout)
    assert (result.exit_code, document["identity"]["is_bot"], telegram.writes) == (0, False, [])
    assert (document["coverage"]["cards"], document["previous"]["coverage"]["cards"]) == (3, 1)
    assert (document["unread"]["total"], document["previous"]["complete"]) == (2, True)
    assert "as of the pull of 25 Dec 00:00" in cli("review", "--offline", now=LATER).stdout
