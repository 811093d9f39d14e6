"""From read cards to conditions with their verdicts."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from audit.adjudication.describe import next_step_for, quote_from, reason_for, title_of
from audit.adjudication.extent import Yardstick
from audit.adjudication.figures import state_of
from audit.adjudication.history import raise_crash_loops, raise_failing_jobs, raise_unhealed
from audit.adjudication.lines import ReadingOf
from audit.adjudication.loops import raise_loops
from audit.adjudication.mixed import doubt_recoveries
from audit.adjudication.need import Need, need_of
from audit.adjudication.outcomes import Outcomes
from audit.adjudication.overtaken import doubt_overtaken
from audit.adjudication.ranking import importance
from audit.adjudication.regrade import as_read
from audit.adjudication.rulings import Ruled, apply_rulings, routine_templates
from audit.adjudication.runs import doubtful_narration, read_together
from audit.adjudication.second_faults import Senses, mark_second_faults
from audit.adjudication.weighing import weigh
from audit.cards.framing import framing_for, loudest
from audit.conditions.ids import provisional_id
from audit.delivery.episodes import Run, find_runs, is_firing
from audit.delivery.timeline import mark_deserved
from audit.home.config import Markers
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
    meaning_of: Callable[[int], Sequence[float]] = lambda _: ()
    """The vector by which a wording was grouped."""
    seen_by: int | None = None
    """The pull that the watermarks are from, if not the last. The read state of later cards is unknown."""
    reading_of: ReadingOf = lambda _: None
    """Reads some lines of a card on their own, such as those that a ruling has not seen."""
    markers: Markers = field(default_factory=Markers)
    is_latest: bool = False
    """The archive ends at `as_of`, so a "fixed" that was said since then still closes its episode."""

    def fixes(self, condition: str) -> list[int]:
        said = (it.at for it in self.rulings.get(condition, ()) if it.mark == "fixed")
        return [at for at in said if self.is_latest or at <= self.as_of]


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
    """A card's own reading, then what the cards around it say, then the rulings, then what its repeats add up to."""
    limits = evidence.thresholds
    read: dict[str, list[Judged]] = defaultdict(list)
    alone = [as_read(card, _is_unread(card, evidence)) for card in evidence.cards]
    alone = list(doubt_recoveries(alone, framing_for(evidence.markers), evidence.reading_of))
    for judged in weigh(read_together(alone), limits.worse_factor):
        read[condition_of(judged.card)].append(judged)
    yardstick = Yardstick(limits.worse_factor, evidence.reading_of, routine_templates(read, evidence.rulings))
    ruled = {id: apply_rulings(cards, evidence.rulings.get(id, ()), yardstick) for id, cards in read.items()}
    history = {id: it.cards for id, it in ruled.items()}
    raise_loops(history, evidence.rulings)
    outcomes = Outcomes([judged for cards in history.values() for judged in cards])
    fixes = {id: evidence.fixes(id) for id in history}
    raise_failing_jobs(history, fixes, evidence.as_of, limits)

    conditions = []
    for id, cards in history.items():
        raise_crash_loops(cards, limits.crash_loop_restarts_per_hour)
        runs = find_runs(cards, outcomes.sure, fixes[id], evidence.as_of, limits)
        raise_unhealed(cards, runs, limits.unhealed_hours)
        mark_second_faults(cards, runs, Senses(evidence.reading_of, evidence.meaning_of))
        mark_deserved(cards, runs, limits)
        fixed_at = max(fixes[id], default=0)
        if condition := _condition(id, ruled[id], runs, outcomes, fixed_at, evidence):
            conditions.append(condition)
    conditions = doubt_overtaken(conditions, outcomes, limits.missed_repeats)
    conditions.sort(key=lambda it: importance(it, evidence.as_of, limits.worse_factor), reverse=True)
    return Adjudication(conditions, history, {id: it.marks for id, it in ruled.items()})


def _is_unread(card: Card, evidence: Evidence) -> bool | None:
    mark = evidence.watermarks.get(card.room)
    if mark is None or (evidence.seen_by is not None and card.at > evidence.seen_by):
        return None
    return not card.deleted and mark.leaves_unread(card.message_ids[-1])


def _condition(
    id: str, ruled: Ruled, runs: Sequence[Run], outcomes: Outcomes, fixed_at: int, evidence: Evidence
) -> Condition | None:
    since, scope = evidence.window.since, evidence.scope
    cards = tuple(judged for judged in ruled.cards if judged.card.at >= since and judged.card.room in scope)
    if not cards:
        return None
    current = (run for run in runs if run.ended_at is None or run.ended_at >= since)
    episodes = tuple(_episode(run, ruled.cards, evidence.answered) for run in current)
    need, marks = need_of(cards, episodes, outcomes, fixed_at), ruled.marks
    if not need.cards and (doubts := [it for it in doubtful_narration(cards) if it.card.at > fixed_at]):
        need = Need(doubts, max(judged.danger for judged in doubts))
    if "accept" in marks:
        need, marks = (need, marks - {"accept"}) if _holds_unaccepted(need, ruled) else (Need(), marks)
    speaking = [judged for judged in cards if judged.grade != "resolved"] or cards
    worst = _worst(speaking, need)
    doubted = _most_doubted(cards, need)
    lead = doubted or worst
    claimed = loudest({judged.card.claimed for judged in speaking})
    plausible = _plausible_worst({judged.plausible for judged in speaking if judged.plausible})
    verdict = verdict_of(claimed, plausible) if plausible else None
    state, movement = state_of([judged.card for judged in cards if is_firing(judged)], lead.card)
    card, ruling = lead.card, ruled.graded.get(lead.place)
    if doubted:  # other cards may settle the condition's verdict, but not the doubt
        told, reason = lead.verdict, reason_for(lead, card.claimed, lead.plausible, lead.verdict)
    else:
        told, reason = verdict, reason_for(lead, claimed, plausible, verdict)
    step = next_step_for(id, lead, "unsure" if need.is_unconfirmed else told, cards, episodes, evidence.thresholds)
    return Condition(
        id=id,
        title=(ruling and ruling.headline) or title_of(card, lead.grade),
        source=card.source,
        cards=cards,
        episodes=episodes,
        lead=lead,
        claimed=claimed,
        grade=worst.grade,
        verdict=verdict,
        state=state,
        movement=movement,
        quote=ruling.quote if ruling and ruling.quote and ruling.quote in card.text else quote_from(card, lead.grade),
        reason=f"{reason} {need.why_not}".rstrip(),
        next_step=(ruling and ruling.next_step) or step,
        link=card.link_in(scope.chats[card.chat_id]),
        first_seen=ruled.cards[0].card.at,
        ruling=ruling,
        marks=marks,
        reopened=bool(ruled.reopened),
        needs_owner=need.is_bet,
        in_doubt=bool(need.cards) and not need.is_bet,
        danger=need.danger,
    )


def _worst(cards: Sequence[Judged], need: Need) -> Judged:
    """Of the worst grade: the most dangerous card that is still open, else a sure one; then the loudest and newest."""
    worst = max((judged.grade for judged in cards), key=SEVERITY.__getitem__)
    alike = [judged for judged in reversed(cards) if judged.grade == worst]
    open_now = set(map(id, need.cards))
    if pressing := [judged for judged in alike if id(judged) in open_now]:
        return max(pressing, key=lambda it: (it.sure, it.sure or it.danger, LOUDNESS[it.card.claimed]))
    return max(alike, key=lambda it: (it.sure, LOUDNESS[it.card.claimed]))


def _most_doubted(cards: Sequence[Judged], need: Need) -> Judged | None:
    """The card for which a condition is in doubt. Another may have a worse grade, and be over or able to wait."""
    open_now = set() if need.is_bet else set(map(id, need.cards))
    return max(
        (judged for judged in reversed(cards) if id(judged) in open_now),
        key=lambda it: (
            "act" in it.plausible,
            it.grade == "act",
            it.plausible == {"act"} or it.danger,
            LOUDNESS[it.card.claimed],
        ),
        default=None,
    )


def _holds_unaccepted(need: Need, ruled: Ruled) -> bool:
    """An accepted risk must not hide another alarm that was open already."""
    others = {it.judged.place for it in ruled.held_back if it.ruling.mark == "accept" and it.judged.grade == "act"}
    return any(judged.place in others for judged in need.cards)


def _episode(run: Run, cards: Sequence[Judged], answered: Collection[tuple[int, int]]) -> Episode:
    firings = tuple(cards[place] for place in run.places)
    return Episode(firings, run.ending, run.ended_at, any(judged.card.is_among(answered) for judged in firings))


def _plausible_worst(doubts: Collection[frozenset[Grade]]) -> frozenset[Grade]:
    """What the worst grade of several cards could be, given what each of them could be."""
    floor = max((min(SEVERITY[grade] for grade in plausible) for plausible in doubts), default=0)
    return frozenset(grade for plausible in doubts for grade in plausible if SEVERITY[grade] >= floor)
