import pytest

from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.sources import account
from tests.telegram.fixtures import telegram  # noqa: F401


@pytest.fixture
def world(telegram):  # noqa: F811
    return telegram.world


@pytest.fixture
def workspace(home, world):
    return Workspace(home, clock=lambda: world.now)


@pytest.fixture
def pull(workspace, world):
    """Pull the last `days` days of the default scope, or of the named chats."""

    def run(*chats, days=30):
        with workspace.archive() as archive:
            return account.pull(workspace, archive, Query(chats=chats), world.now - days * 86400)

    return run


@pytest.fixture
def stored(workspace):
    """The messages that the archive holds of a chat, by id."""

    def read(chat):
        with workspace.archive() as archive:
            return {message.id: message for message in archive.messages.between(chat.id, 0, 2**31)}

    return read
