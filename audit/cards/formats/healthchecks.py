"""Healthchecks. Only the first line gives the state: the footer is about other checks."""

import re

from audit.model.cards import Notice

_HEADLINE = re.compile(r"The check (?P<check>.+?) is (?:DOWN|(?P<up>now UP))")
_FOOTER = re.compile(r"\n(?:All the other checks|The following checks|\d+ other checks?)")


def parse(text: str) -> list[Notice]:
    found = _HEADLINE.match(text)
    if not found:
        return []
    return [
        Notice(
            text,
            _FOOTER.split(text, maxsplit=1)[0].rstrip(),
            format="healthchecks",
            job=found["check"],
            subject="pings",
            status="resolved" if found["up"] else "firing",
        )
    ]
