"""Names that only a twin card gives away: `Service nginx is down` beside `Service redis is down`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from audit.conditions.specimens import Specimen, tokens
from audit.conditions.vocabulary import COMMON, PHASES, THINGS

_LONGEST_NAME = 3
_WITHIN = 16
"""A card says what it is about within this many words of a line."""
_OWNS = THINGS | {"of", "for", "on", "at", "in", "backup", "sync", "deploy", "release", "import", "export"}
"""The word after one of these says whose news it is."""
_LOWER_CASE = re.compile(r"(?<![\w./-])[a-zß-ÿа-яё]+(?![\w/-]|\.\w)")


def names_from_twins(specimens: Sequence[Specimen]) -> list[dict[str, frozenset[str]]]:
    """For each wording, by gap (`service _ is down`), the words of that gap that it holds anywhere in its text."""
    gaps_of = _contested_gaps(specimens)
    found = []
    for specimen in specimens:
        names = defaultdict(set)
        for start, end in _spans(len(specimen.frame)):
            name = specimen.frame[start:end]
            for gap in gaps_of.get(name, ()):
                names[gap].add(" ".join(name))
        found.append({gap: frozenset(held) for gap, held in names.items()})
    return found


def _contested_gaps(specimens: Sequence[Specimen]) -> dict[tuple[str, ...], list[str]]:
    """For each name, the gaps in which another name also stands."""
    ordinary = {word for specimen in specimens for word in _LOWER_CASE.findall(specimen.outline)}
    fillers = defaultdict(set)
    for specimen in specimens:
        # In a model's prose, twins differ by a synonym. Only a word that is never in lower case is a name there.
        for gap, name in _gaps(specimen):
            if _by_program(specimen) or ordinary.isdisjoint(name):
                fillers[gap].add(name)
    gaps_of = defaultdict(list)
    for gap, names in fillers.items():
        # If all the names start or end alike, a narrower gap holds what differs.
        if len({name[0] for name in names}) > 1 and len({name[-1] for name in names}) > 1:
            for name in names:
                gaps_of[name].append(gap)
    return gaps_of


def _gaps(specimen: Specimen) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each way to blank a few words that might be a name: the words around them, and the words themselves."""
    fault, _, recovery = specimen.tone
    if recovery > 0.5 or specimen.error or (fault < 0.3 and specimen.wording.source.job):
        return
    has_id = "‹id›" in specimen.wording.template.partition("\n")[0]
    lines = [specimen.headline]
    if _by_program(specimen):
        lines += map(tokens, specimen.statement.splitlines()[1:3])
    for number, words in enumerate(lines):
        for start, end in _spans(min(len(words), _WITHIN)):
            name, before, after = words[start:end], words[:start], words[end:]
            if len(before + after) <= max(len(name), 1 - number) or not _could_be_a_name(name):
                continue
            # Other words are a report's content, an outage's error text, or the details of one order or visitor.
            anywhere = fault > 0.25 and not specimen.outage and not (has_id and "#" in before)
            leads = number == 0 and (not before or (specimen.outage is not None and name[0] in specimen.outage))
            if anywhere or leads or _OWNS.intersection(before[-1:]):
                yield " ".join((*before, "_", *after)), name


def _by_program(specimen: Specimen) -> bool:
    return specimen.terse or (specimen.repeats and not specimen.wording.source.job)


def _could_be_a_name(words: Sequence[str]) -> bool:
    return COMMON.isdisjoint(words) and PHASES.isdisjoint(words) and "#" not in words


def _spans(length: int) -> Iterator[tuple[int, int]]:
    for start in range(length):
        for end in range(start + 1, min(start + _LONGEST_NAME, length) + 1):
            yield start, end
