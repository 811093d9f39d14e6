"""The result of one check."""

from dataclasses import dataclass
from typing import Literal

Health = Literal["ok", "note", "warning", "failed"]


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    status: Health
    detail: str
    """What was found and, if it is not ok, the fix."""
