"""An audit's alarms as sightings for the delivery step, and which of them are due. `bot` asks the same."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import pairwise
from typing import NamedTuple

from audit.archive import Archive
from audit.cards.formats.forum_audit import BOT_SIGNATURE, SIGNATURE
from audit.delivery.decisions import Level, Reason, Sighting
from audit.delivery.rhythm import long_silence
from audit.delivery.state import Gist, State
from audit.delivery.step import Rules, step
from audit.model.audit import Audit
from audit.model.conditions import Condition, Episode, Judged
from audit.model.thresholds import Thresholds
from audit.model.time import DAY

_SAME_FLAP_MINUTES = 60
"""Episodes that are closer than this are one alarm, on one ladder."""


class Alarm(NamedTuple):
    """An episode that calls for action, or a card framed critical that the judge cannot clear."""

    condition: Condition
    episode: Episode | None
    cards: Sequence[Judged]
    """Those that make it an alarm, oldest first."""
    sighting: Sighting
    active_at: int
    """When its newest card was sent or edited."""

    @property
    def in_doubt(self) -> bool:
        return self.sighting.level < Level.ACT


class Due(NamedTuple):
    alarm: Alarm
    reason: Reason
    """FIRST, GRAVER, ANOTHER, WORSE or REMINDER."""
    since: int
    """When it began. A flapping alarm spans several episodes."""


def watched(audit: Audit) -> list[Condition]:
    """All but what the owner accepted, and our own output coming back through an audited room."""
    kept = (it for it in audit.conditions if "accept" not in it.marks)
    return [it for it in kept if SIGNATURE not in it.lead.card.text and not it.lead.card.text.endswith(BOT_SIGNATURE)]


def alarms_of(audit: Audit, archive: Archive, limits: Thresholds) -> list[Alarm]:
    """Those that are over too. A condition's come oldest first."""
    spotter = _Spotter(archive, limits)
    return [alarm for condition in watched(audit) for alarm in spotter.alarms(condition)]


def take_due(
    alarms: Sequence[Alarm], state: State, now: int, limits: Thresholds, *, started: int, most: int | None
) -> list[Due]:
    """What to tell now, news before reminders. `state` moves on as if it had been told: save it once that is true.

    What fell silent before `started` is history. What is due beyond `most` stays due.
    """
    rules = Rules.ladder(limits, _SAME_FLAP_MINUTES)
    before = deepcopy(state.tracks)
    due: dict[str, Due] = {}
    for alarm in alarms:
        seen = alarm.sighting
        if alarm.active_at <= started:
            continue
        if seen.condition not in state.tracks:
            _catch_up(alarm, state, started, rules)
        decision = step(state, seen, now, rules)
        if decision.delivered_at is not None:
            due[seen.condition] = Due(alarm, decision.reason, state.tracks[seen.condition].since or seen.since)
    ordered = sorted(due, key=lambda id: (due[id].reason is Reason.REMINDER, due[id].alarm.in_doubt))
    for id in ordered[len(due) if most is None else most :]:
        del due[id], state.tracks[id]
        state.tracks.update({id: before[id]} if id in before else {})
    current = {alarm.sighting.condition for alarm in alarms}
    state.tracks = {id: it for id, it in state.tracks.items() if id in current or it.seen_until > now - 30 * DAY}
    for id in state.tracks.keys() - current:
        state.tracks[id].lost_at = state.tracks[id].lost_at or now
    return [due[id] for id in ordered if id in due]


def _catch_up(alarm: Alarm, state: State, started: int, rules: Rules) -> None:
    """An alarm from before the start that keeps firing counts as told, as it was then, and joins the reminders."""
    earlier = [judged.card for judged in alarm.cards[:-1] if judged.card.at <= started]
    if earlier:
        then = Sighting(alarm.sighting.condition, earlier[-1], alarm.sighting.level, alarm.sighting.since)
        step(state, then, then.since, rules)
        step(state, then, started, rules)


class _Spotter:
    def __init__(self, archive: Archive, limits: Thresholds) -> None:
        self._messages, self._limits = archive.messages, limits
        self._answered = archive.messages.answered()

    def alarms(self, condition: Condition) -> Iterator[Alarm]:
        doubts = []
        for before, episode in zip((None, *condition.episodes), condition.episodes, strict=False):
            after_fix = before is not None and before.ending == "fixed"
            bet = condition.needs_owner and episode is condition.episodes[-1]
            if acts := [it for it in episode.firings if it.grade == "act" and (it.sure or bet)]:
                yield self._alarm(condition, episode, acts, Level.ACT, after_fix)
            elif uncleared := list(filter(_is_uncleared, episode.firings)):
                doubts.append(self._alarm(condition, episode, uncleared, Level.MAYBE_ACT, after_fix))
        if not condition.needs_owner:
            in_episodes = {id(judged) for episode in condition.episodes for judged in episode.firings}
            loose = (it for it in condition.cards if _is_uncleared(it) and id(it) not in in_episodes)
            doubts += (self._alarm(condition, None, [it], Level.MAYBE_ACT, after_fix=False) for it in loose)
        yield from sorted(doubts, key=lambda alarm: alarm.sighting.since)

    def _alarm(
        self, condition: Condition, episode: Episode | None, cards: Sequence[Judged], level: Level, after_fix: bool
    ) -> Alarm:
        card = cards[-1].card
        message = self._messages.get(card.chat_id, card.message_ids[0])
        edited_at = message.edited_at if message else None
        active_at = max(episode.last_at if episode else card.at, edited_at or 0)
        # A doubt outside any episode has no end of its own. While it recurs each day, it is the same doubt.
        ended_at = episode.ended_at if episode else card.at + DAY
        sighting = Sighting(
            # Doubts have a track of their own, so that having told one can never stand in for a real alarm.
            condition=condition.id if level is Level.ACT else f"{condition.id}?",
            card=card,
            level=level,
            since=cards[0].card.at,
            ended_at=ended_at,
            # A recovery says nothing of a card that became an alarm after it.
            healed=bool(episode and episode.healed and ended_at and ended_at >= (edited_at or 0)),
            answered=self._is_answered(episode.firings if episode else cards, cards[-1]),
            edited=edited_at is not None,
            added_at=added.card.at if (added := last_added(cards)) else 0,
            after_fix=after_fix,
        )
        return Alarm(condition, episode, cards, sighting, active_at)

    def _is_answered(self, cards: Sequence[Judged], latest: Judged) -> bool:
        """An answer covers the alarm as it was: not once it is worse, has grown, or is back after a long silence."""
        places = [place for place, judged in enumerate(cards) if judged.card.is_among(self._answered)]
        if not places:
            return False
        answered, onward = cards[places[-1]], cards[places[-1] :]
        if answered.card.at >= latest.card.at:
            return True
        if last_added(onward[1:]):
            return False
        gist = Gist.of(answered.card, _gravity(answered))
        paused = any(b.card.at - a.card.at > long_silence(self._limits) for a, b in pairwise(onward))
        return not paused and not gist.is_outdone(latest.card, _gravity(latest), self._limits.worse_factor)


def last_added(cards: Sequence[Judged]) -> Judged | None:
    """The newest card that told of another fault than those before it."""
    return next((judged for judged in reversed(cards) if judged.adds), None)


def _gravity(judged: Judged) -> Level:
    return Level.ACT if judged.grade == "act" else Level.WATCH


def _is_uncleared(judged: Judged) -> bool:
    return judged.card.claimed == "critical" and (judged.grade is None or "act" in judged.plausible)
