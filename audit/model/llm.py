"""What an LLM has said about conditions."""

from typing import NamedTuple

from audit.model.cards import Grade


class Description(NamedTuple):
    """A condition in an LLM's own words. Any of them may be missing."""

    headline: str = ""
    reason: str = ""
    next_step: str = ""


class KnownCondition(NamedTuple):
    """A condition as an LLM is reminded of it, by its newest card."""

    id: str
    headline: str
    grade: Grade
    room: int
    at: str
    opening: str
