"""Keeping other people's text from acting as markup, a control code or a formula."""

import re

# Control codes, and the marks that reorder the text around them.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|~$&#]|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]|(?<=\w):(?=//)|(?<=www)\.")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_OUR_FIGURE = re.compile(r"(?<=[,·] )(?=\d[\d,]* [A-Za-z])")


def printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def for_browser(text: str) -> str:
    """After a name in Hebrew or Arabic, a browser moves the 5 of "name · 5 cards" away from its noun, unless marked."""
    return printable(_OUR_FIGURE.sub("\u200e", text) if _RIGHT_TO_LEFT.search(text) else text)


def markdown(text: str) -> str:
    """One line that Markdown shows as it stands."""
    return _MARKDOWN.sub(r"\\\g<0>", for_browser(" ".join(text.split())))


def cell(text: str) -> str:
    """A CSV cell that no spreadsheet runs."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith("\t") else text
