"""Did the fix hold? Silence proves it only if the source is still alive, and has had time to fail again."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import chain, pairwise
from statistics import median
from typing import Literal, NamedTuple

from audit.adjudication.verdicts import condition_of
from audit.archive import Archive
from audit.commands.finder import Finder
from audit.commands.verify.job import SinceFix, since_fix
from audit.delivery.episodes import is_all_clear, is_firing
from audit.errors import AuditError, UsageError
from audit.findings.silence_leak import is_leak
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.measures.drivers import runs_of
from audit.model.audit import Audit
from audit.model.conditions import Condition, Judged
from audit.model.history import Reach
from audit.model.review import FixOutcome
from audit.model.time import DAY, Window
from audit.pipeline import auditing
from audit.text.dates import parse_time
from audit.text.phrases import moment, period

Why = Literal[
    "gone",
    "reframed",
    "came-back",
    "doubtful",
    "new-fault",
    "other-fault",
    "ungraded",
    "no-baseline",
    "gap",
    "too-soon",
    "source-silent",
]

_ANSWERS: dict[Why, FixOutcome] = {"gone": "held", "reframed": "held", "came-back": "relapsed", "new-fault": "replaced"}
BASELINE = 14 * DAY


class Deliveries(NamedTuple):
    """A condition's deliveries, and how many of its source's delivered runs held one."""

    deliveries: int
    runs_with_it: int
    runs: int

    @property
    def share(self) -> float | None:
        return self.runs_with_it / self.runs if self.runs else None


class BeforeAndAfter(NamedTuple):
    before: list[Judged]
    after: list[Judged]


@dataclass(frozen=True, slots=True)
class Verification:
    audit: Audit
    condition: Condition
    fixed_at: int
    observed: int
    """Seconds from the fix to the end of what the archive holds."""
    needed: int
    """Seconds without the condition that it takes to call it gone."""
    why: Why
    deliveries: BeforeAndAfter
    source_cards: BeforeAndAfter
    since_fix: SinceFix
    real_alarms: BeforeAndAfter
    """The source's `act` cards."""
    before: Deliveries
    after: Deliveries
    by_day: dict[date, Deliveries]

    @property
    def answer(self) -> FixOutcome:
        return _ANSWERS.get(self.why, "cannot-tell")

    @property
    def relapse(self) -> Judged | None:
        return self.deliveries.after[0] if self.answer == "relapsed" else None

    @property
    def replacement(self) -> Judged | None:
        """A card of a new condition that is surely a fault, or else one that leaks its silence."""
        cards = [judged for it in self.since_fix.replacements for judged in (it.lead, *it.cards)]
        return next(chain(filter(_is_surely_firing, cards), filter(is_leak, cards)), None)


def run_verify(workspace: Workspace, query: Query, name: str, fixed: str | None) -> Verification:
    """`name` is a condition id or a link. With no time given, the fix is the owner's latest `rule --fixed`."""
    fixed_at = None if fixed is None else _parse_fix(fixed, workspace, query)
    if fixed_at is None:
        with workspace.archive() as archive:
            fixed_at = _ruled_fixed(archive, Finder(workspace, archive).find(name)[0])
    with auditing(workspace, query, _with_baseline(query.window(workspace), query, fixed_at).since) as auditor:
        audit = auditor.audit(_with_baseline(auditor.window(), query, fixed_at))
        id, _ = Finder(workspace, auditor.archive).find(name)
    condition = next((it for it in audit.conditions if it.id == id), None)
    if condition is None:
        raise AuditError(
            f"Condition {id} has no card in these chats from {period(audit.window)}, so there is nothing to compare. "
            "Give an earlier --since, or name its chat with --chat."
        )
    return verify(audit, condition, fixed_at, workspace.thresholds.missed_repeats)


def _parse_fix(text: str, workspace: Workspace, query: Query) -> int:
    fixed_at = parse_time(text, workspace.now(), workspace.zone(query.tz))
    if fixed_at > workspace.now():
        raise UsageError(f"--fixed-at {text!r} is in the future. Give the time at which the fix was made.")
    return fixed_at


def _ruled_fixed(archive: Archive, condition: str) -> int:
    times = [it.at for it in archive.rulings.by_condition().get(condition, ()) if it.mark == "fixed"]
    if not times:
        raise UsageError("Say when the fix was made, with --fixed-at: for example `--fixed-at '2026-11-16 09:00'`.")
    return times[-1]


def _with_baseline(window: Window, query: Query, fixed_at: int) -> Window:
    if query.since and window.since >= fixed_at:
        raise UsageError(f"The period starts after the fix of {moment(fixed_at, window)}. Give an earlier --since.")
    return window if query.since else replace(window, since=min(window.since, fixed_at - BASELINE))


def verify(audit: Audit, condition: Condition, fixed_at: int, missed: int, since: int = 0) -> Verification:
    """Cards before `since` are left out, where an audit reaches further back for the sake of an older fix."""

    def split(cards: Sequence[Judged]) -> BeforeAndAfter:
        return BeforeAndAfter(
            [it for it in cards if since <= it.card.at <= fixed_at], [it for it in cards if it.card.at > fixed_at]
        )

    everything = [
        it for it in audit.cards if it.card.source == condition.source or condition_of(it.card) == condition.id
    ]
    own = _deliveries(condition)
    deliveries, source_cards = split(own), split(everything)
    reach = [audit.coverage.reach[chat] for chat in {judged.card.chat_id for judged in condition.cards}]
    seen_until = min(audit.as_of, *(it.until or audit.as_of for it in reach))
    found = Verification(
        audit=audit,
        condition=condition,
        fixed_at=fixed_at,
        observed=max(0, seen_until - fixed_at),
        needed=_time_needed(deliveries.before, source_cards.before, missed),
        why="gone",
        deliveries=deliveries,
        source_cards=source_cards,
        since_fix=since_fix(audit, condition, fixed_at),
        real_alarms=split([it for it in everything if it.grade == "act"]),
        before=_tally(deliveries.before, source_cards.before),
        after=_tally(deliveries.after, source_cards.after),
        by_day=_by_day(own, everything, replace(audit.window, until=max(seen_until, everything[-1].card.at + 1))),
    )
    return replace(found, why=_why(found, reach))


def _why(found: Verification, reach: Sequence[Reach]) -> Why:
    (before, after), since = found.deliveries, found.since_fix
    if not before:
        return "no-baseline"
    if after and not _was_reframed(before, after):
        return "doubtful" if _may_be_well(before, after) else "came-back"
    has_gap = any(it.problem or (it.since or 0) > found.fixed_at for it in reach)
    if after:
        return "gap" if has_gap else "reframed"
    if any(judged.grade is None for judged in found.source_cards.after):
        return "ungraded"
    if since.replacements:
        return "new-fault" if found.replacement else "doubtful"
    if since.older_faults:
        return "other-fault"
    if since.doubts:
        return "doubtful"
    if has_gap:
        return "gap"
    if found.observed < found.needed:
        return "too-soon"
    return "source-silent" if _may_be_dead(found) else "gone"


def _may_be_dead(found: Verification) -> bool:
    """A job must outlive the time that it needs to fail again. Only a monitor is silent by design after a recovery."""
    if not (signs := found.since_fix.signs_of_life):
        return True
    last = signs[-1].card
    alive_for = last.at - found.fixed_at
    if alive_for < found.needed < found.observed - alive_for and last.wording.status != "resolved":
        return True
    others = {condition_of(it.card) for it in (*found.source_cards.after, *signs)} - {found.condition.id}
    return any(it.kind == "gone-quiet" and it.condition in others for it in found.audit.findings)


def _deliveries(condition: Condition) -> list[Judged]:
    """A fault's recovery notice is no relapse. For a report, every card counts."""
    if not any(map(is_firing, condition.cards)):
        return list(condition.cards)
    return [
        it for it in condition.cards if it.grade != "resolved" and not (is_all_clear(it) and condition.grade == "act")
    ]


def _was_reframed(before: Sequence[Judged], after: Sequence[Judged]) -> bool:
    """Whether a false alarm goes on arriving, but has lost the banner that made it one."""
    wrong = {judged.card.claimed for judged in before if judged.verdict == "overstated"}
    calm = all(it.card.claimed not in wrong and it.verdict == "right" and it.grade != "act" for it in after)
    return before[-1].verdict == "overstated" and calm


def _may_be_well(before: Sequence[Judged], after: Sequence[Judged]) -> bool:
    """Whether a sure fault is followed only by differently worded cards that the judge cannot tell from a success."""
    faults = {judged.card.wording.id for judged in before if _is_surely_firing(judged)}
    return bool(faults) and all("fyi" in it.plausible and it.card.wording.id not in faults for it in after)


def _is_surely_firing(judged: Judged) -> bool:
    return judged.card.wording.status == "firing" or (is_firing(judged) and "fyi" not in judged.plausible)


def _time_needed(own: Sequence[Judged], source: Sequence[Judged], missed: int) -> int:
    """Several missed repeats and runs, and longer than any pause that it took by itself before the fix."""
    runs = missed * median(_gaps(source) or [DAY])
    if gaps := _gaps(own):
        return int(max(runs, missed * median(gaps), max(gaps) + median(gaps)))
    return int(max(runs, DAY))  # what happened once has no cadence of its own


def _gaps(cards: Sequence[Judged]) -> list[int]:
    return [later - earlier for earlier, later in pairwise(runs_of(cards))]


def _tally(own: Sequence[Judged], source: Sequence[Judged]) -> Deliveries:
    return Deliveries(len(own), len(runs_of(own)), len(runs_of(source)))


def _by_day(own: Sequence[Judged], source: Sequence[Judged], window: Window) -> dict[date, Deliveries]:
    """Every day from the source's first card on, so that the days with none are seen."""
    times = ([judged.card.at for judged in own], runs_of(own), runs_of(source))
    counts = [Counter(window.local(at).date() for at in some) for some in times]
    first, last = window.local(source[0].card.at).date(), window.local(window.until - 1).date()
    days = (first + timedelta(days=number) for number in range((last - first).days + 1))
    return {day: Deliveries(*(counted[day] for counted in counts)) for day in days}
