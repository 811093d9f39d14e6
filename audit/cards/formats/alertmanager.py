"""Prometheus Alertmanager: its default template, and the `[FIRING:n]` title that owners put on their own."""

import re

from audit.cards.formats.labelled import parse_batch
from audit.model.cards import Notice, Status

_HEADING = re.compile(r"^(Alerts (?:Firing|Resolved):|\[(?:FIRING|RESOLVED)(?::\d+)?\].*)$", re.MULTILINE)
_ALERT_START = re.compile(r"^(?=Labels:)", re.MULTILINE)
_TITLE = re.compile(
    r"""\[(?P<state>FIRING|RESOLVED)(?::\d+)?\]\ ?\W{0,4}
    # A rule's name, and not the first word of a sentence: DiskFull, disk_full, or a word with only labels after it.
    (?P<rule>[A-Z][A-Za-z\d]*[a-z][A-Z]\w* | [A-Za-z]+_\w+ | [A-Za-z]\w*(?=\ \(|\ *$))?""",
    re.VERBOSE | re.MULTILINE,
)


def parse(text: str) -> list[Notice]:
    if "Labels:\n" in text and (notices := parse_batch(text, "alertmanager", _HEADING, _ALERT_START)):
        return notices
    title = _TITLE.match(text)
    if not title:
        return []
    body = text.partition("]")[2].strip() or text
    status: Status = "resolved" if title["state"] == "RESOLVED" else "firing"
    return [Notice(text, body, format="alertmanager", job=title["rule"] or "", status=status)]
