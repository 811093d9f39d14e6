import json

import pytest

from audit.model.time import DAY


@pytest.fixture
def review(fleet, cli):
    """The JSON of the timeline's November, after a pull at `until`."""

    def run(*options, until=30 * DAY):
        fleet.save(until)
        result = cli("review", "--month", "2026-11", "--json", *options, now=1_800_000_000)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    return run
