"""Every fix that the owner recorded, and whether it held."""

from dataclasses import replace
from typing import NamedTuple

from audit.archive import Archive
from audit.commands.verify.outcome import BASELINE, verify
from audit.commands.verify.words import finding
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.model.audit import Audit
from audit.model.conditions import Condition, Ruling
from audit.model.review import Fix, FixOutcome
from audit.model.time import END_OF_TIME
from audit.pipeline import Auditor, auditing

_WORST_FIRST: tuple[FixOutcome, ...] = ("relapsed", "replaced", "cannot-tell", "held")


class Fixes(NamedTuple):
    audit: Audit
    fixes: tuple[Fix, ...]


def run_fixes(workspace: Workspace, query: Query) -> Fixes:
    """The query's period says which fixes to list. By default that is all of them."""
    with workspace.archive() as archive:
        since = reach_for_fixes(archive, query.window(workspace).since, _made_since(workspace, query))
    with auditing(workspace, query, since) as auditor:
        return check_fixes(auditor)


def reach_for_fixes(archive: Archive, since: int, made_since: int = 0) -> int:
    """How far back a period that starts at `since` must reach to compare before and after each fix."""
    return min([since, *(_baseline(it) for it in archive.rulings.all() if it.mark == "fixed" and it.at >= made_since)])


def check_fixes(auditor: Auditor) -> Fixes:
    """The latest fix of each condition: those that failed first, then the newest."""
    workspace, query, archive, usual = auditor.workspace, auditor.query, auditor.archive, auditor.window()
    made = range(_made_since(workspace, query), usual.until if query.until else END_OF_TIME)
    audit = auditor.audit(replace(usual, since=reach_for_fixes(archive, usual.since, made.start)))
    conditions = {condition.id: condition for condition in audit.conditions}
    latest = {
        id: ruling
        for id, rulings in archive.rulings.by_condition().items()
        for ruling in rulings
        if ruling.mark == "fixed" and ruling.at in made and id in conditions
    }
    missed = workspace.thresholds.missed_repeats
    fixes = (_fix(audit, conditions[id], it, min(usual.since, _baseline(it)), missed) for id, it in latest.items())
    return Fixes(audit, tuple(sorted(fixes, key=lambda fix: (_WORST_FIRST.index(fix.answer), -fix.at))))


def _fix(audit: Audit, condition: Condition, ruling: Ruling, since: int, missed: int) -> Fix:
    found = verify(audit, condition, ruling.at, missed, since)
    relapse = found.relapse.card if found.relapse else None
    link = audit.link(relapse) if relapse else condition.link
    return Fix(condition, ruling.at, found.answer, found.why, finding(found), relapse.at if relapse else None, link)


def _made_since(workspace: Workspace, query: Query) -> int:
    return query.window(workspace).since if query.since else 0


def _baseline(fix: Ruling) -> int:
    """A fault may be marked as fixed long after its last card."""
    return max(0, min(fix.at - BASELINE, fix.last_at or fix.worst_at or fix.at))
