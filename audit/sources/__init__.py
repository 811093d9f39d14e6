"""Where messages come from. Exports and the sample are stored once; only an account can be asked for more."""

from typing import Protocol

from audit.archive import Archive
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.text.links import Link


class LiveSource(Protocol):
    def pull(self, workspace: Workspace, archive: Archive, query: Query, since: int) -> object: ...

    def fetch_around(self, workspace: Workspace, archive: Archive, link: Link) -> None: ...


def live_source(workspace: Workspace, archive: Archive, query: Query) -> LiveSource | None:
    """An archive of imports alone needs no login. Anything else does, unless the owner said --offline."""
    origins = {chat.origin for chat in archive.chats.all().values()}
    if query.offline or (origins and "account" not in origins and not workspace.session_path.exists()):
        return None
    from audit.sources import account

    return account
