"""Which job a card is from, where it names none.

Comparison has put reports that look alike together. Those in one room that do not, but keep using the same words or
take turns on one schedule, are one job's too, and become one condition here. A fault is a job's only on good evidence,
since that job's next success will end it.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import partial

from audit.archive.conditions import ConditionStore, Posting
from audit.conditions import reasons
from audit.conditions.beats import fill_gaps, hand_over, is_dense, period_of, run_alongside, scheduled
from audit.conditions.phrasing import Lexicon, Phrasing
from audit.conditions.specimens import title_of, tokens
from audit.model.cards import Wording, job_key
from audit.model.history import RoomKey

REPORT_LEEWAY, FAULT_LEEWAY = 0.25, 0.1
"""How far from its slot a card may arrive, as a share of the period."""
_SLOWER = 3
"""A beat this much slower is another job's. A daily job may well run in a slot that an hourly one skipped."""
_FEWEST_WORDS = 6
_LATEST_CARDS = 3000
_RIVALS = 40
"""A room's jobs are looked for among this many of its largest conditions."""


@dataclass(slots=True)
class _Series:
    """The cards that one condition has in one room."""

    condition: str
    wordings: dict[int, Wording] = field(default_factory=dict)
    times: list[int] = field(default_factory=list)
    period: int | None = None
    _phrasing: Phrasing | None = None

    @property
    def is_report(self) -> bool:
        sides = {wording.side for wording in self.wordings.values()}
        return "report" in sides and "fault" not in sides

    @property
    def is_prose(self) -> bool:
        """A program's lines are short, or come again word for word."""
        varied = 2 * len(self.wordings) > len(self.times)
        return varied and any(len(tokens(it.template[:200])) >= _FEWEST_WORDS for it in self.wordings.values())

    def phrasing(self, lexicon: Lexicon) -> Phrasing:
        self._phrasing = self._phrasing or lexicon.phrasing(list(self.wordings.values()))
        return self._phrasing

    def absorb(self, other: "_Series") -> None:
        self._phrasing = None
        self.wordings |= other.wordings
        self.times = sorted(self.times + other.times)
        self.period = period_of(self.times, REPORT_LEEWAY) or self.period


_Chooser = Callable[[_Series, Sequence[_Series]], _Series | None]
"""Picks the job that a series belongs to, if any."""


def find_jobs(store: ConditionStore, wordings: Collection[Wording], fixed: Collection[str], new: Set[int]) -> None:
    """For one sender's wordings, of which `new` were just grouped. Conditions that are `fixed` join no other."""
    # OpenClaw names a job when it fails, and not when it reports.
    by_id = {it.id: it for it in wordings if it.condition and (not it.source.job or it.source.format == "openclaw")}
    if not any(it.side == "report" for it in by_id.values()):
        return
    found: dict[int, str | None] = {}
    lexicon = Lexicon([it for it in by_id.values() if not it.source.job])
    for room in _by_room(store.postings(by_id, _LATEST_CARDS + 2 * len(by_id.keys() & new)), by_id):
        jobs = _join_reports(store, room, fixed, partial(_by_phrasing, lexicon, new))
        keys = _keys(jobs, room)
        for series in room:
            job = None if series.is_report else _job_of_fault(series, jobs)
            found |= dict.fromkeys(series.wordings, keys[job.condition] if job else None)
        for job in jobs:
            found |= dict.fromkeys(job.wordings, keys[job.condition])
    store.set_jobs({id: job for id, job in found.items() if job != by_id[id].inferred_job})


def _by_room(postings: Iterable[Posting], wordings: Mapping[int, Wording]) -> list[list[_Series]]:
    rooms: dict[RoomKey, dict[str, _Series]] = defaultdict(dict)
    for id, room, at in postings:
        condition = wordings[id].condition or ""
        if condition not in rooms[room]:
            rooms[room][condition] = _Series(condition)
        rooms[room][condition].wordings[id] = wordings[id]
        rooms[room][condition].times.append(at)
    return [list(room.values()) for room in rooms.values()]


def _join_reports(
    store: ConditionStore, room: Sequence[_Series], fixed: Collection[str], by_phrasing: _Chooser
) -> list[_Series]:
    """Each job's reports, largest first. Words go first, since a job's beat shows better once it is whole."""
    reports = sorted((it for it in room if it.is_report), key=lambda it: -len(it.times))
    for series in reports:
        series.period = period_of(series.times, REPORT_LEEWAY)
    whole = period_of(sorted(at for series in room for at in series.times), REPORT_LEEWAY)
    reports = _join(store, reports, fixed, by_phrasing, reasons.PHRASING)
    return _join(store, reports, fixed, partial(_by_schedule, whole), reasons.SCHEDULE)


def _join(
    store: ConditionStore, reports: Sequence[_Series], fixed: Collection[str], choose: _Chooser, why: str
) -> list[_Series]:
    jobs: list[_Series] = []
    for series in reports:
        rivals = [] if series.condition in fixed else [it for it in jobs[:_RIVALS] if it.condition not in fixed]
        if job := choose(series, rivals):
            _merge(store, job, series, why)
        else:
            jobs.append(series)
    return jobs if len(jobs) == len(reports) else _join(store, jobs, fixed, choose, why)


def _by_phrasing(lexicon: Lexicon, new: Set[int], series: _Series, jobs: Sequence[_Series]) -> _Series | None:
    """Two that have both stayed as they were have been weighed before."""
    if not _is_freely_worded(series):
        return None
    changed = [it for it in jobs if not (new.isdisjoint(series.wordings) and new.isdisjoint(it.wordings))]
    habitual = [it for it in changed if len(it.wordings) > 1 and _is_freely_worded(it)]
    kin = [(series.phrasing(lexicon).kinship(it.phrasing(lexicon)), it) for it in habitual]
    kin.sort(key=lambda pair: -pair[0])
    return next((it for kinship, it in kin if kinship and not _run_alongside(series, it)), None)


def _is_freely_worded(series: _Series) -> bool:
    return series.is_prose and not any(it.subject or it.why == reasons.SILENCE for it in series.wordings.values())


def _run_alongside(series: _Series, job: _Series) -> bool:
    """Two layouts that alternate each keep half of their job's beat, which shows only when they are taken together."""
    together = period_of(sorted(series.times + job.times), REPORT_LEEWAY)
    period = min(filter(None, (series.period, job.period, together)), default=None)
    return period is not None and run_alongside(series.times, job.times, period, REPORT_LEEWAY)


def _by_schedule(rooms_period: int | None, series: _Series, jobs: Sequence[_Series]) -> _Series | None:
    return next((it for it in jobs if _take_turns(series, it, rooms_period)), None)


def _take_turns(series: _Series, job: _Series, rooms_period: int | None) -> bool:
    """Where neither shows a beat of its own yet, an agent's words may go by that of the whole room."""
    periods = [it.period for it in (series, job) if it.period]
    if periods and max(periods) > _SLOWER * min(periods):
        return False
    period = min(periods) if periods else rooms_period if series.is_prose and job.is_prose else None
    if period is None or not all(
        fits(series.times, job.times, period, REPORT_LEEWAY) for fits in (fill_gaps, hand_over)
    ):
        return False
    # An agent may stay silent on most runs, but a monitor's separate checks share a beat without being one report.
    return (series.is_prose and job.is_prose) or is_dense(sorted(series.times + job.times), period, REPORT_LEEWAY)


def _merge(store: ConditionStore, job: _Series, other: _Series, why: str) -> None:
    """The older condition keeps its id."""
    heir, absorbed = (it.condition for it in sorted((job, other), key=lambda it: min(it.wordings)))
    heir, absorbed = store.now_called(heir), store.now_called(absorbed)
    if heir != absorbed:
        store.move(store.wording_ids(absorbed), heir, why)
        store.retire(absorbed, heir)
    job.absorb(other)
    job.condition = heir


def _keys(jobs: Sequence[_Series], room: Sequence[_Series]) -> dict[str, str]:
    """By condition, each job's key. It is that of a named job if the notices about that one are evidently its own."""
    keys = {job.condition: f"reports {job.condition}" for job in jobs}
    for series in room:
        source = next(iter(series.wordings.values())).source
        if source.job and (job := _called(source.job, jobs) or _on_schedule(series, jobs)):
            keys[job.condition] = job_key(source)
    return keys


def _called(name: str, jobs: Sequence[_Series]) -> _Series | None:
    """The one job whose reports mostly open with this name."""
    words = set(tokens(name.replace("-", " ").replace("_", " ")))

    def says_it(wording: Wording) -> bool:
        return words <= set(tokens(wording.template[:120].replace("-", " ").replace("_", " ")))

    return _only([job for job in jobs if words and 2 * sum(map(says_it, job.wordings.values())) > len(job.wordings)])


def _job_of_fault(fault: _Series, jobs: Sequence[_Series]) -> _Series | None:
    if any(it.status or it.subject for it in fault.wordings.values() if it.status != "failed" or it.source.job):
        return None  # a monitor's alert, a restart or a named job's notice
    titles = {title_of(it.template) for it in fault.wordings.values()}
    alike = [job for job in jobs[:_RIVALS] if any(title_of(it.template) in titles for it in job.wordings.values())]
    return _only(alike) or _on_schedule(fault, alike or jobs)


def _on_schedule(fault: _Series, jobs: Sequence[_Series]) -> _Series | None:
    own_period = period_of(fault.times, FAULT_LEEWAY) or 0

    def took_slots_of(job: _Series) -> bool:
        if not job.period or len(job.times) <= 2 or own_period > _SLOWER * job.period:
            return False
        return fill_gaps(fault.times, scheduled(job.times, job.period, REPORT_LEEWAY), job.period, FAULT_LEEWAY)

    return _only(list(filter(took_slots_of, jobs[:_RIVALS])))


def _only(jobs: Sequence[_Series]) -> _Series | None:
    return jobs[0] if len(jobs) == 1 else None
