"""The rulings of the owner and of agents: adding, listing and undoing them, and the copy beside the archive.

An LLM's answers share their table, but they are a cache, and no part of the book.
"""

import re
import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from audit.adjudication.new_ruling import at_issue, reads_resolved, ruling_on
from audit.adjudication.regrade import as_read
from audit.adjudication.rulings import apply_rulings
from audit.archive import Archive
from audit.archive.database import rulings_copy
from audit.archive.rulings import as_record
from audit.commands.finder import Finder
from audit.conditions.lookup import cards_of
from audit.errors import AuditError, UsageError
from audit.home.workspace import Workspace
from audit.model.cards import Grade
from audit.model.conditions import OWNER, Mark, Ruling
from audit.text.files import write_text
from audit.text.jsonl import as_lines
from audit.text.phrases import count

EXPORT_KEY = "forum_audit_ruling"


@dataclass(frozen=True, slots=True)
class ListedRuling:
    """A ruling and how it stands today."""

    ruling: Ruling
    conditions: Sequence[str]
    """Several after a split; none while the archive lacks its cards."""
    state: str
    """`in force`, `reopened`, `superseded` or `waiting`."""


class Book:
    def __init__(self, workspace: Workspace, archive: Archive) -> None:
        self.workspace = workspace
        self.archive = archive
        self.store = archive.rulings
        self.finder = Finder(workspace, archive)
        self.factor = workspace.thresholds.worse_factor
        self._copy = rulings_copy(archive.path)

    def rulings(self) -> list[Ruling]:
        return [ruling for ruling in self.store.all() if ruling.rank]

    def rule(self, name: str, grade: Grade | None, mark: Mark | None, note: str) -> Ruling:
        """Record the owner's word on the condition that an id or a link names."""
        condition, linked = self.finder.find(name)
        held = cards_of(self.archive, condition)
        if not held:
            raise AuditError(f"Condition {condition} has no card left. `forum-audit report` gives the present ids.")
        cards = at_issue(held, linked if grade in ("act", "watch") else ())
        if grade and not cards:
            raise AuditError(f"Condition {condition} holds only a tool's recovery notices, which no ruling regrades.")
        if grade == "resolved" and all(card.wording.status in ("firing", "failed") for card in cards):
            raise UsageError(
                f"These cards report a fault. To say that it is over: `forum-audit rule {condition} --fixed`."
            )
        ruling = ruling_on(self.store, cards or held, self.factor, self.workspace.now(), OWNER, grade)
        if grade and len(cards) < sum(card.wording.status != "resolved" for card in held):
            self.workspace.progress.note(
                "Cards that read as recoveries keep that grade. If one is really a fault, rule on it by its link."
            )
        elif grade == "fyi" and all(map(reads_resolved, cards)):
            self.workspace.progress.note("Its cards read as recoveries, which only `act` or `watch` overrules.")
        [stored] = self.add([replace(ruling, mark=mark, note=note)])
        return stored

    def add(self, rulings: Sequence[Ruling]) -> list[Ruling]:
        stored = [self.store.add(ruling) for ruling in rulings]
        self._save()
        return stored

    def undo(self, name: str) -> list[ListedRuling]:
        """Remove one ruling by its id, or every ruling on a condition."""
        listed = self.listing()
        if number := re.fullmatch(r"[rR](\d{1,9})|(\d{1,3})", name.strip()):
            undone = [it for it in listed if it.ruling.id == int(number[1] or number[2])]
        else:
            condition, _ = self.finder.find(name)
            undone = [it for it in self.listing() if condition in it.conditions]
        if not undone:
            raise UsageError(f"There is no ruling to undo for {name!r}. `forum-audit rule --list` shows them all.")
        self.store.remove(it.ruling for it in undone)
        self._save(without=[it.ruling for it in undone])
        return undone

    def listing(self) -> list[ListedRuling]:
        """Oldest first."""
        placed = [(ruling, self.store.conditions_of(ruling)) for ruling in self.rulings()]
        return [
            ListedRuling(
                ruling, conditions, self._state(ruling, conditions, [it for it, on in placed if on == conditions])
            )
            for ruling, conditions in placed
        ]

    def _state(self, ruling: Ruling, conditions: Sequence[str], rivals: Sequence[Ruling]) -> str:
        if not conditions:
            return "waiting"
        templates = {seen.template for seen in ruling.seen}
        above = [
            it
            for it in rivals
            if (it.rank, it.at, it.id) > (ruling.rank, ruling.at, ruling.id)
            and templates <= {seen.template for seen in it.seen}
        ]
        grade_stands = ruling.grade and not any(it.grade for it in above)
        if not (grade_stands or (ruling.mark and all(it.mark != ruling.mark for it in above))):
            return "superseded"
        cards = [as_read(card, None) for condition in conditions for card in cards_of(self.archive, condition)]
        return "reopened" if apply_rulings(cards, [ruling], self.factor).reopened else "in force"

    def export(self, path: Path) -> int:
        check_output(self.workspace, path)
        rulings = self.rulings()
        write_text(path, _export_text(rulings))
        return len(rulings)

    def mention_copy(self) -> None:
        """Tell the owner of a fresh archive that the old one's rulings can be had back."""
        if lacking := len(set(self._copied()) - set(_export_text(self.rulings()).splitlines())):
            self.workspace.progress.note(
                f"This archive lacks {count(lacking, 'earlier ruling')}. "
                f"To restore: forum-audit rule --from {shlex.quote(str(self._copy))}"
            )

    def _copied(self) -> list[str]:
        text = self._copy.read_text("utf-8-sig", errors="replace") if self._copy.exists() else ""
        return list(filter(None, text.splitlines()))

    def _save(self, without: Collection[Ruling] = ()) -> None:
        """Only an undo takes a line out of the copy, so a fresh archive cannot shrink it."""
        gone = set(_export_text(without).splitlines())
        lines = [line for line in self._copied() if line not in gone] + _export_text(self.rulings()).splitlines()
        write_text(self._copy, "".join(f"{line}\n" for line in dict.fromkeys(lines)))
        self.archive.commit()


def check_output(workspace: Workspace, path: Path) -> None:
    """A file is replaced whole, which must not happen to a login, an archive, the rulings' copy or a device."""
    if not path.parent.is_dir():
        raise UsageError(f"There is no folder {path.parent}. Create it, or write to another.")
    if path.resolve().parent == workspace.archive_path.parent.resolve():
        raise UsageError(f"{path} is in the folder of logins and archives. Write to another folder.")
    if path.exists() and not path.is_file():
        raise UsageError(f"{path} is not an ordinary file. Name one.")


def _export_text(rulings: Collection[Ruling]) -> str:
    return as_lines({EXPORT_KEY: as_record(ruling)} for ruling in rulings)
