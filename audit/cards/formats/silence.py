"""The tokens with which an agent asks its runtime to deliver nothing. One that reaches a chat has leaked."""

import re
from functools import lru_cache

_TOKEN = re.compile(
    r"""\[(?i:silent|静默|沉默)\] | \bNO_REPLY | \bHEARTBEAT_OK\b
    | \A\W*(?i:silent|no[\ _]reply|静默|沉默)\W*\Z
    | \A\W*(?:NO|NOTHING|SILENT|SILENCE)_[A-Z_]+\W*\Z  # one that the agent made up""",
    re.VERBOSE,
)
_LONGEST_LEAK = 300
"""A longer text has news of its own beside the token."""


def is_short(text: str) -> bool:
    return len(text) <= _LONGEST_LEAK


@lru_cache(maxsize=4096)
def holds_token(text: str) -> bool:
    return is_short(text) and _TOKEN.search(text) is not None
