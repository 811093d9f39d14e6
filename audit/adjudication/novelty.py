"""Whether a card says something that other cards did not. This compares words; what they deserve is a model's call."""

import re
from collections.abc import Iterator, Mapping, Set
from functools import lru_cache

from audit.cards.wording import SLOT, word
from audit.conditions.vocabulary import COMMON, PHASES
from audit.model.cards import Card

Saying = tuple[str, ...]
"""A line's words and signs in order, without its figures, markup or filler."""

_WORD = re.compile(r"[\u2e80-\ud7ff]|[^\W_\u2e80-\ud7ff]+")
_WORD_OR_SIGN = re.compile(rf"{SLOT.pattern}|{_WORD.pattern}|[\u2600-\u27bf\U0001f300-\U0001faff]")
_SENTENCE_END = re.compile(r"(?<=\w{3}[.!]) +|(?<=。)")
_FILLER = frozenset({"a", "an", "the", "is", "are", "still", "again"})
_FEWEST_WORDS = 3
_STEM = 5


def sayings(template: str) -> set[Saying]:
    return {_saying(statement) for _, statement in _statements(template)}


@lru_cache(maxsize=1024)
def sentences(body: str) -> Mapping[Saying, str]:
    """A card's sentences, by what they say."""
    return {_saying(word(it).template): it for _, it in _statements(_SENTENCE_END.sub("\n", body))}


def new_lines(card: Card, known: Set[Saying]) -> dict[int, str]:
    """By index, the lines of a card's body that say none of the known things."""
    return {index: it for index, it in _statements(card.body) if _saying(word(it).template) not in known}


def _statements(text: str) -> Iterator[tuple[int, str]]:
    """Each line that says anything, by index. A short one comes with the line above, which gives its subject."""
    above = ""
    for index, line in enumerate(text.splitlines()):
        if _saying(line):
            is_short = sum(map(str.isalpha, _saying(SLOT.sub("", word(line).template)))) < _FEWEST_WORDS
            yield index, f"{above}\n{line}".strip() if is_short else line
            above = line


def _saying(template: str) -> Saying:
    return tuple(it.removesuffix("s") for it in _WORD_OR_SIGN.findall(template.casefold()) if it not in _FILLER)


@lru_cache(maxsize=8192)
def stems(text: str) -> frozenset[str]:
    """The beginnings of the words that say what a text is about."""
    words = _WORD.findall(SLOT.sub(" ", text.casefold()))
    return frozenset(
        it.removesuffix("s")[:_STEM] for it in words if it.isalpha() and it not in COMMON and it not in PHASES
    )


def is_about(line: str, known: Set[str]) -> bool:
    """Whether a line is mostly made of the known stems, as a model's rewording of one fault is."""
    own = stems(line)
    return bool(own) and 2 * len(own & known) >= len(own)


@lru_cache(maxsize=8192)
def words(text: str) -> frozenset[str]:
    """All of them, since "not" and "0" are news too, and the signs that stand for words."""
    return frozenset(it for it in _saying(SLOT.sub(" ", text)) if it == "0" or not any(map(str.isdigit, it)))


@lru_cache(maxsize=65536)
def likeness(one: str, other: str) -> float:
    """The share of their stems that two texts have in common."""
    mine, theirs = stems(one), stems(other)
    shared = len(mine & theirs)
    return shared / (len(mine) + len(theirs) - shared or 1)
