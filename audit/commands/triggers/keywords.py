"""Triggers: the words and patterns that the owner supplies, and the alarm words that the fleet uses."""

import re
import time
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import prod
from pathlib import Path

import regex

from audit.cards import markers as m
from audit.errors import AuditError, UsageError
from audit.home.config import Markers
from audit.model.conditions import Judged
from audit.text.files import read_text
from audit.text.phrases import clip

PATTERN_MARK = "re:"
SECONDS_PER_CARD = 1
SECONDS_PER_TRIGGER = 20
_MOST_REPEATS = 100_000
_LEAD_IN = 30
_LETTER = r"[^\W_\u2e80-\ud7ff]"  # CJK has no spaces, so a word there may touch its neighbours
_INVISIBLE = re.compile("[\ufe0e\ufe0f\u200b\ufeff]")
_QUOTED = re.compile(r'["“]([^"“”]+)["”]')
_SIGNS = m.CRITICAL_SIGNS + m.WARNING_SIGNS + "🟠❗❕‼🛑⛔🆘🚩💥🟥🟨"
_WORDS = [
    *m.CRITICAL_WORDS,
    *m.WARNING_WORDS,
    *m.ERROR_WORDS,
    *m.FAILED_WORDS,
    *("alert", "alarm", "fatal", "incident", "failed", "failure", "down", "outage", "firing", "problem"),
]


class Runaway(Exception):
    """A pattern used up its time."""


@dataclass(frozen=True, slots=True)
class Trigger:
    text: str
    """As it was written, less the spaces and quotes around it."""
    supplied: bool
    pattern: "regex.Pattern[str]"

    @property
    def is_pattern(self) -> bool:
        return self.text.lower().startswith(PATTERN_MARK)

    def search(self, texts: Sequence[str]) -> list[int]:
        """The places of the texts that it matches. Raises Runaway."""
        if not self.is_pattern:
            return [place for place, text in enumerate(texts) if self.pattern.search(text)]
        deadline, found = time.monotonic() + SECONDS_PER_TRIGGER, []
        for place, text in enumerate(texts):
            try:
                if self.pattern.search(text, timeout=SECONDS_PER_CARD):
                    found.append(place)
            except (TimeoutError, MemoryError):
                raise Runaway(f"it ran for over {SECONDS_PER_CARD} s on one card") from None
            if time.monotonic() > deadline:
                raise Runaway(f"it had searched only {place + 1:,} cards after {SECONDS_PER_TRIGGER} s")
        return found

    def excerpt(self, text: str) -> str:
        """From shortly before the match, in a text that `search` has matched."""
        text = searchable(text)
        start = found.start() if (found := self.pattern.search(text)) else 0
        begin = max(text.rfind("\n", 0, start) + 1, start - _LEAD_IN)
        return "…" * (begin > 0) + text[begin:]


def searchable(text: str) -> str:
    """One spelling for what looks the same: ⚠ with and without its selector, é as one character or as two."""
    return _INVISIBLE.sub("", unicodedata.normalize("NFC", text)).replace("’", "'")


def supplied_triggers(arguments: Iterable[str], files: Iterable[Path]) -> list[Trigger]:
    try:
        triggers = [_parse(argument) for argument in arguments]
    except ValueError as error:
        raise UsageError(str(error)) from None
    for path in files:
        triggers += _read(path)
    distinct: dict[str, Trigger] = {}
    for trigger in triggers:
        distinct.setdefault(_identity(trigger), trigger)
    return list(distinct.values())


def fleet_triggers(cards: Iterable[Judged], markers: Markers, supplied: Iterable[Trigger]) -> list[Trigger]:
    """The known alarm words and signs that occur in the cards, and the owner's markers; less those in `supplied`."""
    # Cards of one wording, wrapper and banner hold the same words, so one of them speaks for all.
    kinds = {(it.card.wording.id, it.card.text.replace(it.card.body, "")): it.card for it in cards}
    known = re.compile(rf"[{_SIGNS}]|(?<!{_LETTER})(?:{'|'.join(_WORDS)})(?!{_LETTER})")
    found = {word for card in kinds.values() for word in known.findall(searchable(card.text).lower())}
    words = sorted(found | {searchable(it).strip().lower() for it in markers.critical + markers.warning} - {""})
    taken = set(map(_identity, supplied))
    return [Trigger(word, False, _literal(word)) for word in words if word not in taken]


def _read(path: Path) -> list[Trigger]:
    triggers = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        # `#urgent` is a hashtag, and `# urgent` a comment.
        if searchable(line).split()[:1] not in ([], ["#"]):
            try:
                triggers.append(_parse(line))
            except ValueError as error:
                raise AuditError(f"{path}, line {number}: {error}") from None
    if not triggers:
        raise AuditError(f"{path} holds no trigger. Write one keyword or one `{PATTERN_MARK}` pattern to a line.")
    return triggers


def _parse(written: str) -> Trigger:
    text = searchable(written).strip()
    text = quoted[1].strip() if (quoted := _QUOTED.fullmatch(text)) else text
    is_pattern = text.lower().startswith(PATTERN_MARK)
    body = text[len(PATTERN_MARK) :].strip() if is_pattern else " ".join(text.split())
    if not body:
        raise ValueError("A trigger is empty, and would match every card. Give a keyword or a pattern.")
    return Trigger(PATTERN_MARK + body, True, _compile(body)) if is_pattern else Trigger(body, True, _literal(body))


def _literal(words: str) -> "regex.Pattern[str]":
    """Whole words, so that `down` does not fire on `download`."""
    before = f"(?<!{_LETTER})" if re.match(_LETTER, words[0]) else ""
    after = f"(?!{_LETTER})" if re.match(_LETTER, words[-1]) else ""
    return regex.compile(before + r"\s+".join(map(regex.escape, words.split())) + after, regex.IGNORECASE)


def _compile(pattern: str) -> "regex.Pattern[str]":
    # Counted repeats are unrolled when the pattern is compiled, where no timeout applies.
    of_groups = prod(int(times) or 1 for times in re.findall(r"\)\{(\d+)", pattern))
    of_characters = max((int(times) or 1 for times in re.findall(r"(?<!\))\{(\d+)", pattern)), default=1)
    if of_groups * of_characters > _MOST_REPEATS:
        raise ValueError(f"The pattern {clip(pattern, 60)!r} repeats more than any card is long. Use smaller counts.")
    try:
        return regex.compile(pattern, regex.IGNORECASE | regex.MULTILINE)
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(
            f"{clip(pattern, 60)!r} is not a valid pattern: {error}. Correct it, or drop `{PATTERN_MARK}` to match it "
            "as text."
        ) from None


def _identity(trigger: Trigger) -> str:
    return trigger.text if trigger.is_pattern else trigger.text.lower()
