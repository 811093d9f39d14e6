"""Another account's rulings, as far as they concern the chats that both accounts audit."""

from dataclasses import replace

from audit.archive import Archive
from audit.commands.rule.book import Book
from audit.commands.rule.exchange import export_text
from audit.conditions.portable import corrections_of
from audit.errors import UsageError
from audit.home.workspace import Workspace
from audit.model.time import END_OF_TIME


def shared_rulings(workspace: Workspace, account: str) -> str:
    """In the form of an export. A ruling holds its cards' wordings, and those of other chats stay behind."""
    other = replace(workspace, account=account)
    if other.account == workspace.account:
        raise UsageError(
            f"These are the rulings of {account} already. Name the account that takes them with --account."
        )
    for side in (other, workspace):
        if not side.archive_path.exists():
            raise UsageError(f"The account {side.account} has no archive in {side.home}. Check its name, or pull it.")
    # One lock at a time, so that two accounts can take from each other at once.
    with workspace.archive() as archive:
        ours = _audited_groups(archive)
    with other.archive() as archive:
        shared = ours & _audited_groups(archive)
        wordings = {card.wording.id for card in archive.cards.between(0, END_OF_TIME) if card.chat_id in shared}
        digests = set(map(archive.rulings.digest_of, wordings))
        rulings = [ruling for ruling in Book(other, archive).rulings() if ruling.chat_id in shared]
        # In a basic group each member has message ids of their own, so a ruling on one card would find another.
        renumbered = {id for id, chat in archive.chats.all().items() if chat.kind == "group"}
        rulings = [it for it in rulings if not (it.covers == "card" and it.chat_id in renumbered)]
        corrections = [it.within(digests, shared) for it in corrections_of(archive)]
    passed_on = []
    for ruling in rulings:
        seen = tuple(it for it in ruling.seen if it.digest in digests)
        if seen == ruling.seen:
            passed_on.append(ruling)
        elif seen[:1] == ruling.seen[:1]:  # what was written about it may tell of the other chats too
            passed_on.append(replace(ruling, seen=seen, note="", headline="", quote="", next_step=""))
    return export_text(passed_on, (it for it in corrections if it.wordings))


def _audited_groups(archive: Archive) -> set[int]:
    return {id for id, chat in archive.chats.all().items() if not chat.is_one_to_one and archive.messages.count(id)}
