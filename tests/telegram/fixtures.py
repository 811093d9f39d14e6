import pytest

from tests.telegram import Server


@pytest.fixture
def telegram(home):
    """A running server with an empty world, and the test's home logged in to it as the owner."""
    with Server() as server:
        server.log_in(home)
        yield server
