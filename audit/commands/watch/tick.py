"""One tick: pull, audit, and decide what there is to say."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import pairwise
from statistics import median

from audit.commands.gate.held import Release, due_releases, pass_on_rulings
from audit.commands.gate.summary import kept_back
from audit.commands.watch.alarms import Alarm, Due, alarms_of, take_due, watched
from audit.commands.watch.memory import WatchMemory
from audit.delivery.ladder import Ladder
from audit.delivery.state import State
from audit.errors import UsageError
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.judge import version
from audit.model.audit import Audit
from audit.model.conditions import Condition
from audit.model.thresholds import Thresholds
from audit.model.time import DAY, END_OF_TIME, MINUTE
from audit.pipeline import Auditor, auditing
from audit.text.secrets import cause_of

MOST_AT_ONCE = 6
"""One Telegram message holds about this many alarms. The rest stay due for the next tick."""
TICK_DEEP_SECONDS = 60
"""A backlog of deep reading must not hold up an alarm. The next tick goes on with it."""
_TICKS_KEPT = 12
_IN_A_ROW = 2
"""One failure is not yet an outage, and one success is not yet a recovery."""
_HEARTBEAT = DAY - MINUTE
"""A scheduler is a few seconds early as often as late, which must not push the heartbeat on by a tick each day."""


@dataclass(slots=True)
class Heartbeat:
    """What was not worth an interruption since the last one."""

    unsure: list[Condition]
    came_and_went: int
    """Real alarms that are over."""
    missed: list[Condition]
    """Those of them that were over before a tick could tell them."""
    since: int
    gate: list[str] = field(default_factory=list)


@dataclass(slots=True)
class News:
    """What one tick has to say. Most ticks have nothing."""

    now: int
    audit: Audit | None = None
    """None if it failed, or if nothing has changed since the last."""
    already_open: int | None = None
    """Set on the first run."""
    spotted: list[Alarm] = field(default_factory=list)
    """Every alarm of the audit, due or not."""
    alarms: list[Due] = field(default_factory=list)
    releases: list[Release] = field(default_factory=list)
    """Cards that the gate held. They stay due until the caller marks them released."""
    problem: str | None = None
    """What went wrong in this tick. It becomes a `failure` once that is worth telling."""
    failure: str | None = None
    failing_for: int = 0
    recovered: bool = False
    troubles: list[str] = field(default_factory=list)
    """Failures that cannot wait for a second tick to confirm them."""
    heartbeat: Heartbeat | None = None
    outpaced: tuple[float, float] | None = None


def tick(workspace: Workspace, query: Query, memory: WatchMemory, most: int | None = MOST_AT_ONCE) -> News:
    """Changes `memory` as if the news had been told. The caller saves it only once that is true."""
    news = News(workspace.now())
    if memory.damaged:
        news.troubles.append("The watch's memory was damaged. It has started afresh, and may repeat an alarm.")
    memory.rewind(news.now)
    memory.ticks = [*memory.ticks, news.now][-_TICKS_KEPT:]
    limits, problem, failing = Thresholds(), None, set()
    try:
        limits = workspace.thresholds
        with auditing(workspace, query.hurried(TICK_DEEP_SECONDS)) as auditor:
            if news.now >= memory.rests_until or memory.rests_on != _fingerprint(auditor, news.now):
                memory.rests_until = 0
                audit = auditor.audit()
                news.spotted = alarms_of(audit, auditor.archive, limits)
                memory.rests_on = _fingerprint(auditor, news.now)
                # A chat that could not be read is a failure of the watch, but what the others hold is still news.
                news.audit, problem = audit, " ".join(gap.reason for gap in audit.coverage.gaps) or None
                failing = {f"chat {id}" for id in _chats_with_gaps(audit)}
    except Exception as error:  # unattended, any failure must reach the owner the same way
        if isinstance(error, UsageError) and memory.started is None:
            raise
        problem, failing = cause_of(error), {"audit"}
    last_heartbeat = memory.heartbeat
    if news.audit and memory.started is not None:
        _gather(news, news.audit, memory, limits, most)
    if gate_problem := _serve_gate(workspace, news, last_heartbeat, most):
        failing.add("gate")
    news.problem = " ".join(filter(None, (problem, gate_problem))) or None
    _keep_health(news, memory, failing, limits)
    if news.audit and memory.started is None:
        memory.started = memory.heartbeat = news.now
        news.already_open = sum(condition.needs_owner for condition in watched(news.audit))
        news.failure, news.recovered, news.releases = news.problem, False, []
        if not news.problem and all(alarm.active_at <= news.now for alarm in news.spotted):
            memory.rests_until = news.now + _HEARTBEAT
    return news


def _serve_gate(workspace: Workspace, news: News, last_heartbeat: int, most: int | None) -> str | None:
    """Returns what went wrong, if anything did. The gate's held cards go out even while the pull fails."""
    try:
        news.releases = due_releases(workspace)[:most]
        if news.audit:
            pass_on_rulings(workspace, news.audit.conditions)
        if news.heartbeat:
            news.heartbeat.gate += kept_back(workspace, last_heartbeat + 1, news.now + 1).lines()
    except Exception as error:
        return f"The gate's records cannot be read, so held cards may be missed. {cause_of(error)}"
    return None


def _fingerprint(auditor: Auditor, now: int) -> str:
    """By a slow clock the newest messages are yet to come, and an audit leaves them out until they have."""
    messages = auditor.archive.messages
    ahead = [it.id for chat_id in auditor.scope.chats for it in messages.between(chat_id, now + 1, END_OF_TIME)]
    facts = (auditor.archive.fingerprint(), ahead, auditor.query, auditor.workspace.config, version())
    return blake2b(repr(facts).encode(), digest_size=16).hexdigest()


def _gather(news: News, audit: Audit, memory: WatchMemory, limits: Thresholds, most: int | None) -> None:
    now, alarms, whole = news.now, news.spotted, not audit.coverage.gaps
    # What ended long before the last heartbeat is no news, though a new judge or a merge gives it a new id.
    known = {id for id, it in memory.delivery.tracks.items() if it.sighted}  # a dismissal alone makes a track too
    stale = min([memory.heartbeat, *memory.gap_since.values()]) - DAY
    recent = [it for it in alarms if it.sighting.condition in known or not it.sighting.ended_at or it.active_at > stale]
    news.alarms = take_due(recent, memory.delivery, now, limits, started=memory.started or 0, most=most)
    if len(news.alarms) == most:
        return  # more may be due, and a heartbeat would pass them over
    if now - memory.heartbeat >= _HEARTBEAT and (whole or memory.streak < 0):  # a new gap gets one tick to close
        news.heartbeat = _take_heartbeat(audit, alarms, memory, now)
    if (news.alarms or news.heartbeat) and now - memory.warned >= DAY:
        news.outpaced = _outpaced(alarms, memory.ticks)
        memory.warned = now if news.outpaced else memory.warned
    if whole:
        ladders = (track.told.ladder for track in memory.delivery.tracks.values() if track.told)
        rungs = [it.start + it.due for it in ladders if not it.is_due(now)]
        hushes = [it.hush.until for it in memory.delivery.tracks.values() if it.hush and it.hush.until > now]
        memory.rests_until = min([memory.heartbeat + _HEARTBEAT, *rungs, *hushes])


def _take_heartbeat(audit: Audit, alarms: Sequence[Alarm], memory: WatchMemory, now: int) -> Heartbeat:
    """It goes back to the last one, or to the start of a gap that has closed since."""
    gaps = _chats_with_gaps(audit)
    since = min([memory.heartbeat, *(at for chat, at in memory.gap_since.items() if chat not in gaps)])
    memory.gap_since = {chat: memory.gap_since.get(chat, memory.heartbeat) for chat in gaps}
    memory.heartbeat = now
    return heartbeat_of(audit, alarms, memory.delivery, since)


def _chats_with_gaps(audit: Audit) -> set[int]:
    """0 stands for a gap that is in no one chat."""
    return {gap.chat_id or 0 for gap in audit.coverage.gaps}


def heartbeat_of(audit: Audit, alarms: Sequence[Alarm], state: State, since: int) -> Heartbeat:
    """Every episode that may have called for action since then, unless it is an open alarm."""
    sure = [it for it in alarms if not it.in_doubt]
    known = {id(it.episode) for it in sure}
    unsure = [
        condition
        for condition in watched(audit)
        if any(
            it.is_act or ("act" in it.firings[-1].plausible and not it.healed)
            for it in condition.episodes
            if it.last_at > since and not it.answered and id(it) not in known
        )
        or (condition.in_doubt and condition.cards[-1].card.at > since)
    ]
    missed = [it for it in watched(audit) if it.id in state.tracks and state.tracks[it.id].missed_at > since]
    return Heartbeat(unsure, sum((it.sighting.ended_at or 0) > since for it in sure), missed, since)


def _keep_health(news: News, memory: WatchMemory, failing: set[str], limits: Thresholds) -> None:
    """A part that has failed twice in a row is news, though another has been failing for long."""
    now, untold = news.now, (failing & memory.failing_parts) - memory.told_parts
    memory.failing_parts = failing
    if not failing:
        memory.streak, memory.last_success = max(memory.streak, 0) + 1, now
        if memory.outage and memory.streak >= _IN_A_ROW:
            memory.outage = None
            news.recovered, news.failing_for = True, now - memory.failing_since
        return
    memory.streak = min(memory.streak, 0) - 1
    if memory.outage is None and memory.streak == -1:
        memory.failing_since = now
    if memory.outage is None and memory.streak <= -_IN_A_ROW:
        memory.outage = Ladder(now)
    if memory.outage and memory.outage.is_due(now):
        memory.outage.climb(now, limits.reminder_hours)
        memory.told_parts = set()
    elif not untold:
        return
    memory.told_parts |= failing
    news.failure, news.failing_for = news.problem, now - memory.failing_since


def _outpaced(alarms: Sequence[Alarm], ticks: Sequence[int]) -> tuple[float, float] | None:
    """How often the watch runs and how often new alarms arrive, if the alarms are the faster of the two."""
    starts = sorted(it.sighting.since for it in alarms if not it.in_doubt and it.sighting.since >= ticks[0])
    gaps = [later - earlier for earlier, later in pairwise(starts) if later - earlier >= MINUTE]
    if len(gaps) < 2 or len(ticks) < 2:
        return None
    runs_every, arrive_every = median(later - earlier for earlier, later in pairwise(ticks)), median(gaps)
    return (runs_every, arrive_every) if runs_every > arrive_every else None
