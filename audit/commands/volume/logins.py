"""The logins that a check reads through. Each keeps its own archive: only their figures are joined."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from audit.archive.database import GATE_SUFFIX
from audit.errors import AuditError
from audit.home.query import Query
from audit.home.scope import choose_chats
from audit.home.workspace import Workspace, in_account
from audit.model.audit import Gap
from audit.model.history import Chat, Identity, Reach, RoomKey, Topic
from audit.pipeline import auditing
from audit.sources import live_source


@dataclass(frozen=True, slots=True)
class PulledLogin:
    """One account, just after its pull."""

    workspace: Workspace
    identity: Identity
    known: Mapping[int, Chat]
    chosen: Mapping[int, Chat]
    """The chats that were pulled."""
    topics: Mapping[RoomKey, Topic]
    reach: Mapping[int, Reach]


@dataclass(frozen=True, slots=True)
class Logins:
    read: tuple[PulledLogin, ...]
    """Never empty. The operator's comes first."""
    operator: int | None
    """The user who runs the check, and whom the page calls "you"."""
    gaps: tuple[Gap, ...] = ()
    notes: tuple[str, ...] = ()

    def is_namesake(self, login: PulledLogin, chat: Chat) -> bool:
        """Whether an earlier login has a different chat of this id. A name then means that one."""
        earlier = self.read[: self.read.index(login)]
        return chat.is_one_to_one and any(chat.id in it.known for it in earlier)

    def counting(self, login: PulledLogin, chat: Chat) -> PulledLogin:
        """The login whose copy of a chat is counted: the first that could read it, and a pull before an export."""
        if chat.is_one_to_one:
            return login
        holders = (it for it in self.read if chat.id in it.chosen)
        return min(holders, key=lambda it: (bool(it.reach[chat.id].problem), it.chosen[chat.id].origin == "export"))


def pull_one(workspace: Workspace, query: Query, since: int) -> Logins:
    login = _pull(workspace, query, since, alone=True)
    return Logins((login,), login.identity.user_id)


def pull_all(workspace: Workspace, query: Query, since: int) -> Logins:
    """Every login in the home. One that fails is a gap, and nothing of it is used."""
    # A chat that is named as a room is pulled by the logins that have it, and is no error for the others.
    lenient = replace(query, chats=(), rooms=query.rooms + query.chats)
    files = (path for kind in ("session", "sqlite") for path in workspace.session_path.parent.glob(f"*.{kind}"))
    read, gaps, notes, operator = [], [], [], None
    names = {path.stem for path in files if not path.name.endswith(f"{GATE_SUFFIX}.sqlite")}
    for name in sorted(names, key=lambda name: (name != workspace.account, name)):
        try:
            account = replace(workspace, account=name)
            with account.archive() as archive:
                known = archive.state.identity()
                logged_out = live_source(account, archive, Query()) and not account.session_path.exists()
            if name == workspace.account and known:
                operator = known.user_id
            if logged_out and name != workspace.account:
                notes.append(f"The account {name} is logged out, so its archive was left out.")
            else:
                read.append(_pull(account, lenient, since, alone=False))
        except AuditError as error:
            gaps.append(Gap(None, f"The account {name} could not be read. {in_account(str(error), name)}"))
    if not any(login.chosen for login in read):
        reasons = " ".join(gap.reason for gap in gaps) or "Run `forum-audit login`, or name a chat with --chat."
        raise AuditError(f"No login in {workspace.home} has a chat to count. {reasons}")
    if read[0].workspace.account == workspace.account:
        operator = read[0].identity.user_id
    return Logins(tuple(read), operator, tuple(gaps), tuple(notes))


def _pull(workspace: Workspace, query: Query, since: int, *, alone: bool) -> PulledLogin:
    with auditing(workspace, query, since) as auditor:
        store = auditor.archive.chats
        known = store.all()
        chosen = {it.id: it for it in choose_chats(known.values(), query.chats, query.rooms, workspace.chosen_chats)}
        if alone and not chosen:
            chosen = dict(auditor.scope.chats)  # which raises, and says why there is nothing to count
        identity = auditor.archive.state.identity() or Identity("export")
        return PulledLogin(workspace, identity, known, chosen, store.topics(), store.reach())
