import json

import pytest

from audit.model.time import DAY
from tests.fleet import START


@pytest.fixture
def rule(cli):
    """Run `rule ARGS --json`, by default a day into the timeline, and return what it printed."""

    def run(*args, at=DAY, **options):
        result = cli("rule", *args, "--json", now=START + at, **options)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    return run
