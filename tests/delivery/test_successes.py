import pytest

from audit.model.time import DAY, HOUR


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

    assert [it.ending for condition in fleet.audit(until=DAY).conditions for it in condition.episodes] == [ending]
