"""Prometheus Alertmanager: its default template, and the `[FIRING:n]` title that owners put on their own."""

import re

from audit.cards.formats.labelled import parse_batch
from audit.model.cards import Notice, Status

_HEADING = re.compile(r"^(Alerts (?:Firing|Resolved):|\[(?:FIRING|RESOLVED)(?::\d+)?\].*)$", re.MULTILINE)
_ALERT_START = re.compile(r"^(?=Labels:)", re.MULTILINE)
_TITLE = re.compile(r"\[(?P<state>FIRING|RESOLVED)(?::\d+)?\] ?\W{0,4}(?P<rule>[^\W\d][\w.-]*)?")


def parse(text: str) -> list[Notice]:
    if "Labels:\n" in text and (notices := parse_batch(text, "alertmanager", _HEADING, _ALERT_START)):
        return notices
    title = _TITLE.match(text)
    if not title:
        return []
    body = text.partition("]")[2].strip() or text
    status: Status = "resolved" if title["state"] == "RESOLVED" else "firing"
    return [Notice(text, body, format="alertmanager", job=title["rule"] or "", status=status)]
