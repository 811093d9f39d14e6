"""Fix briefs: what is wrong with a source, the change to make, and what must stay loud."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from audit.adjudication.describe import quote_from
from audit.archive import Archive
from audit.cards import read_notices
from audit.cards.formats import hermes, openclaw
from audit.commands.ask.answer import Answer
from audit.commands.replay import remedies
from audit.commands.replay.trial import Trial
from audit.delivery.decisions import Arrival, Reason
from audit.delivery.episodes import is_all_clear, is_firing
from audit.findings.silence_leak import RUNTIMES_FAULT, is_leak, is_runtimes_fault
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.model.audit import Audit
from audit.model.cards import FITTING_CLAIM, Source, Wording
from audit.model.conditions import Condition, Judged
from audit.model.policy import Policy
from audit.model.thresholds import Thresholds
from audit.model.time import HOUR
from audit.pipeline import auditing
from audit.text.phrases import count
from audit.text.secrets import mask_secrets

RemedyKind = Literal[
    "repair", "loop", "fixed-text", "token", "silence", "framing", "ladder", "defer", "debounce", "chatter", "progress"
]
_CURES = ("repair", "loop", "fixed-text")
"""These end a fault. Every other kind only changes what is said about it."""
_WORTH_A_MENTION = 0.1
"""In a brief about a whole source, of the cards that its largest change concerns."""
_SAMPLES = 3
_OUTCOMES = 10


class Sample(NamedTuple):
    text: str
    fault: str = ""
    """The line of it that tells of a fault, if it is one."""


@dataclass(frozen=True, slots=True)
class Remedy:
    kind: RemedyKind
    conditions: tuple[str, ...]
    count: int
    problem: str
    instruction: str
    samples: tuple[Sample, ...]
    """The only field that holds text from a card."""


@dataclass(frozen=True, slots=True)
class Brief:
    source: Source
    job_id: str
    """What its runtime calls the job, where the cards say so."""
    rooms: tuple[str, ...]
    changes: tuple[Remedy, ...]
    keep_loud: tuple[Condition, ...]
    """The source's conditions that are `act`, or have been."""
    undecided: tuple[Condition, ...]
    """Those that the judge is in doubt about. They stay as loud as they are until the owner rules."""

    @property
    def lead(self) -> Remedy:
        """A repair, or else the change that concerns the most cards."""
        return max((it for it in self.changes if it.conditions), key=lambda it: (it.kind == "repair", it.count))


def brief_on(workspace: Workspace, query: Query, answer: Answer) -> tuple[Brief, Audit]:
    """The brief for a condition that `ask` has found. It takes the whole window to know the rest of its source."""
    card = answer.judged.card
    # A link may point outside the usual scope, and the other rooms of the chat may hold this source's real alarms.
    whole_chat = replace(query, chats=(str(card.chat_id),), rooms=(), offline=True)
    with auditing(workspace, whole_chat) as auditor:
        audit = auditor.audit(answer.window)
        briefer = Briefer(audit, auditor.archive, workspace.thresholds)
    return briefer.for_condition(next(it for it in audit.conditions if it.id == answer.condition.id)), audit


class Briefer:
    def __init__(self, audit: Audit, archive: Archive, limits: Thresholds) -> None:
        self._audit, self._limits = audit, limits
        rulings = archive.rulings.by_condition()
        self._read_as_act = _with_twins(archive.conditions.ever_act(), archive.cards.wordings().values())
        self._ruled_act = {id for id, made in rulings.items() if any(ruling.grade == "act" for ruling in made)}
        self._progress = archive.messages.unprompted_progress(audit.window, HOUR)
        self._bots_talking = {
            (it.room.chat_id, id) for it in audit.findings if it.kind == "bot-loop" and it.room for id in it.message_ids
        }
        self._alerted_once = {it.condition for it in audit.findings if it.kind == "alerted-once"}
        self._by_source: dict[Source, list[Condition]] = defaultdict(list)
        for condition in audit.conditions:
            self._by_source[condition.source].append(condition)
        self._agents = {it.sender_id: it.format for it in self._by_source if it.format in remedies.AGENT_RUNTIMES}

    def for_condition(self, condition: Condition) -> Brief:
        """A silence contract covers every routine outcome of the source; any other change, this condition alone."""
        siblings = self._by_source[condition.source]
        changes = [*self._silence(siblings if self._is_routine(condition) else []), *self._mend(condition)]
        return self._brief(condition.source, [condition], [*changes, *self._bubbles([condition])])

    def for_trial(self, arrivals: Sequence[Arrival], trial: Trial) -> list[Brief]:
        """A brief for each source that the policy would change, the most changed first."""
        changed: dict[str, Counter[Reason]] = defaultdict(Counter)
        for arrival, (reason, at) in zip(arrivals, trial.decisions, strict=True):
            if at != arrival.judged.card.at and reason is not Reason.QUIET_HOURS:
                changed[arrival.condition][reason] += 1
        briefs = []
        for source, siblings in self._by_source.items():
            conditions = [it for it in siblings if it.id in changed]
            changes = list(self._silence(conditions))
            for condition in conditions:
                changes += [*self._mend(condition), *_debounce(condition, changed[condition.id], trial.policy)]
            if changes:
                least = _WORTH_A_MENTION * max(it.count for it in changes)
                changes = [it for it in changes if it.count >= least or it.kind in ("repair", "loop")]
                briefs.append(self._brief(source, conditions, [*changes, *self._bubbles(conditions)]))
        return sorted(briefs, key=lambda brief: -brief.lead.count)

    def _brief(self, source: Source, about: Sequence[Condition], changes: Sequence[Remedy]) -> Brief:
        rooms = Counter(judged.card.room for condition in about for judged in condition.cards)
        siblings = self._by_source[source]
        return Brief(
            source,
            read_notices(about[0].cards[-1].card.text)[0].job_id,
            tuple(self._audit.rooms[room].title for room, _ in rooms.most_common()),
            tuple(sorted(changes, key=lambda change: change.kind not in _CURES)),
            keep_loud=tuple(it for it in siblings if self._has_been_act(it) and not _is_doubtful(it)),
            undecided=tuple(filter(_is_doubtful, siblings)),
        )

    def _has_been_act(self, condition: Condition) -> bool:
        """At any time that the archive knows of, unless a ruling that still stands says that it was not."""
        if condition.grade == "act" or any(episode.is_act for episode in condition.episodes):
            return True
        if condition.ruling and condition.ruling.rank and not condition.reopened:
            return False
        return condition.id in self._read_as_act or condition.id in self._ruled_act

    def _is_routine(self, condition: Condition) -> bool:
        """Whether it is safe to silence. A recovery is not: its absence would leave a fault looking open."""
        if condition.grade != "fyi" or "wanted" in condition.marks or self._has_been_act(condition):
            return False
        return all(map(is_all_clear, condition.cards)) and not self._loop(condition)

    def _loop(self, condition: Condition) -> Remedy | None:
        if stuck := [judged for judged in condition.cards if judged.pattern == "loop"]:
            return _change("loop", condition, stuck, "came from a job that was stuck in a loop", remedies.STUCK)
        turns = [judged for judged in condition.cards if judged.place[:2] in self._bots_talking]
        if 2 * len(turns) > len(condition.cards) and not condition.needs_owner:
            return _change("loop", condition, turns, "answered another bot, with nobody there", remedies.BOT_LOOP)
        return None

    def _runtime(self, source: Source) -> str | None:
        """An agent's unwrapped cards do not show its runtime, but its other cards may."""
        return source.format or self._agents.get(source.sender_id)

    def _silence(self, conditions: Sequence[Condition]) -> Iterator[Remedy]:
        routine = []
        for condition in sorted(filter(self._is_routine, conditions), key=lambda it: -len(it.cards))[:_OUTCOMES]:
            runtime = self._runtime(condition.source)
            if tokens := [judged for judged in condition.cards if is_runtimes_fault(judged, runtime)]:
                yield _change("token", condition, tokens, "held nothing but a silence token", RUNTIMES_FAULT)
            if len(tokens) < len(condition.cards):
                routine.append(condition)
        if routine:
            yield self._contract(routine)

    def _contract(self, routine: Sequence[Condition]) -> Remedy:
        cards = [judged for condition in routine for judged in condition.cards]
        problem = f"{count(len(cards), 'card')} needed no decision."
        if leaks := sum(map(is_leak, cards)):
            problem += f" {leaks:,} of them only said that there was nothing to say."
        if loud := sum(judged.card.claimed != "routine" for judged in cards):
            problem += f" {loud:,} came as a warning or as critical."
        source = routine[0].source
        instruction = remedies.silence_contract(source, self._runtime(source))
        outcomes = (sample for it in routine for sample in _samples(it.cards, _SAMPLES if len(routine) == 1 else 1))
        return Remedy("silence", tuple(it.id for it in routine), len(cards), problem, instruction, tuple(outcomes))

    def _mend(self, condition: Condition) -> Iterator[Remedy]:
        """Every change but silence that one condition calls for."""
        runtime, cards = self._runtime(condition.source), condition.cards
        if loop := self._loop(condition):
            yield loop
            return
        fixed = [judged for judged in cards if _is_runtime_text(judged)]
        if fixed:
            remedy = remedies.HALT if hermes.HALT.match(fixed[-1].card.body) else remedies.FIXED_FAILURE
            yield _change("fixed-text", condition, fixed, "reported a run that did not finish", remedy)
        elif condition.needs_owner:
            firings = [it for it in condition.episodes[-1].firings if it.card.at >= cards[0].card.at] or cards[-1:]
            yield _change(
                "repair", condition, firings, "reported a fault that is not known to be over", remedies.REPAIR
            )
        if not (fixed or self._is_routine(condition)):  # what is to be silenced needs no other banner
            yield from _reframe(condition)
        if chatter := [it for it in cards if it.card.reading and it.card.reading.trait == "chatter" and not fixed]:
            yield _change("chatter", condition, chatter, "narrated tools or asked a question", remedies.CHATTER)
        if "wanted" in condition.marks or _is_doubtful(condition):
            return
        if self._has_been_act(condition):
            by_prompt = not fixed and runtime in (*remedies.AGENT_RUNTIMES, None)
            yield from self._ladder(condition, remedies.ladder(self._limits, by_prompt=by_prompt))
        elif condition.grade == "watch":
            waiting = list(filter(is_firing, cards))
            yield _change("defer", condition, waiting, "interrupted for something that could wait", remedies.DEFER)

    def _ladder(self, condition: Condition, instruction: str) -> Iterator[Remedy]:
        if repeats := [judged for judged in condition.cards if judged.grade == "act" and not judged.deserved]:
            yield _change("ladder", condition, repeats, "repeated a real alarm and added nothing", instruction)
        elif condition.id in self._alerted_once:
            yield _change("ladder", condition, [condition.lead], "raised an alarm and never followed up", instruction)

    def _bubbles(self, conditions: Sequence[Condition]) -> Iterator[Remedy]:
        """Those left in these conditions' rooms. A scheduled job draws none, and in a chat they answer a person."""
        if conditions[0].source.job:
            return
        rooms = {judged.card.room for condition in conditions for judged in condition.cards}
        seen = (it for it in self._progress.get(conditions[0].source.sender_id, ()) if it.room in rooms)
        known = [(it, runtime) for it in seen if (runtime := _drawn_by(it.text))]
        if known:
            times = sum(bubble.times for bubble, _ in known)
            samples = tuple(Sample(mask_secrets(bubble.text)) for bubble, _ in known[:_SAMPLES])
            problem = f"The same sender left {count(times, 'progress bubble')} there, with nobody talking to it."
            yield Remedy("progress", (), times, problem, remedies.progress_setting(known[0][1]), samples)


def _with_twins(conditions: set[str], wordings: Collection[Wording]) -> set[str]:
    """A healthy report may differ from an alarm by one figure, and a brief could not say where the line is."""
    templates = {(it.source.id, it.template) for it in wordings if it.condition in conditions}
    return {it.condition for it in wordings if it.condition and (it.source.id, it.template) in templates}


def _reframe(condition: Condition) -> Iterator[Remedy]:
    """Card by card, since one condition can deserve a warning today and a siren tomorrow."""
    wrong = defaultdict(list)
    for judged in condition.cards:
        if judged.grade and judged.verdict in ("overstated", "understated"):
            wrong[judged.card.claimed, FITTING_CLAIM[judged.grade]].append(judged)
    for (claimed, fitting), cards in wrong.items():
        yield _change(
            "framing", condition, cards, f"came as {claimed}, but should be {fitting}", remedies.FRAMES[fitting]
        )


def _debounce(condition: Condition, reasons: Counter[Reason], policy: Policy) -> Iterator[Remedy]:
    flaps = reasons[Reason.BLIP] + reasons[Reason.RELAPSED] + reasons[Reason.FLAP]
    if flaps and not any(judged.pattern == "loop" for judged in condition.cards):
        problem = f"{count(flaps, 'card')} announced a change that did not last."
        instruction = remedies.debounce(policy.debounce_minutes, policy.recovery_minutes)
        yield Remedy("debounce", (condition.id,), flaps, problem, instruction, _samples(condition.cards))


def _change(kind: RemedyKind, condition: Condition, cards: Sequence[Judged], did: str, instruction: str) -> Remedy:
    problem = f"{len(cards):,} of {count(len(condition.cards), 'card')} {did}."
    return Remedy(kind, (condition.id,), len(cards), problem, instruction, _samples(cards))


def _samples(cards: Sequence[Judged], most: int = _SAMPLES) -> tuple[Sample, ...]:
    """The newest card of each wording."""
    newest: dict[int, Judged] = {}
    for judged in reversed(cards):
        newest.setdefault(judged.card.wording.id, judged)
    chosen = list(newest.values())[:most]
    return tuple(Sample(it.card.body, quote_from(it.card, it.grade) * is_firing(it)) for it in chosen)


def _is_doubtful(condition: Condition) -> bool:
    """Whether it may be worse than its grade, or is `act` only by a guess."""
    if condition.grade == "act":
        return not condition.lead.sure
    worse = {"act"} if condition.grade == "watch" else {"act", "watch"}
    return any(judged.grade is None or judged.plausible & worse for judged in condition.cards)


def _is_runtime_text(judged: Judged) -> bool:
    """A runtime's own failure notice parses without a wrapper, and an agent's reply does not."""
    card = judged.card
    return card.wording.status == "failed" and bool(hermes.parse(card.body) or openclaw.parse(card.body))


def _drawn_by(text: str) -> str | None:
    return "hermes" if hermes.PROGRESS.match(text) else "openclaw" if openclaw.PROGRESS.match(text) else None
