"""From read cards to conditions with their verdicts."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from audit.adjudication.describe import next_step_for, reason_for, title_of
from audit.adjudication.history import raise_crash_loops, raise_unhealed
from audit.adjudication.regrade import as_read
from audit.adjudication.rulings import Ruled, apply_rulings
from audit.cards.framing import loudest
from audit.conditions.ids import provisional_id
from audit.delivery.episodes import Run, Successes, find_runs, is_firing
from audit.delivery.movement import state_of
from audit.delivery.timeline import mark_deserved
from audit.model.cards import LOUDNESS, SEVERITY, Card, Grade, verdict_of
from audit.model.conditions import Condition, Episode, Judged, Mark, Ruling
from audit.model.history import RoomKey, Scope, Watermark
from audit.model.thresholds import Thresholds
from audit.model.time import Window


@dataclass(frozen=True, slots=True)
class Evidence:
    """Everything that verdicts rest on. The cards reach back before the window, and beyond the scope."""

    cards: Sequence[Card]
    rulings: Mapping[str, Sequence[Ruling]]
    answered: Collection[tuple[int, int]]
    watermarks: Mapping[RoomKey, Watermark]
    window: Window
    scope: Scope
    as_of: int
    thresholds: Thresholds
    seen_by: int | None = None
    """The pull that the watermarks are from, if not the last. The read state of later cards is unknown."""


@dataclass(frozen=True, slots=True)
class Adjudication:
    conditions: list[Condition]
    """Those with cards in the window and scope; the ones that matter most come first."""
    history: dict[str, list[Judged]]
    """By condition, every card of the evidence, oldest first."""
    marks: dict[str, frozenset[Mark]]
    """By condition, the owner's marks that have not lapsed."""


def condition_of(card: Card) -> str:
    return card.wording.condition or provisional_id(card.wording)


def adjudicate(evidence: Evidence) -> Adjudication:
    limits = evidence.thresholds
    read: dict[str, list[Judged]] = defaultdict(list)
    for card in evidence.cards:
        mark = evidence.watermarks.get(card.room)
        seen = evidence.seen_by is None or card.at <= evidence.seen_by
        unread = not card.deleted and mark.leaves_unread(card.message_ids[-1]) if mark and seen else None
        read[condition_of(card)].append(as_read(card, unread))
    ruled = {id: apply_rulings(cards, evidence.rulings.get(id, ()), limits.worse_factor) for id, cards in read.items()}
    successes = Successes(judged for it in ruled.values() for judged in it.cards)

    conditions = []
    for id, it in ruled.items():
        fixes = [ruling.at for ruling in evidence.rulings.get(id, ()) if ruling.mark == "fixed"]
        raise_crash_loops(it.cards, limits.crash_loop_restarts_per_hour)
        runs = find_runs(it.cards, successes, fixes, evidence.as_of, limits)
        raise_unhealed(it.cards, runs, limits.unhealed_hours)
        mark_deserved(it.cards, runs, limits)
        if condition := _condition(id, it, runs, evidence):
            conditions.append(condition)
    conditions.sort(key=_importance, reverse=True)
    history = {id: it.cards for id, it in ruled.items()}
    return Adjudication(conditions, history, {id: it.marks for id, it in ruled.items()})


def _condition(id: str, ruled: Ruled, runs: Sequence[Run], evidence: Evidence) -> Condition | None:
    since, scope = evidence.window.since, evidence.scope
    cards = tuple(judged for judged in ruled.cards if judged.card.at >= since and judged.card.room in scope)
    if not cards:
        return None
    current = (run for run in runs if run.ended_at is None or run.ended_at >= since)
    episodes = tuple(_episode(run, ruled.cards, evidence.answered) for run in current)
    speaking = [judged for judged in cards if judged.grade != "resolved"] or cards
    lead = max(reversed(speaking), key=lambda it: (SEVERITY[it.grade], it.sure, LOUDNESS[it.card.claimed]))
    claimed = loudest({judged.card.claimed for judged in speaking})
    plausible = _plausible_worst({judged.plausible for judged in speaking if judged.plausible})
    verdict = verdict_of(claimed, plausible) if plausible else None
    state, movement = state_of([judged.card for judged in cards if is_firing(judged)])
    card, ruling = lead.card, ruled.ruling
    spoken = ruling if ruling and lead.judge == ruling.by else None
    open_firings = episodes[-1].firings if episodes and not episodes[-1].healed and "accept" not in ruled.marks else ()
    danger = max(map(_danger, open_firings), default=0.0)
    needs_owner = any(it.grade == "act" and _danger(it) >= 0.5 for it in open_firings)
    return Condition(
        id=id,
        title=(spoken and spoken.headline) or title_of(card, lead.grade),
        source=card.source,
        cards=cards,
        episodes=episodes,
        lead=lead,
        claimed=claimed,
        grade=lead.grade,
        verdict=verdict,
        state=state,
        movement=movement,
        quote=(spoken and spoken.quote) or card.quote,
        reason=reason_for(lead, claimed, plausible, verdict),
        next_step=(spoken and spoken.next_step)
        or next_step_for(id, lead, verdict, cards, episodes, evidence.thresholds),
        link=scope.chats[card.chat_id].link(card.topic_id, card.message_ids[0]),
        first_seen=ruled.cards[0].card.at,
        ruling=ruling,
        marks=ruled.marks,
        reopened=ruled.reopened,
        needs_owner=needs_owner,
        in_doubt=not needs_owner and any("act" in it.plausible for it in open_firings),
        danger=danger,
    )


def _danger(judged: Judged) -> float:
    confidence = judged.confidence or 0.0
    return confidence if judged.grade == "act" else (1 - confidence) / 2 * ("act" in judged.plausible)


def _episode(run: Run, cards: Sequence[Judged], answered: Collection[tuple[int, int]]) -> Episode:
    firings = tuple(cards[place] for place in run.places)
    messages = ((judged.card.chat_id, message_id) for judged in firings for message_id in judged.card.message_ids)
    return Episode(firings, run.ending, run.ended_at, any(message in answered for message in messages))


def _plausible_worst(doubts: Collection[frozenset[Grade]]) -> frozenset[Grade]:
    """What the worst grade of several cards could be, given what each of them could be."""
    floor = max((min(SEVERITY[grade] for grade in plausible) for plausible in doubts), default=0)
    return frozenset(grade for plausible in doubts for grade in plausible if SEVERITY[grade] >= floor)


def _importance(condition: Condition) -> tuple[float, ...]:
    """What needs the owner, quiet outages before loud ones; then doubts by danger; then wrong urgency by volume."""
    wrong = sum(judged.verdict in ("overstated", "understated") for judged in condition.cards)
    if condition.needs_owner:
        latest = condition.episodes[-1]
        sure = condition.verdict != "unsure"
        return (4, not latest.ending, sure, not latest.answered, condition.verdict == "understated", latest.last_at)
    if condition.in_doubt:
        return (3, condition.danger, condition.cards[-1].card.at)
    if condition.verdict == "overstated":
        return (2, LOUDNESS[condition.claimed], wrong)
    return (condition.verdict != "right", SEVERITY[condition.grade], wrong, len(condition.cards))
