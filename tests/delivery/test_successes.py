import pytest

from audit.model.time import DAY, HOUR, MINUTE
from tests.fleet import SHOP


def endings(fleet, until=DAY):
    return [it.ending for condition in fleet.audit(until=until).conditions for it in condition.episodes]


@pytest.mark.parametrize(
    ("success", "ending"),
    [
        ("Backup finished on db-2, 12 GB written", None),
        ("Backup finished on db-1, 12 GB written", "succeeded"),
        ("Backup finished, 12 GB written", "succeeded"),
    ],
)
def test_another_hosts_success_ends_nothing(fleet, success, ending):
    fleet.post(0, "Backup failed on db-1: no space left", "act")
    fleet.post(HOUR, success, "fyi")

    assert endings(fleet) == [ending]


def test_a_job_that_starts_and_fails_every_night_is_one_open_episode(fleet):
    fleet.repeat(range(0, 4 * DAY, DAY), "Backup started", "fyi")
    fleet.repeat(range(20 * MINUTE, 3 * DAY, DAY), "Backup failed: no space left", "act")

    assert endings(fleet, until=3 * DAY + MINUTE) == [None]


@pytest.mark.parametrize(("at", "text"), [(DAY + 20 * MINUTE, "Backup finished"), (2 * DAY, "Backup started")])
def test_a_run_that_started_and_did_not_fail_ends_the_fault(fleet, at, text):
    fleet.repeat([0, DAY], "Backup started", "fyi")
    fleet.post(20 * MINUTE, "Backup failed: no space left", "act")
    fleet.post(at, text, "fyi")

    [episode] = (it for condition in fleet.audit(until=3 * DAY).conditions for it in condition.episodes)
    assert (episode.ending, episode.ended_at - episode.started_at) == ("succeeded", at - 20 * MINUTE)


def test_the_usual_report_in_the_next_slot_ends_the_fault(fleet):
    fleet.repeat([0, 2 * HOUR], "Backup finished", "fyi")
    fleet.post(HOUR, "Backup failed: no space left", "act")

    assert endings(fleet) == ["succeeded"]


def test_a_like_job_in_another_room_ends_nothing(fleet):
    fleet.post(0, "Backup finished", "fyi")
    fleet.post(HOUR, "Backup failed: no space left", "act")
    fleet.post(2 * HOUR, "Backup finished", "fyi", room=SHOP)

    assert endings(fleet) == [None]


def test_a_job_may_send_its_successes_to_another_room(fleet):
    fleet.post(HOUR, "Backup failed: no space left", "act")
    fleet.repeat([0, 2 * HOUR], "Backup finished", "fyi", room=SHOP)

    assert endings(fleet) == ["succeeded"]
