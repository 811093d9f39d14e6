"""The things that cards name. Two cards that name different hosts, mounts or jobs are never one condition."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from audit.conditions.specimens import Specimen
from audit.conditions.vocabulary import COMMON, PHASES

Names = dict[str, frozenset[str]]
"""By kind of thing, those that a card names."""

_FIELDS = """host(?:name)?|server|node|instance|service|unit|job|task|workflow|pipeline|monitor|check|name|site|app|device
    |sensor|container|pod|queue|topic|database|db|table|mount(?:point)?|volume|pool|disk|env(?:ironment)?|namespace|cluster
    |repo(?:sitory)?|project|location|target|хост|сервер|сервис|主机|服务"""
_FIELD = re.compile(
    rf"""(?:^\W*|[,|{{]\ ?"?|\ (?=\w+=))({_FIELDS})["*]*\ ?[:=：][\ "*]*([^\s,|"#]+)""", re.I | re.M | re.X
)
_QUOTED = re.compile(rf"""\b({_FIELDS}|cron|script|alert|rule)\ ["'“«`]([^"'”»`\n]{{1,60}})["'”»`]""", re.I | re.X)
_TAG = re.compile(r"\A\W{0,4}?\[([^\]\n#]{2,40})\]")
_NUMBERED = re.compile(r"([^\W\d]{2,})[ =](?:#|№ ?|n[r°º]\.? ?)?([1-9]\d{0,3})(?!\w)|()(\d{1,4})[号號番호]", re.I)
_ERROR_CODE = re.compile(r"https?|status|code|error|return\w*|responded|with|exit(?:ed)?|rc|errno|signal|line")
_PATH = re.compile(r"(?<![\w/:.<>)#])/(?:[\w.-]*\w(?:/[\w.-]*\w)*|(?=[\s,:.]|$)(?<![#%\d] /)(?! #))|\b[C-H]:(?=[\\ ])")
_IDENTIFIER = re.compile(r"(?<![\w.-])(?:\d{1,3}(?:\.\d{1,3}){3}|[a-z][a-z0-9]*(?:[-_.][a-z0-9]+|/\d+)*)", re.I | re.A)
_FILE = re.compile(r".*\.(?:py|js|ts|go|rb|java|csv|json|ya?ml|md|txt|log|pdf|gz|zip|xlsx?|html|conf|toml|sql)")
_NOT_A_HOST = re.compile(
    r"(?:[a-z]|ipv|utf-?|sha-?|md|tls|http|h|ec|x|base|oauth|int|python|co|pm|sev-?|k)\d+s?|e\.g|i\.e"
)
_DETAIL = re.compile(r"\b(?:reason|error|err|cause|exception|traceback|stderr)\b\W{0,3}[:=(]", re.I)
_PROPER = re.compile(r"(?<=[\w,;] )[A-ZÀ-ÞА-Я][^\W\d_]{2,}")
_WORD = re.compile(r"[^\W\d_]{3,}")
_GERMAN = re.compile(r"\b(?:der|die|das|und|ist|nicht)\b")
_OWNS = frozenset(["of", "for", "on", "job", "task", "backup", "sync", "host", "service", "site"])
"""In a normal report, only the word after one of these, or the first word, says whose report it is."""


def names_in(specimens: Sequence[Specimen]) -> list[Names]:
    """What each card names for certain: by the shape of a word, or because a twin card has another word there."""
    rivals = _rivals(specimens)
    return [_shaped(specimen) | _among(rivals, specimen) for specimen in specimens]


def proper_nouns(specimens: Sequence[Specimen]) -> list[frozenset[str]]:
    """Words that this source capitalises in mid-sentence and never writes in lower case."""
    texts = [specimen.outline for specimen in specimens]
    if 4 * sum(bool(_GERMAN.search(text)) for text in texts) > len(texts):
        return [frozenset()] * len(texts)  # every noun has a capital
    words = [_WORD.findall(text) for text in texts]
    written = Counter(word for found in words for word in found)
    proper = {
        word.lower()
        for text in texts
        for word in _PROPER.findall(text)
        if written[word] > written[word.lower()] and word.lower() not in COMMON and not word.isupper()
    }
    return [frozenset(proper.intersection(map(str.lower, found))) for found in words]


def _shaped(specimen: Specimen) -> Names:
    found: dict[str, set[str]] = defaultdict(set)
    for kind, name in _find_shaped(specimen):
        found[kind.casefold()].add(name.casefold())
    return {kind: frozenset(names) for kind, names in found.items()}


def _find_shaped(specimen: Specimen) -> Iterator[tuple[str, str]]:
    yield from _FIELD.findall(specimen.masked)
    # An error's own text names files and addresses that change while the outage stays the same.
    first, *_ = _DETAIL.split(specimen.outline, maxsplit=1)
    text = first if len(first) > 12 else specimen.outline
    yield from _QUOTED.findall(text)
    yield from (("tag", tag) for tag in _TAG.findall(text) if tag.casefold() not in PHASES)
    for noun, number, _, counted in _NUMBERED.findall(text):
        if not _ERROR_CODE.fullmatch(noun.lower()):
            yield f"{noun} #", f"{noun} {number or counted}"
    yield from (("path", path) for path in _PATH.findall(text))
    for name in _IDENTIFIER.findall(text):
        yield from ((kind, name) for kind in _kinds(name.lower()))


def _kinds(name: str) -> Iterator[str]:
    """Names are rivals if they look alike: two hosts, two domains, or two names with a part in common."""
    if name.isalpha() or _FILE.fullmatch(name) or _NOT_A_HOST.fullmatch(name):
        return
    if re.search(r"\d$|-[a-z]$", name):
        yield "host"
    elif re.search(r"\w\w\.[a-z]{2,}$", name):
        yield "domain"
    parts = re.split("[-_.]", name)
    if len(parts) > 1 and not COMMON.intersection(parts):
        yield f"{parts[0]}-*"
        yield f"*-{parts[-1]}"


def _rivals(specimens: Sequence[Specimen]) -> dict[str, set[str]]:
    """For each word that has a rival, the gaps in which it stands: `Service _ is down` holds nginx and redis."""
    fillers: dict[str, set[str]] = defaultdict(set)
    for words, fault in {(it.headline, it.tone.normal < 0.7) for it in specimens if it.tone.recovery < 0.5}:
        for start, end in _gaps(words):
            if fault or start == 0 or words[start - 1] in _OWNS:
                fillers[" ".join((*words[:start], "_", *words[end:]))].add(" ".join(words[start:end]))
    gaps: dict[str, set[str]] = defaultdict(set)
    for gap, names in fillers.items():
        # A wider gap than needed has fillers that start or end alike.
        if len({name.split()[0] for name in names}) > 1 and len({name.split()[-1] for name in names}) > 1:
            for name in names:
                gaps[name].add(gap)
    return gaps


def _gaps(words: Sequence[str]) -> Iterator[tuple[int, int]]:
    for start in range(min(len(words), 16)):
        for end in range(start + 1, min(start + 3, len(words)) + 1):
            if words[end - 1] in COMMON or words[end - 1] in PHASES or words[end - 1] == "#":
                break
            if len(words) - (end - start) >= max(2, end - start + 1):
                yield start, end


def _among(rivals: dict[str, set[str]], specimen: Specimen) -> Names:
    words = specimen.frame
    found: dict[str, set[str]] = defaultdict(set)
    for name in {" ".join(words[start : start + size]) for size in (1, 2, 3) for start in range(len(words))}:
        for gap in rivals.get(name, ()):
            found[gap].add(name)
    return {gap: frozenset(names) for gap, names in found.items()}
