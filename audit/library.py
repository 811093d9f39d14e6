"""The public API: the audit that `forum-audit report` runs, as its JSON document and as pandas frames.

Its shapes are those of `report --json`, so there is one contract to keep. Every other module is private.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from io import StringIO
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pandas import DataFrame

    from audit.commands.gate.passage import Passage

# An empty frame still has the columns that a caller will ask for.
_COLUMNS = {
    "cards": (
        "chat_id topic_id message_ids at condition text claimed grade confidence verdict deserved judge unread deleted"
    ),
    "conditions": (
        "id title count claimed grade verdict state movement reason quote link next_step source judge needs_owner "
        "in_doubt marks reopened first last grouped_by episode_count episodes"
    ),
    "rooms": "chat_id topic_id topic_known title chat messages cards unread server_unread never_opened muted senders",
    "findings": "kind condition chat_id topic_id message_ids summary next_step",
}


@dataclass(frozen=True)
class Result:
    """One audit. In the frames, what is unknown is missing (`pandas.NA`), never zero."""

    document: dict[str, Any] = field(repr=False)
    """Exactly what `report --json` prints."""

    @property
    def headline(self) -> str:
        return str(self.document["headline"])

    @property
    def cards(self) -> "DataFrame":
        import pandas as pd

        frame = self._frame("cards")
        return frame.assign(at=pd.to_datetime(frame["at"], utc=True).dt.tz_convert(self.document["window"]["timezone"]))

    @property
    def conditions(self) -> "DataFrame":
        return self._frame("conditions")

    @property
    def rooms(self) -> "DataFrame":
        return self._frame("rooms")

    @property
    def findings(self) -> "DataFrame":
        return self._frame("findings")

    def _frame(self, key: str) -> "DataFrame":
        import pandas as pd

        rows = self.document[key]
        return (pd.DataFrame(rows) if rows else pd.DataFrame(columns=_COLUMNS[key].split())).convert_dtypes()


def run(
    *,
    home: str | PathLike[str] | None = None,
    account: str = "owner",
    chats: Sequence[str | int] = (),
    rooms: Sequence[str | int] = (),
    since: str | None = None,
    until: str | None = None,
    tz: str | None = None,
    offline: bool = False,
    judge: str | None = None,
) -> Result:
    """Pull and audit, writing no report. The arguments are the command line's options. Raises AuditError."""
    from audit.home.query import Query
    from audit.home.workspace import Workspace, find_home
    from audit.pipeline import run_audit
    from audit.render.document import audit_json, write_json

    workspace = Workspace(find_home(None if home is None else Path(home)), account)
    audit = run_audit(workspace, Query(_names(chats), _names(rooms), since, until, tz, offline, judge))
    text = StringIO()
    write_json(audit_json(audit), text.write)
    return Result(json.loads(text.getvalue()))


def gate(
    text: str,
    *,
    source: str,
    home: str | PathLike[str] | None = None,
    account: str = "owner",
    policy: str | PathLike[str] | None = None,
    shadow: bool = False,
    at: str | None = None,
    timeout: float = 30,
) -> "Passage":
    """Pass one card through the gate, and send it if the result's `send` is true.

    The result's fields are the keys of `gate --json`. Any failure, a wrong value too, sets `send` and `error`.
    """
    from audit.commands.gate.passage import Call, let_through, pass_through
    from audit.home.workspace import Workspace, find_home

    workspace, call = None, Call(source, None, shadow, at, timeout)
    try:
        workspace = Workspace(find_home(None if home is None else Path(home)), account)
        return pass_through(workspace, text, call if policy is None else replace(call, policy=Path(policy)))
    except Exception as error:
        return let_through(workspace, text, call, error)


def _names(names: Sequence[str | int] | int) -> tuple[str, ...]:
    return (str(names),) if isinstance(names, str | int) else tuple(map(str, names))
