"""Whatever audit.toml accepts as a threshold, every command can work with."""

from dataclasses import fields

import pytest

from audit.model.thresholds import Thresholds
from audit.model.time import DAY, HOUR
from tests.fleet import CLIENT, SHOP, START, link

LARGEST = 999_999_999
NAMES = [it.name for it in fields(Thresholds)]


def set_all(home, value, **others):
    lines = (f"{name} = {others.get(name, value)}" for name in NAMES)
    (home / "audit.toml").write_text("\n".join(["[thresholds]", *lines]))


@pytest.mark.parametrize("value", [0, LARGEST])
def test_every_command_works_at_either_end(fleet, cli, home, value):
    first, *_ = fleet.repeat(range(29 * DAY + 1, 30 * DAY, 3 * HOUR), "CRITICAL: backup failed, 3 left", "act")
    fleet.post(30 * DAY - 60, "Is the shop down?", room=SHOP, sender=CLIENT)
    fleet.save()
    set_all(home, value, window_days=value or 1)
    commands = ["report", "review", "volume", "replay", "docket", "triggers", "watch", f"ask {link(first)}"]

    for command in commands:
        result = cli(*command.split(), "--offline", now=START + 30 * DAY)
        assert result.exit_code in (0, 3), (command, result.output)


@pytest.mark.parametrize("value", [0, LARGEST])
def test_a_pull_works_at_either_end(telegram, cli, home, value):
    telegram.world.forum("Fleet").post(telegram.world.bot("Hermes"), "Backup failed")
    set_all(home, value, window_days=value or 1, connect_seconds=value or 20, pages_per_30_seconds=value or 30)
    assert "Fleet: 1 new message" in cli("pull", now=telegram.world.now + 1).output


@pytest.mark.parametrize("name", ["window_days", "connect_seconds"])
def test_a_zero_that_nothing_can_work_with_is_named(telegram, cli, home, name):
    (home / "audit.toml").write_text(f"[thresholds]\n{name} = 0")
    result = cli("pull")
    assert (result.exit_code, f"`thresholds.{name}` must be 1 or more" in result.stderr) == (1, True)
