"""The rulings of the owner and of agents: adding, listing and undoing them.

An LLM's answers of format 1 share their table, but they are a cache, and no part of the book.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from audit.adjudication.extent import Yardstick
from audit.adjudication.new_ruling import at_issue, reads_resolved, ruling_on
from audit.archive import Archive
from audit.archive.database import rulings_copy
from audit.commands.finder import Finder
from audit.commands.gate.held import lift_dismissals
from audit.commands.rule.exchange import RulingsCopy, export_text
from audit.commands.rule.shown import less_second_faults, shown_by_id, shown_by_link
from audit.commands.rule.standing import ListedRuling, list_rulings
from audit.conditions.lookup import cards_of
from audit.conditions.portable import corrections_of
from audit.errors import AuditError, UsageError
from audit.home.workspace import Workspace
from audit.model.cards import Card, Grade
from audit.model.conditions import OWNER, Covers, Mark, Ruling
from audit.text.files import write_text
from audit.text.phrases import count, listing


class Book:
    def __init__(self, workspace: Workspace, archive: Archive) -> None:
        self.workspace = workspace
        self.archive = archive
        self.store = archive.rulings
        self.finder = Finder(workspace, archive)
        self.factor = workspace.thresholds.worse_factor
        self.yardstick = Yardstick(self.factor, self.finder.reading_of)
        self._copy = RulingsCopy(rulings_copy(archive.path))

    def rulings(self) -> list[Ruling]:
        return [ruling for ruling in self.store.all() if ruling.rank]

    def rule(
        self,
        names: Sequence[str],
        grade: Grade | None,
        mark: Mark | None,
        note: str = "",
        *,
        one_card: bool = False,
        every_card: bool = False,
    ) -> list[Ruling]:
        """Record the owner's word on what some ids or links name: on all of them, or if one is wrong on none."""
        drafts = []
        for name in names:
            condition, linked = self.finder.find(name)
            if one_card and not linked:
                raise UsageError(f"--card takes the link to a card, and {name} is an id. Use Copy Message Link.")
            held = cards_of(self.archive, condition)
            cards = self._gradable(condition, held, linked, grade)
            if one_card and not any(card in linked for card in cards):
                raise UsageError("That card is a recovery, which keeps its grade. Rule on the alarm before it.")
            if (grade or mark == "accept") and cards and not every_card:
                cards = shown_by_link(cards, linked) if linked else self._as_reported(cards, grade)
            draft = self.draft(cards or held, grade, mark, note, "card" if one_card else "alike")
            drafts.append(replace(draft, last_at=max(card.at for card in at_issue(held) or held)))
        return self.add(list(dict.fromkeys(drafts)))

    def draft(
        self, shown: Sequence[Card], grade: Grade | None, mark: Mark | None, note: str = "", covers: Covers = "alike"
    ) -> Ruling:
        """The owner's ruling on some cards, not yet stored."""
        ruling = ruling_on(self.store, shown, self.factor, self.workspace.now(), OWNER, grade, covers)
        return replace(ruling, mark=mark, note=note)

    def _gradable(self, condition: str, held: list[Card], linked: list[Card], grade: Grade | None) -> list[Card]:
        if not held:
            raise AuditError(f"Condition {condition} has no card left. `forum-audit report` gives the present ids.")
        cards = at_issue(held, linked if grade in ("act", "watch") else ())
        if grade and not cards:
            raise AuditError(f"Condition {condition} holds only a tool's recovery notices, which no ruling regrades.")
        if grade == "resolved" and all(card.wording.status in ("firing", "failed") for card in cards):
            raise UsageError(
                f"These cards report a fault. To say that it is over: `forum-audit rule {condition} --fixed`."
            )
        if grade and len(cards) < sum(card.wording.status != "resolved" for card in held):
            self.workspace.progress.note(
                "Cards that read as recoveries keep that grade. If one is really a fault, rule on it by its link."
            )
        elif grade == "fyi" and all(map(reads_resolved, cards)):
            self.workspace.progress.note("Its cards read as recoveries, which only `act` or `watch` overrules.")
        return cards

    def _as_reported(self, cards: Sequence[Card], grade: Grade | None) -> list[Card]:
        condition = self.finder.as_reported(cards[-1])
        meant = shown_by_id(condition, grade)
        return less_second_faults(meant, [condition.lead.card], self.finder.reading_of) or [cards[-1]]

    def add(self, rulings: Sequence[Ruling]) -> list[Ruling]:
        stored = [self.store.add(ruling) for ruling in rulings]
        self.save()
        self._tell_gate(it for it in stored if it.grade == "act")
        return stored

    def remove(self, rulings: Collection[Ruling]) -> None:
        self.store.remove(rulings)
        self.save(without=rulings)
        self._tell_gate(it for it in rulings if it.mark == "accept" or it.grade not in (None, "act"))

    def _tell_gate(self, rulings: Iterable[Ruling]) -> None:
        """Their conditions may speak again. If another ruling still dismisses one, the next tick says so again."""
        ids = {id for ruling in rulings for id in self.store.conditions_of(ruling)}
        try:
            if ids:
                lift_dismissals(self.workspace, (card for id in ids for card in cards_of(self.archive, id)))
        except AuditError as error:
            self.workspace.progress.note(f"The gate could not be told, so it may still keep these cards back. {error}")

    def save(self, without: Collection[Ruling] = ()) -> None:
        self._copy.save(self.rulings(), without)
        self.archive.commit()

    @contextmanager
    def regrouping(self) -> Iterator[None]:
        """Merge or split within this, so that the copy follows."""
        before = corrections_of(self.archive)
        yield
        self._copy.save_corrections(corrections_of(self.archive), instead_of=before)
        self.archive.commit()

    def undo(self, name: str) -> list[ListedRuling]:
        """Remove one ruling by its id, or every ruling on a condition."""
        if number := re.fullmatch(r"[rR](\d{1,9})|(\d{1,3})", name.strip()):
            rulings = [it for it in self.rulings() if it.id == int(number[1] or number[2])]
        else:
            condition, _ = self.finder.find(name)
            rulings = [it for it in self.store.by_condition().get(condition, ()) if it.rank]
        if not rulings:
            raise UsageError(f"There is no ruling to undo for {name!r}. `forum-audit rule --list` shows them all.")
        undone = [ListedRuling(ruling, self.store.conditions_of(ruling), "undone") for ruling in rulings]
        self.remove(rulings)
        return undone

    def listing(self, rulings: Sequence[Ruling] | None = None) -> list[ListedRuling]:
        """How some rulings stand, or all of them, oldest first."""
        return list_rulings(self.archive, self.rulings() if rulings is None else rulings, self.yardstick)

    def export(self, path: Path) -> tuple[int, int]:
        """Returns the number of rulings, and that of merged or split conditions."""
        self.workspace.check_output(path)
        rulings, corrections = self.rulings(), corrections_of(self.archive)
        if not (rulings or corrections) and path.exists() and path.stat().st_size:
            raise UsageError(
                f"There is no ruling to export, so {path} was left as it is. "
                f"To take rulings from it: {self.workspace.command('rule', '--from', path)}"
            )
        write_text(path, export_text(rulings, corrections))
        return len(rulings), len(corrections)

    def mention_copy(self) -> None:
        """Tell the owner of a fresh archive that the old one's rulings can be had back."""
        shaped = self._copy.shaped() - {it.condition for it in corrections_of(self.archive)}
        numbers = {"earlier ruling": self._copy.lacking_from(self.rulings()), "merged or split condition": len(shaped)}
        if lacking := [count(number, what) for what, number in numbers.items() if number]:
            self.workspace.progress.note(
                f"This archive lacks {listing(lacking)}. "
                f"To restore: {self.workspace.command('rule', '--from', self._copy.path)}"
            )
