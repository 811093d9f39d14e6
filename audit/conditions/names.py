"""The things that cards name. Two cards that name different hosts, mounts or jobs are not one condition."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from audit.conditions.specimens import GIST, Specimen
from audit.conditions.twins import names_from_twins
from audit.conditions.vocabulary import COMMON, PHASES, THINGS

NamedThings = dict[str, frozenset[str]]
"""By kind of thing, those that a card names. Only names of one kind can contradict each other."""


def _compile(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE | re.IGNORECASE | re.MULTILINE)


_THING = "|".join(sorted(THINGS))
_FIELD = _compile(rf"""(?:^[^\w\n]*|[,|{{]\ ?"?|\ (?=\w+=))({_THING})["*]*\ ?[:=：][\ "*]*([^\s,|"\#]+)""")
_QUOTED = _compile(rf"""\b({_THING})\ ["'“«`]([^"'”»`\n]{{1,60}})["'”»`]""")
_TAG = _compile(r"\A\W{0,4}?(?:\w+\ ){0,2}\[([^\]\n\#]{2,40})\]")
# The numbers that a template keeps are names, unless they say which error it was.
_NUMBERED = _compile(r"\b([^\W\d]{2,})[\ =](?:\#|№\ ?|n[r°º]\.?\ ?)?([1-9]\d{0,3})(?!\w) | (\d{1,4})([号號番호])")
_LETTERED = re.compile(r"\b([^\W\d]{3,}) ([A-H])(?![\w'’/&-])")
_ERROR_CODE = _compile(r"https?|status|code|error|return\w*|responded|with|exit(?:ed)?|rc|errno|signal")
_STATUS = _compile(r"\b(?:http|code|status):?\ ([45]\d\d)\b")
_FAILURES = _compile(
    r"(?<![\w.])([0\#])\ (failed|failure|error)s?\b | \b(failed|failure|error)s?[:=]\ ?([0\#])(?!\S*\w)"
)
_SOURCE_LINE = _compile(r"""(?<=",\ )line\ \d+""")
_MOUNT = _compile(
    r"""(?<![\w/:.<>)\#])(?<!\bto\ )/(?!tmp/)[\w-]+(?:/[\w-]+){0,3}(?![\w/\#-]|\.\w)  # a file is one run's detail
    | (?:(?<=\bon\ )|(?<=:\ )|(?<=[(=])|(?<=disk\ )|(?<=mount\ )|(?<=system\ )|^)/(?=[\s,:.)]|$)
    | \b(?-i:[C-H]):(?=[\\\ ])"""
)
_IDENTIFIER = re.compile(r"(?<![\w.-])(?:\d{1,3}(?:\.\d{1,3}){3}|[a-z][a-z0-9]*(?:[-_.][a-z0-9]+|/\d+)*)", re.ASCII)
_NOT_A_THING = _compile(
    r""".*\.(?:py|js|ts|go|rb|java|csv|json|ya?ml|md|txt|log|pdf|gz|zip|xlsx?|html|conf|toml|sql)
    | (?:[a-z]|ipv|utf-?|sha-?|md|tls|http|ec|base|oauth|int|python|co|pm|sev-?)\d+s? | e\.g | i\.e | [a-z]+"""
)
_WORD = re.compile(r"[^\W\d_]{3,}")
_CAPITAL_IN_SENTENCE = re.compile(r"(?<=[\w,;] )[A-ZÀ-ÞА-Я][^\W\d_]{2,}")
_GERMAN = re.compile(r"\b(?:der|die|das|und|ist|nicht)\b")


def names_in(specimens: Sequence[Specimen]) -> list[NamedThings]:
    """What each wording names for certain: by the shape of a word, or because a twin has another word there."""
    return [_by_shape(it) | learnt for it, learnt in zip(specimens, names_from_twins(specimens), strict=True)]


def proper_nouns(specimens: Sequence[Specimen]) -> list[frozenset[str]]:
    """For each wording, the words that its source mostly capitalises, in mid-sentence too. They may be names."""
    texts = [specimen.outline for specimen in specimens]
    if 4 * sum(bool(_GERMAN.search(text)) for text in texts) > len(texts):
        return [frozenset()] * len(texts)  # every noun has a capital
    words = [_WORD.findall(text) for text in texts]
    written = Counter(word for found in words for word in found)
    proper = frozenset(
        word.lower()
        for text in texts
        for word in _CAPITAL_IN_SENTENCE.findall(text)
        if written[word] > written[word.lower()] and word.lower() not in COMMON and not word.isupper()
    )
    return [proper.intersection(map(str.lower, found)) for found in words]


def _by_shape(specimen: Specimen) -> NamedThings:
    found = defaultdict(set)
    for kind, name in _kinds_and_names(specimen):
        found[kind.casefold()].add(name.casefold())
    return {kind: frozenset(names) for kind, names in found.items()}


def _kinds_and_names(specimen: Specimen) -> Iterator[tuple[str, str]]:
    yield from ((f"{field}:", name) for field, name in _FIELD.findall(specimen.masked) if _is_telling(name, specimen))
    if specimen.outage and specimen.terse and specimen.tone.fault > 0.5 and specimen.wording.status != "firing":
        yield "what is down", " ".join(specimen.outage)
    if specimen.terse and specimen.tone.recovery < 0.5:
        for before, what, label, after in _FAILURES.findall(specimen.masked):
            yield f"how many {what or label}", before or after
    if specimen.error and (code := _STATUS.search(specimen.error, 0, 80)):
        yield "status", code[1] if code[1] < "500" else "5xx"
    text = _SOURCE_LINE.sub("", specimen.statement[:GIST])  # a name further on is a passing mention
    yield from _QUOTED.findall(text)
    yield from _LETTERED.findall(text)
    yield from (("[tag]", tag) for tag in _TAG.findall(text) if tag.casefold() not in PHASES)
    yield from (("/mount", path) for path in _MOUNT.findall(text))
    for noun, number, counted, counter in _NUMBERED.findall(text):
        if not _ERROR_CODE.fullmatch(noun):
            yield f"{noun or counter} #", number or counted
    for name in _IDENTIFIER.findall(text.lower()):
        if not _NOT_A_THING.fullmatch(name):
            yield from ((kind, name) for kind in _kinds_of_identifier(name))


def _is_telling(value: str, specimen: Specimen) -> bool:
    """`Disk: /var` names a disk. `Disk: nearly full` and `Sync job: could not log in.` do not."""
    return value.casefold() not in COMMON | PHASES and (specimen.terse or not value.isalpha())


def _kinds_of_identifier(name: str) -> Iterator[str]:
    """Identifiers are of one kind if they look alike: two hosts, two domains, or two with a part in common."""
    if re.search(r"\d$|-[a-z]$", name):
        yield "a host"
    elif re.search(r"\w\w\.[a-z]{2,}$", name):
        yield "a domain"
    parts = re.split("[-_.]", name)
    if len(parts) > 1 and COMMON.isdisjoint(part for part in parts if part[1:]):
        yield f"{parts[0]}-*"
        yield f"*-{parts[-1]}"
