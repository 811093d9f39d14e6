"""How each alarm stands in the latest audit, and which messages that makes due."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from audit.commands.bot.memory import AlarmCard, BotMemory, Owed
from audit.commands.watch.alarms import Alarm, Due
from audit.delivery.decisions import Reason
from audit.model.audit import Audit
from audit.model.conditions import Condition, Episode, Judged

Status = Literal["open", "stopped", "dismissed", "recovered", "lowered", "past"]
_OWED: dict[Reason, Owed] = {Reason.FIRST: "first", Reason.ANOTHER: "another", Reason.REMINDER: "reminder"}
_PRESSING = ("first", "another", "worse", "reminder", "card", None)


@dataclass(frozen=True, slots=True)
class Standing:
    post: AlarmCard
    condition: Condition
    episode: Episode | None
    """The last of this alarm's."""
    firings: Sequence[Judged]
    lead: Judged
    """The newest of its gravest cards."""
    status: Status

    @property
    def needs_owner(self) -> bool:
        return self.status in ("open", "stopped")


class Scene:
    def __init__(self, audit: Audit, alarms: Sequence[Alarm]) -> None:
        self.audit, self.alarms = audit, alarms
        self._conditions = {it.id: it for it in audit.conditions}
        self._sure: dict[str, list[Alarm]] = defaultdict(list)
        for alarm in alarms:
            if not alarm.in_doubt:
                self._sure[alarm.condition.id].append(alarm)

    def note(self, memory: BotMemory, due: Sequence[Due]) -> None:
        """Turn the delivery step's decisions into debts. A doubt waits for the digest."""
        reasons = {it.alarm.condition.id: it.reason for it in due if not it.alarm.in_doubt}
        for id, alarms in self._sure.items():
            track, post, reason = memory.watch.delivery.tracks.get(id), memory.post_on(id), reasons.get(id)
            since = (track and track.since) or alarms[-1].sighting.since
            if post and since > post.since:
                post.until = since
            if not (post and post.is_latest) and (reason or self._conditions[id].needs_owner):
                failed_fix = post.fix.at if post and post.fix and post.fix.taken else None
                post = AlarmCard(condition=id, since=since, owed="card", failed_fix=failed_fix)
                memory.posts[post.key] = post
            if post and reason:
                post.owed = min(post.owed, _OWED.get(reason, "worse"), key=_PRESSING.index)
                post.dismissed = False
            if post and post.is_latest and post.last_at != alarms[-1].active_at:
                post.last_at, post.reopened = alarms[-1].active_at, False

    def standing(self, post: AlarmCard) -> Standing | None:
        """None if its cards were erased, regrouped, or are older than the audit."""
        if not (condition := self._conditions.get(post.condition)):
            return None
        episodes = [it for it in condition.episodes if it.last_at >= post.since and it.started_at < post.until]
        alarms = [it for it in self._sure.get(post.condition, ()) if any(it.episode is own for own in episodes)]
        episodes = [it.episode for it in alarms if it.episode] or [
            it for it in episodes if it.started_at <= post.last_at
        ]
        firings = [judged for episode in episodes for judged in episode.firings]
        firings = firings or [it for it in condition.cards if post.since <= it.card.at <= post.last_at]
        if not firings:
            return None
        lead = alarms[-1].cards[-1] if alarms else firings[-1]
        episode = episodes[-1] if episodes else None
        status = _status(post, alarms[-1] if alarms else None, episode, lead)
        return Standing(post, condition, episode, firings, lead, status)


def _status(post: AlarmCard, alarm: Alarm | None, episode: Episode | None, lead: Judged) -> Status:
    healed = alarm.sighting.healed if alarm else episode and episode.healed
    if healed and not (post.reopened and post.is_latest):
        return "recovered"
    if not post.is_latest:
        return "past"
    if post.dismissed:
        return "dismissed"
    if not alarm and lead.grade and not post.reopened:  # what no judge can read has not been graded down
        return "lowered"
    return "stopped" if episode and episode.ending == "stopped" else "open"
