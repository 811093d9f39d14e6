"""Checking what another reader wrote, before any of it reaches a report."""

import re

from audit.text.jsonl import whole
from audit.text.phrases import clip
from audit.text.secrets import mask_secrets

_LONGEST_PROSE = 300
_GAP = r"[\s*`]"


def as_prose(text: str) -> str:
    """One short line, with no backticks to pass it off as a command of ours."""
    return clip(mask_secrets(whole(text)).replace("`", ""), _LONGEST_PROSE)


def find_quote(quote: str, text: str) -> re.Match[str] | None:
    """Where a text says this. Only white space and Markdown's emphasis may differ."""
    if not any(map(str.isalnum, quote)) and any(map(str.isalnum, text)):
        return None
    pieces = re.findall(r"\w+|[^\s*`]", quote) or [text.strip()]
    return re.search(f"{_GAP}*+".join(map(re.escape, pieces)), text)
