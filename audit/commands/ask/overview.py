"""What needs me now, and what came overnight?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from audit.commands.ask.haste import DEEP_SECONDS, Backlog, read_first
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.measures.coverage import beyond_reach
from audit.model.audit import Audit, Gap
from audit.model.cards import LOUDNESS, SEVERITY
from audit.model.conditions import Condition, Judged
from audit.model.time import Window
from audit.pipeline import Auditor, auditing
from audit.text.dates import last_night


class Recent(NamedTuple):
    """A condition, and the cards of it that came in the period asked about."""

    condition: Condition
    cards: Sequence[Judged]

    @property
    def worst(self) -> Judged:
        return max(reversed(self.cards), key=lambda it: (SEVERITY[it.grade], LOUDNESS[it.card.claimed]))


@dataclass(frozen=True, slots=True)
class Overview:
    audit: Audit
    """Of the usual period, however short the one asked about: a fault does not end by being a day old."""
    since: int
    backlog: Backlog | None

    @property
    def cards(self) -> list[Judged]:
        return [judged for judged in self.audit.cards if judged.card.at >= self.since]

    @property
    def unreached(self) -> list[Gap]:
        """One gap, if the archive holds none of the time asked about."""
        window = self.audit.window
        asked = replace(window, since=self.since, until=max(window.until, self.since + 1))
        return beyond_reach(self.audit.coverage.reach.values(), asked)

    @property
    def gaps(self) -> list[Gap]:
        backlog = [self.backlog.gap(self.audit.window)] if self.backlog else []
        return list(dict.fromkeys([*self.audit.coverage.gaps, *self.unreached, *backlog]))

    @property
    def notable(self) -> list[Recent]:
        """What else came that was a fault or was framed as one, worst first."""
        others = (it for it in self.audit.conditions if not (it.needs_owner or it.in_doubt))
        came = (Recent(it, [j for j in it.cards if j.card.at >= self.since and _is_notable(j)]) for it in others)
        return sorted(
            (it for it in came if it.cards),
            key=lambda it: (SEVERITY[it.worst.grade], LOUDNESS[it.worst.card.claimed], it.cards[-1].card.at),
            reverse=True,
        )

    def is_new(self, condition: Condition) -> bool:
        latest = condition.episodes[-1] if condition.episodes else None
        return bool(latest and not latest.healed and latest.started_at >= self.since and not self.lacks(condition))

    def lacks(self, condition: Condition) -> int:
        """How many cards that bear on a condition have not been graded yet."""
        return self.backlog.of(condition.source) if self.backlog else 0


def overview(workspace: Workspace, query: Query) -> Overview:
    """Without `since` in the query, the period is last night and the time after it."""
    with auditing(workspace, query.hurried(DEEP_SECONDS), usual_window(workspace, query).since) as auditor:
        window, since = present(auditor)
        backlog, gaps = read_first(auditor, window, since)
        return Overview(auditor.assess(window, gaps), since, backlog)


def usual_window(workspace: Workspace, query: Query, end: int | None = None) -> Window:
    """The default period, or the one asked for where that starts earlier."""
    usual = replace(query, since=None).window(workspace, end)
    return replace(usual, since=min(usual.since, query.window(workspace, end).since))


def present(auditor: Auditor) -> tuple[Window, int]:
    """The period in which to look for open faults, and the moment from which cards count as recent."""
    workspace, query, asked = auditor.workspace, auditor.query, auditor.window()
    window = usual_window(workspace, query, None if auditor.identity.source == "account" else auditor.last_seen)
    night = last_night(auditor.as_of(window) - 1, window.zone, workspace.thresholds.sleep_from_hour)
    return window, asked.since if query.since else night


def _is_notable(judged: Judged) -> bool:
    return judged.grade in ("act", "watch") or (judged.grade is not None and judged.card.claimed != "routine")
