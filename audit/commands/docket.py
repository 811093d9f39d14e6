"""Cases for another reader to grade. Each line explains itself, and `rule --from` takes it back."""

from collections.abc import Sequence
from typing import NamedTuple

from audit.adjudication.dossier import RUBRIC, Dossier, dossier_of
from audit.adjudication.new_ruling import at_issue
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.model.audit import Gap
from audit.model.conditions import Condition
from audit.pipeline import auditing

_TASK = (
    "Set `grade` to act, watch, fyi or resolved, or leave it null to skip. You may add `note` (why), `headline`, "
    f"`quote` (exact words from a card) and `next_step`. Keep the other keys. {RUBRIC} "
    "To hand the file back: forum-audit rule --from FILE --by YOUR_NAME"
)


class Docket(NamedTuple):
    dossiers: Sequence[Dossier]
    conditions: int
    """How many the window holds."""
    gaps: Sequence[Gap]


def write_docket(workspace: Workspace, query: Query, *, everything: bool) -> Docket:
    """The conditions in doubt or reopened, or all of them; those that matter most come first."""
    with auditing(workspace, query) as auditor:
        audit = auditor.audit()
        factor = workspace.thresholds.worse_factor
        dossiers = [
            _line(condition, dossier_of(condition, auditor.archive, audit.window, factor))
            for condition in audit.conditions
            if (everything or condition.verdict in ("unsure", None) or condition.reopened)
            and at_issue([judged.card for judged in condition.cards])
        ]
    return Docket(dossiers, len(audit.conditions), audit.coverage.gaps)


def _line(condition: Condition, dossier: Dossier) -> Dossier:
    so_far = {
        "claimed": condition.claimed,
        "graded": condition.grade,
        "verdict": condition.verdict,
        "judge": condition.lead.judge,
        "reason": condition.reason,
    }
    return {
        "condition": condition.id,
        "grade": None,
        "note": "",
        "title": condition.title,
        "link": condition.link,
        **dossier,
        "so_far": so_far,
        "task": _TASK,
    }
