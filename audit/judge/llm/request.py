"""What is asked of an LLM and how that can fail, whatever carries the words."""

import json
from abc import ABC, abstractmethod
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from pydantic import BaseModel

Shape = TypeVar("Shape", bound=BaseModel)
_BYTES_TO_A_TOKEN = 3.5


@dataclass
class Failure(Exception):
    reason: str
    """For the owner."""
    correction: str | None = None
    """What to tell the model, where its answer was at fault."""
    retry: bool = True
    fatal: bool = False
    """Every other request would fail too."""
    pause: float = 0


def misshapen() -> Failure:
    return Failure("Its reply did not fit the schema.", "Answer with one JSON object in the shape given.")


class Request(ABC, Generic[Shape]):
    """It may be sent again, for the part that a reply left open."""

    instructions: str
    shape: type[Shape]
    failure: Failure | None = None
    """Why it was given up."""

    @abstractmethod
    def data(self) -> object:
        """What others wrote. It travels as JSON, apart from the instructions."""

    @abstractmethod
    def take(self, reply: Shape) -> None:
        """Keep what is sound. Raises Failure if that is not everything."""


@dataclass
class Spending:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class Channel(Protocol):
    """The way to an LLM: a server or a program."""

    @property
    def place(self) -> str:
        """Where the text goes, to follow the LLM's name in a sentence."""

    def open(self) -> AbstractAsyncContextManager[Any]:
        """Raises Failure if nothing can be sent."""

    async def ask(self, instructions: str, data: str, shape: type[Shape], tally: Spending) -> Shape:
        """One call, whose tokens it adds to the tally. Raises Failure."""


def as_json(data: object) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def estimate_tokens(text: str) -> int:
    return round(len(text.encode()) / _BYTES_TO_A_TOKEN)
