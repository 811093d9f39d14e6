"""Advice for a command line, in the words of the chat. A whole command is for the computer, and stays."""

import re

from audit.home.workspace import QUOTE, Workspace

_ON_A_PHONE = {
    r" with --text(?=\.)": "",
    r" (?:Log in and drop|Run the command without) --offline\.": "",
    r", and `--offline` works from it": "",
    r"`forum-audit ask`(?: alone)?": "/now",
    r"`forum-audit volume --owner NAME`": "/volume NAME",
    r"(?<=with )--month": "/review",
    r"(?<=with )--room": "/volume",
    r"(?<=[:;] )--room": "/volume",
    r"use --chat .+?, or (?=name one of its rooms)": "",
    r" For all of its forum: --chat .+": "",
    r" To undo: forum-audit .+": "",  # there is a button for it
    r"; --json lists them": "",
    r" If you have read them all, give the same ruling again with --all\.": "",
}
_QUOTE_OR_ADVICE = re.compile("|".join(f"({it})" for it in (QUOTE, *_ON_A_PHONE)))


def for_phone(workspace: Workspace, text: str) -> str:
    """For our own sentences, whose commands must also reach this home. Quotes stay."""
    return workspace.addressed(_QUOTE_OR_ADVICE.sub(_reworded, text))


def _reworded(found: re.Match[str]) -> str:
    return [found[0], *_ON_A_PHONE.values()][(found.lastindex or 1) - 1]
