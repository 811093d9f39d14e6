"""What grouping knows about a wording: its tone, and its text with the incidental parts left out."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from audit.archive.specimens import Debut
from audit.cards.wording import COUNT, SLOT, SPAN, STATE
from audit.conditions.vocabulary import COMMON, PHASES, RECOVERED, THINGS, UP_OR_DOWN
from audit.model.cards import GRADES, Grade, Reading, Wording

_LONGEST = 1500
"""What a card is about shows within this many characters."""
GIST = 300
"""So much is embedded. More costs time and tells no more."""
_LINE_OPENING = re.compile(r"\W*(?:[\u2e80-\ud7ff]{1,2}|\w+)?")
_STAND_INS = {STATE: "5", COUNT: "5", SPAN: "5 min"}
_SIGNS = "✅❌⚠🔴🟢🟡"
# A longer item is a sentence, and one with a label or a sign has news of its own.
_LIST_ITEM = re.compile(rf"\n[ \t]*(?:[-–—•·*▪◦]|#[.)]|# ?[×x])(?: +(?:[^\s:={_SIGNS}]+|\S+: #\S*)){{1,5}} *(?=\n|\Z)")
_ADDRESS_LINE = re.compile(r"\n[-•* ]*\d{1,3}(?:\.\d{1,3}){3}\b.{0,30}(?=\n|\Z)")
_ITEM = r"[\w.@/+-]+"
_PHRASE = rf"{_ITEM}(?: {_ITEM})?"
_INLINE_LIST = re.compile(rf"^(.+: )(?:{_ITEM}, {_ITEM}|{_PHRASE}(?:, {_PHRASE}){{2,}})$", re.MULTILINE)
_LONE_ITEM = re.compile(rf"^(.+: ){_PHRASE}$", re.MULTILINE)
# "1 day", "3m 10s" and "512 MB" are the same wording as "2 days", "50s" and "1.2 GB".
_QUANTITY = re.compile(r"#(?: ?(?:[kmgt]i?b?|b|ms|[dhs]|(?:sec|second|min|minute|hr|hour|day)s?)\b(?: #)?)+", re.I)
_PLURAL = re.compile(r"(# [a-z]+)s\b")
_ASIDE = re.compile(
    r"""(?<![\w.+-])(?!root@)[\w.+-]+@[\w-]+\.(?!service)[\w.]+  # somebody's address
    | \b(?:user(?:name)?|author|by|via|top\ process)(?:[:=]\ ?|\ )[^\s,;)]+""",
    re.VERBOSE | re.IGNORECASE,
)
_ERROR_TEXT = re.compile(r"\b(?:reason|error|err|cause|exception|traceback|stderr)\b\W{0,3}[:=(]", re.IGNORECASE)
_RUN_FAILED = re.compile(r"\W{0,4}Cron (?:watchdog )?'[^\n]+?' (?:script )?failed[:\s]+(?:RuntimeError: )?(?=\S)")
_CJK = "\u2e80-\ud7ff"
_TOKEN = re.compile(rf"[{_CJK}#{_SIGNS}]|[^\W{_CJK}]+(?:[-./'’][^\W{_CJK}]+)*")
_SENTENCE_END = re.compile(r"\n|(?<=\w{3})[.!](?:\s|$)|。")


class Tone(NamedTuple):
    """How likely a wording is to report a fault, a normal run or a recovery. The three add up to 1."""

    fault: float
    normal: float
    recovery: float


@dataclass(frozen=True)
class Specimen:
    wording: Wording
    tone: Tone
    repeats: bool
    """Whether it has several cards, which suggests that a program wrote it and not a model."""
    debut: Debut
    lead_ins: frozenset[str] = frozenset()
    """Words such as `Low stock: `, which its source follows with a list."""

    @cached_property
    def error(self) -> str | None:
        """What follows the scheduler's fixed opening, where that says that a run failed."""
        opening = _RUN_FAILED.match(self.wording.template) if self.wording.status == "failed" else None
        return self.wording.template[opening.end() :] if opening else None

    @cached_property
    def text(self) -> str:
        return (self.error or self.wording.template)[:_LONGEST]

    @cached_property
    def prose(self) -> str:
        return as_prose(self.text)

    @cached_property
    def gist(self) -> str:
        """What is embedded. A long card opens alike whatever went wrong, so there it starts at the deciding line."""
        if self.wording.side == "report" or self.error or not is_long(self.wording):
            return self.prose[:GIST]
        lines = self.wording.template.splitlines()
        return as_prose("\n".join(lines[min(self.debut.line, len(lines) - 1) :]))[:GIST]

    @cached_property
    def layout(self) -> frozenset[str]:
        """How its lines open: their marks, and their first word. Empty for a card of a line or two."""
        lines = [line for line in self.masked.splitlines() if line.strip()]
        return frozenset(opening[0] for line in lines if (opening := _LINE_OPENING.match(line)) and len(lines) > 2)

    @cached_property
    def masked(self) -> str:
        """The template with `#` for every slot and its unit."""
        return _PLURAL.sub(r"\1", _QUANTITY.sub("#", SLOT.sub("#", self.text)))

    @cached_property
    def outline(self) -> str:
        """The masked template without its lists and without asides, such as who did it."""
        text = _INLINE_LIST.sub(r"\1", _LIST_ITEM.sub("", _ADDRESS_LINE.sub("", self.masked)))
        if self.lead_ins:
            text = _LONE_ITEM.sub(lambda line: line[1] if line[1] in self.lead_ins else line[0], text)
        return _ASIDE.sub("", text).strip()

    @cached_property
    def frame(self) -> tuple[str, ...]:
        return tuple(word for word in tokens(self.outline) if word != "still")

    @cached_property
    def terse(self) -> bool:
        """Whether it reads like a log line: short, and no sentence."""
        return len(self.frame) <= 30 and not self.outline.endswith((".", "!", "?", "。"))

    @cached_property
    def headline(self) -> tuple[str, ...]:
        """The words of the statement's first line or sentence."""
        return tokens(_SENTENCE_END.split(self.statement, maxsplit=1)[0])

    @cached_property
    def statement(self) -> str:
        """The outline up to an error's own text, whose files and addresses change while the fault stays the same."""
        found = _ERROR_TEXT.search(self.outline, 12)
        return self.outline[: found.start()] if found else self.outline

    @cached_property
    def outage(self) -> tuple[str, ...] | None:
        """What the headline calls down or up again, or the title of a firing or resolved alert."""
        if self.wording.status in ("firing", "resolved"):
            return self.headline
        before, *after = UP_OR_DOWN.split(" ".join(self.headline), maxsplit=1)
        if self.error or not after:
            return None
        # In "Service down: nginx" the subject comes last.
        return next((words for words in map(_telling, (before, *after)) if not THINGS.issuperset(words)), None)

    @cached_property
    def stems(self) -> frozenset[str]:
        return stems_of(self.text)


@lru_cache(maxsize=2048)
def stems_of(template: str) -> frozenset[str]:
    """The beginnings of its telling words, and pairs of characters where a script has no spaces."""
    words = [word for word in tokens(as_prose(template)) if word not in COMMON and not word.isdecimal()]
    parts = [part for word in words for part in re.split("[-_./'’]", word)]
    pairs = {a + b for a, b in pairwise(words) if len(a) == len(b) == 1}
    return frozenset(pairs | {part[:5].removesuffix("s") for part in parts if part[1:] and part not in COMMON})


def is_long(wording: Wording) -> bool:
    return len(wording.template) > GIST


def as_prose(template: str) -> str:
    """A template as an encoder can read it."""
    return SLOT.sub(lambda slot: _STAND_INS.get(slot[0], ""), template[:_LONGEST])


def tokens(text: str) -> tuple[str, ...]:
    """Words in lower case. A name with dots or dashes is one word, and so is each CJK character."""
    return tuple(_TOKEN.findall(text.casefold()))


def title_of(template: str) -> str:
    """What a job's reports and its faults may share: the first of several lines, or else the whole template."""
    first, *rest = template.split("\n", 3)
    return first if len(rest) > 2 and len(tokens(first)) > 1 else template


def _telling(text: str) -> tuple[str, ...]:
    return tuple(word for word in tokens(text) if word not in COMMON and word not in PHASES and word[0].isalnum())


def with_lists_known(specimens: Sequence[Specimen]) -> list[Specimen]:
    """A list of one item looks like any other news, until a wording beside it shows a longer list in that place."""
    lead_ins = frozenset(words for it in specimens for words in _INLINE_LIST.findall(it.masked))
    return [
        replace(it, lead_ins=lead_ins) if lead_ins.intersection(_LONE_ITEM.findall(it.masked)) else it
        for it in specimens
    ]


def specimen_of(wording: Wording, readings: Sequence[tuple[Reading, int]], debut: Debut) -> Specimen:
    """`readings` are those of the wording's cards, each with its number of cards."""
    return Specimen(wording, _tone(wording, readings), sum(cards for _, cards in readings) > 1, debut)


def _tone(wording: Wording, readings: Sequence[tuple[Reading, int]]) -> Tone:
    if wording.status == "resolved":
        return Tone(0, 0, 1)
    if wording.status in ("firing", "disabled"):
        return Tone(1, 0, 0)
    weights: dict[Grade, float] = defaultdict(float)
    for reading, cards in readings:
        weights[reading.grade] += cards * reading.confidence
        others = (reading.plausible if len(reading.plausible) > 1 else set(GRADES)) - {reading.grade}
        for grade in others:
            weights[grade] += cards * (1 - reading.confidence) / len(others)
    fault, normal, recovery = weights["act"] + weights["watch"], weights["fyi"], weights["resolved"]
    if wording.status == "failed":
        fault += 2 * sum(weights.values())
    # Judges mix up "it works" and "it works again", and only the second belongs with a fault.
    shift = normal / 2 if RECOVERED.search(wording.template[:_LONGEST]) else -recovery / 3
    total = fault + normal + recovery
    return Tone(fault / total, (normal - shift) / total, (recovery + shift) / total)
