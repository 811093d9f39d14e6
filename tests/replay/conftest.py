import json

import pytest

from audit.model.time import DAY
from tests.fleet import START


@pytest.fixture
def run(fleet, cli):
    """Save the timeline as it stood at `until`, run a command on it, and return its JSON."""

    def run(*args, until=30 * DAY, status=0):
        fleet.save(until)
        result = cli(*args, "--offline", "--json", now=START + until)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout)

    return run


@pytest.fixture
def id_of(fleet):
    """The condition of the card that holds some words."""

    def id_of(words, until=30 * DAY):
        return next(it.id for it in fleet.audit(until).conditions if any(words in j.card.text for j in it.cards))

    return id_of
