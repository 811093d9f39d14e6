"""How alike the wordings of one source are, pair by pair.

A score starts as the cosine of two meanings, and each further piece of evidence adds to it or takes from it. The
weights are round numbers, chosen on the tuning sets of `benchmarks/grouping` and, for long cards, on real fleets.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from audit.cards.runs import LONGEST_PAUSE
from audit.conditions.names import NamedThings, names_in, proper_nouns
from audit.conditions.specimens import GIST, Specimen

Scores = NDArray[np.float32]
Flags = NDArray[np.bool_]

SHARED_WORDS = 0.8
SAME_FRAME = 1.0
SAME_OUTAGE = 0.5
BOTH_REPORTS = 0.2
"""Reports on one subject share less than faults do, because their content is new each time."""
REPORTS_OF_ONE_JOB = 0.4
FALSE_ALARM_AND_REPORT = 0.6
"""A harmless card under a banner is still not the job's ordinary report, and is fixed apart from it."""
OTHER_PROPER_NOUNS = 0.5
FAULT_AND_REPORT = 0.25
FAULT_AND_REPORT_ALIKE = 1.0
"""Where few words differ, as in "0 failed" and "2 failed", those few are the news."""
BOILERPLATE = 1.0
"""Two faults look alike merely for opening with their bot's fixed words. This takes that back."""
TWO_TEMPLATES = (0, 0.15, 0.75)
"""A program does not paraphrase itself. By how many signs of a program a wording shows: it repeats; it is terse."""
LONG = 0.15
"""An agent's long texts are all somewhat alike, whatever they are about."""
SAME_LAYOUT = 0.3
ESSAYS = (2.4, 1.1, 0.6)
"""For two long reports that name no job: what words add, what layout adds, and what they must make up for. Their
subjects change from run to run, while a job's headings and turns of phrase stay."""
LONG_FAULTS = (1.5, 0.25)
"""For two long faults, of which the encoder reads only a part: what words add, and what they must make up for."""
PROGRAM_AND_ESSAY = 0.5
"""A short report that comes again word for word is not from the job that writes long ones anew."""
OTHER_ROOM = (0.3, 1.0)
"""For two faults, and for two likely reports. Sure ones never join: a job that gives no name posts to one place."""
OTHER_CHAT = 3.0
UNREAD_MEANING = 0.2
"""Stands in for the cosine where one of the two is a named job's report, which is never embedded."""
NEVER = 1e6
NAMESAKE = 0.25
"""Four pairs that agree on a name outweigh one that does not, so a passing mention cannot break a condition up."""
_LONGEST_OPENING = 16


class Likeness(NamedTuple):
    score: Scores
    rivalry: Scores
    """Positive where two wordings must stay apart, as they name different things; negative where they name the same."""
    terms: dict[str, Scores]
    """What raised the score, by name."""

    def largest_term(self, one: int, other: int) -> str:
        return max(self.terms, key=lambda name: float(self.terms[name][one, other]))


def compare(specimens: Sequence[Specimen], vectors: Scores) -> Likeness:
    """All the specimens are of one source. One that is not embedded has a vector of zeros."""
    of_job = bool(specimens[0].wording.source.job)
    fault, normal, recovery = np.array([it.tone for it in specimens], np.float32).T
    reports, clash = np.outer(normal, normal), np.outer(fault, normal) + np.outer(normal, fault)
    # Two doubtful tones clash by chance. They contrast only if they lean opposite ways.
    contrast = np.sqrt(np.maximum(np.subtract.outer(fault, fault) * -np.subtract.outer(normal, normal), 0))
    words = _word_overlap([it.stems for it in specimens])
    opening = _shared_opening([it.frame for it in specimens])
    frame, outage = _equal([it.frame for it in specimens]), _equal([it.outage for it in specimens])
    repeats = np.array([it.repeats for it in specimens]) | (frame.sum(axis=1) > 1)
    signs = repeats.astype(int) + [it.terse for it in specimens]
    # A job's own name already says much, so another template of it counts for less.
    program = np.sqrt(np.array(TWO_TEMPLATES, np.float32)[signs] / (1 + of_job))
    one_report = _equal([it.headline for it in specimens]) * reports
    loud = np.array([it.debut.claimed != "routine" for it in specimens])
    one_recovers = np.outer(recovery, 1 - recovery) + np.outer(1 - recovery, recovery)

    embedded, long = vectors.any(axis=1), np.minimum([len(it.prose) / GIST for it in specimens], 1)
    room, chat = _equal([it.debut.room for it in specimens]), _equal([it.debut.room.chat_id for it in specimens])
    elsewhere = ~room & ~_cross_posted(specimens) & (not of_job)

    both_long, layout = np.outer(long, long), _word_overlap([it.layout for it in specimens])
    unnamed, long_faults = reports * (not of_job), np.outer(fault, fault) * (both_long == 1)
    by_words, by_layout, by_chance = (weight * both_long * unnamed for weight in ESSAYS)
    by_words, by_chance = by_words + LONG_FAULTS[0] * long_faults, by_chance + LONG_FAULTS[1] * long_faults
    program_and_essay = np.outer(repeats * (1 - long), ~repeats * long)

    together = {
        "meaning": np.where(np.outer(embedded, embedded), vectors @ vectors.T, UNREAD_MEANING),
        "words": (SHARED_WORDS + by_words) * words,
        "frame": SAME_FRAME * frame,
        "outage": SAME_OUTAGE * outage,
        "reports": (REPORTS_OF_ONE_JOB if of_job else BOTH_REPORTS) * reports,
        "layout": (SAME_LAYOUT * (reports + both_long * np.outer(fault, fault)) + by_layout) * layout,
    }
    apart = (
        OTHER_PROPER_NOUNS * _disjoint(proper_nouns(specimens)) * (1 - reports)
        + FAULT_AND_REPORT * clash
        + FALSE_ALARM_AND_REPORT * reports * (loud[:, None] != loud) * (1 - words)
        + FAULT_AND_REPORT_ALIKE * words**2 * contrast
        + BOILERPLATE * opening * (np.outer(fault, fault) + clash)
        + np.outer(program, program) * (1 - one_recovers) * (1 - one_report)
    )
    rivals, namesakes = _compare_names(names_in(specimens))
    # A report in free words mentions another host every day, and is still the same report.
    templated = frame | (opening > 0.25) | (words > 0.5) | (np.minimum.outer(signs, signs) > 0)
    rivalry = np.where(rivals & (templated | (reports < 0.25)), 1, -NAMESAKE * namesakes)
    faulty, healthy = (np.array([it.wording.side == side for it in specimens]) for side in ("fault", "report"))
    rivalry[np.outer(healthy, healthy) & (of_job | elsewhere)] = 0 if of_job else NEVER
    rivalry[np.outer(faulty, healthy) | np.outer(healthy, faulty)] = NEVER
    distance = elsewhere * (np.interp(reports, (0, 1), OTHER_ROOM) + OTHER_CHAT * ~chat)
    distance += LONG * both_long * (1 - reports * of_job) + by_chance
    distance += PROGRAM_AND_ESSAY * unnamed * (program_and_essay + program_and_essay.T)
    score = sum(together.values()) - apart * ~(frame | outage) - distance
    return Likeness(score.astype(np.float32), rivalry.astype(np.float32), together)


def _cross_posted(specimens: Sequence[Specimen]) -> Flags:
    """Which pairs began with the same text at the same time: one card that was sent to two rooms."""
    times = np.array([it.debut.at for it in specimens])
    same_text = _equal([(it.wording.template, it.debut.figures) for it in specimens])
    cross_posted: Flags = same_text & (abs(times[:, None] - times) <= LONGEST_PAUSE)
    return cross_posted


def _word_overlap(stems: Sequence[Collection[str]]) -> Scores:
    """The cosine of the wordings' words, with rare words weighing most."""
    holds = _incidence(stems)
    weighted = holds * np.log1p((len(stems) + 5) / (holds.sum(axis=0) + 1), dtype=np.float32)
    unit = weighted / np.maximum(np.linalg.norm(weighted, axis=1, keepdims=True), 1e-6)
    return np.asarray(unit @ unit.T, np.float32)


def _shared_opening(frames: Sequence[Sequence[str]]) -> Scores:
    """How much of the shorter of two wordings is an opening that both have. One or two words are chance."""
    shared = np.zeros((len(frames), len(frames)), np.float32)
    for length in range(3, _LONGEST_OPENING):
        shared[_equal([frame[:length] if len(frame) >= length else None for frame in frames])] = length
    lengths = np.array([max(len(frame), 1) for frame in frames], np.float32)
    return np.asarray(shared / np.minimum.outer(lengths, lengths), np.float32)


def _compare_names(names: Sequence[NamedThings]) -> tuple[Flags, Flags]:
    """Which pairs each name a thing that the other lacks, of one kind; and which name a thing in common."""
    differ, agree = np.zeros((2, len(names), len(names)), bool)
    holders = defaultdict(list)
    for row, named in enumerate(names):
        for kind in named:
            holders[kind].append(row)
    for kind, rows in holders.items():
        if len(rows) > 1:
            holds = _incidence([names[row][kind] for row in rows])
            shared = holds @ holds.T
            differ[np.ix_(rows, rows)] |= shared < np.minimum.outer(shared.diagonal(), shared.diagonal())
            agree[np.ix_(rows, rows)] |= shared > 0
    return differ, agree


def _disjoint(sets: Sequence[Collection[str]]) -> Flags:
    """Which pairs both hold something, and nothing in common."""
    holds = _incidence(sets)
    disjoint: Flags = np.outer(holds.any(axis=1), holds.any(axis=1)) & (holds @ holds.T == 0)
    return disjoint


def _incidence(sets: Sequence[Collection[str]]) -> Scores:
    """A row for each set and a column for each item, with 1 where the set holds the item."""
    columns = {item: column for column, item in enumerate(sorted(set().union(*sets)))}
    holds = np.zeros((len(sets), len(columns)), np.float32)
    for row, items in enumerate(sets):
        holds[row, [columns[item] for item in items]] = 1
    return holds


def _equal(keys: Sequence[Hashable]) -> Flags:
    """Which pairs have the same key. An empty key equals no other."""
    first: dict[Hashable, int] = {}
    numbers = np.array([first.setdefault(key, row) if key else row for row, key in enumerate(keys)])
    equal: Flags = numbers[:, None] == numbers
    return equal
