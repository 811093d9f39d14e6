"""Gatus. It has no severity, so a triggered alert counts as a warning."""

import re

from audit.model.cards import Notice

_HEADLINE = re.compile(r"⛑\ufe0f? \*?Gatus\*?\s+(?P<body>An alert for (?P<endpoint>.+?) has been (?P<state>\w+))")


def parse(text: str) -> list[Notice]:
    found = _HEADLINE.match(text)
    if not found:
        return []
    resolved = found["state"] == "resolved"
    return [
        Notice(
            text,
            text[found.start("body") :],
            claimed="routine" if resolved else "warning",
            format="gatus",
            job=found["endpoint"],
            subject="health",
            status="resolved" if resolved else "firing",
        )
    ]
