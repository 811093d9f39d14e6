"""What the history of watermarks can and cannot say."""

import json

from audit.model.time import DAY, HOUR
from tests.export import exports
from tests.fleet import MONEY, OPS


def unread(document):
    return (
        document["unread"]["total"],
        document["review"]["unread_as_of"][:13],
        [it["unread"] for it in document["cards"]],
    )


def test_marking_all_as_read_afterwards_erases_nothing(fleet, review):
    first, *_ = fleet.repeat([DAY, 2 * DAY, 3 * DAY], "Backup finished", "fyi")
    fleet.room(OPS, read_up_to=first)
    fleet.save(30 * DAY - HOUR)
    fleet.room(OPS)
    assert unread(review(until=35 * DAY)) == (2, "2026-11-30T23", [False, True, True])


def test_what_came_after_that_pull_is_not_called_unread(fleet, review):
    fleet.room(OPS, read_up_to=0)
    fleet.post(DAY, "Backup finished", "fyi")
    fleet.save(28 * DAY)
    fleet.post(29 * DAY, "Backup finished", "fyi")
    fleet.room(OPS)
    assert unread(review(until=40 * DAY)) == (1, "2026-11-29T00", [True, None])


def test_pulls_on_either_side_that_agree_give_the_months_end(fleet, review):
    fleet.room(OPS, read_up_to=0)
    fleet.post(DAY, "Backup finished", "fyi")
    fleet.save(20 * DAY)
    assert unread(review(until=45 * DAY)) == (1, "2026-12-01T00", [True])


def test_time_to_read_lies_between_two_pulls(fleet, review):
    fleet.room(MONEY, read_up_to=0)
    fleet.room(OPS, read_up_to=0)
    alarm = fleet.post(0, "🚨 CRITICAL: the site is down", "act")
    fleet.post(HOUR, "Balance is fine", "fyi", room=MONEY)
    fleet.save(2 * HOUR)
    fleet.save(5 * HOUR)
    fleet.room(OPS, read_up_to=alarm)
    fleet.save(9 * HOUR)
    times = [it for it in review()["review"]["read_times"] if it["room"]]
    assert [
        (it["room"]["topic_id"], it["claimed"], it["still_unread"], *it["median_seconds"].values()) for it in times
    ] == [
        (OPS, "critical", 0, 5 * HOUR, 9 * HOUR),
        (MONEY, "routine", 1, 30 * DAY - HOUR, None),
    ]


def test_an_export_has_no_read_state_and_nothing_is_called_zero(cli, tmp_path):
    posts = [exports.post(10 + day, "Backup finished", at=exports.NOON + day * DAY) for day in range(33)]
    (tmp_path / "result.json").write_text(json.dumps(exports.chat(*posts)))
    cli("import", tmp_path / "result.json", "--bot", "Night Watch")
    document = json.loads(cli("review", "--json", now=exports.NOON + 90 * DAY).stdout)
    found = document["review"]
    assert (found["month"], found["complete"], document["coverage"]["cards"]) == ("2026-11", True, 30)
    assert (document["unread"], found["unread_as_of"], found["read_times"]) == (None, None, [])
    assert (found["responses"][0]["muted"], found["responses"][0]["soundless"]) == (None, None)
