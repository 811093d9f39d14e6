"""The errors that an owner is meant to read. Each message names the cause and the fix."""

from collections.abc import Iterable
from difflib import get_close_matches


class AuditError(Exception):
    """The work could not be done. The command line exits with status 1."""


class UsageError(AuditError):
    """An argument makes no sense. The command line exits with status 2."""


def nearest(word: str, choices: Iterable[str]) -> str:
    """A sentence that suggests the choice closest to a mistyped word, or nothing if none is close."""
    by_folded = {choice.casefold(): choice for choice in choices}
    match = get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.5)
    return f" Did you mean {by_folded[match[0]]!r}?" if match else ""
