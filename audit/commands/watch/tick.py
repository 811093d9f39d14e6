"""One tick: pull, audit, and decide what there is to say."""

from dataclasses import dataclass, field

from audit.commands.watch.alarms import Due, outpaced, sure_acts, take_due, watched
from audit.commands.watch.memory import Ladder, WatchMemory
from audit.errors import AuditError, UsageError
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.model.audit import Audit
from audit.model.conditions import Condition
from audit.model.thresholds import Thresholds
from audit.model.time import DAY, MINUTE
from audit.pipeline import run_audit
from audit.text.secrets import mask_secrets

_TICKS_KEPT = 12
_IN_A_ROW = 2
"""One failure is not yet an outage, and one success is not yet a recovery."""


@dataclass(frozen=True, slots=True)
class Heartbeat:
    unsure: list[Condition]
    """Open, and possibly calling for action."""
    came_and_went: int
    """Real alarms since the last heartbeat that are over."""


@dataclass(slots=True)
class News:
    """What one tick has to say. Most ticks have nothing."""

    now: int
    audit: Audit | None = None
    already_open: int | None = None
    """Set on the first run."""
    alarms: list[Due] = field(default_factory=list)
    failure: str | None = None
    failing_for: int = 0
    recovered: bool = False
    heartbeat: Heartbeat | None = None
    outpaced: tuple[float, float] | None = None


def tick(workspace: Workspace, query: Query, memory: WatchMemory) -> News:
    """Changes `memory` as if the news had been told. The caller saves it only once that is true."""
    news = News(workspace.now())
    memory.ticks = [*memory.ticks, news.now][-_TICKS_KEPT:]
    news.audit, problem = _look(workspace, query)
    hours = _reminder_hours(workspace)
    if problem:
        _failed(news, memory, problem, hours)
    else:
        _succeeded(news, memory)
    if news.audit is None:
        return news
    if memory.started is None:
        memory.started = memory.heartbeat = news.now
        news.already_open = sum(condition.needs_owner for condition in watched(news.audit))
        news.failure, news.recovered = problem, False
        return news
    news.alarms = take_due(news.audit, memory, news.now, hours)
    # A scheduler is a few seconds early as often as late, which must not push the heartbeat on by a tick each day.
    if not problem and news.now - memory.heartbeat >= DAY - MINUTE:
        news.heartbeat = _heartbeat(news.audit, memory.heartbeat)
        memory.heartbeat = news.now
    if (news.alarms or news.heartbeat) and news.now - memory.warned >= DAY:
        news.outpaced = outpaced(news.audit, memory.ticks)
        memory.warned = news.now if news.outpaced else memory.warned
    return news


def _look(workspace: Workspace, query: Query) -> tuple[Audit | None, str | None]:
    """A chat that could not be read is a failure of the watch, but what the others hold is still news."""
    try:
        audit = run_audit(workspace, query)
    except UsageError:
        raise
    except Exception as error:  # unattended, any failure must reach the owner the same way
        return None, mask_secrets(str(error) if isinstance(error, AuditError) else repr(error))
    return audit, " ".join(gap.reason for gap in audit.coverage.gaps) or None


def _reminder_hours(workspace: Workspace) -> tuple[int, ...]:
    try:
        return workspace.thresholds.reminder_hours
    except AuditError:  # a broken audit.toml is the very failure to report
        return Thresholds().reminder_hours


def _failed(news: News, memory: WatchMemory, problem: str, reminder_hours: tuple[int, ...]) -> None:
    memory.streak = min(memory.streak, 0) - 1
    if memory.outage is None and memory.streak == -1:
        memory.failing_since = news.now
    if memory.outage is None and memory.streak <= -_IN_A_ROW:
        memory.outage = Ladder(news.now)
    if memory.outage and memory.outage.is_due(news.now):
        memory.outage.climb(news.now, reminder_hours)
        news.failure, news.failing_for = problem, news.now - memory.failing_since


def _succeeded(news: News, memory: WatchMemory) -> None:
    memory.streak = max(memory.streak, 0) + 1
    memory.last_success = news.now
    if memory.outage and memory.streak >= _IN_A_ROW:
        memory.outage = None
        news.recovered, news.failing_for = True, news.now - memory.failing_since


def _heartbeat(audit: Audit, since: int) -> Heartbeat:
    unsure, over = [], 0
    for condition in watched(audit):
        latest = condition.episodes[-1]
        possible = any("act" in judged.plausible for judged in latest.firings) and not sure_acts(latest.firings)
        if (
            possible
            and latest.last_at > since
            and not (latest.healed or latest.answered or "accept" in condition.marks)
        ):
            unsure.append(condition)
        over += sum(it.healed and it.started_at > since and bool(sure_acts(it.firings)) for it in condition.episodes)
    return Heartbeat(unsure, over)
