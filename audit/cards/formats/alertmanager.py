"""Prometheus Alertmanager: its default template, and the `[FIRING:n]` title that owners put on their own."""

import re

from audit.cards.formats.labelled import parse_batch
from audit.model.cards import Notice, Status

_HEADING = re.compile(r"^(Alerts (?:Firing|Resolved):|\[(?:FIRING|RESOLVED)(?::\d+)?\].*)$", re.MULTILINE)
_ALERT_START = re.compile(r"^(?=Labels:)", re.MULTILINE)
_TITLE_START = re.compile(r"^[^\w\n]{0,4}?(?=\[(?:FIRING|RESOLVED)(?::\d+)?\])", re.MULTILINE)
_TITLE = re.compile(
    r"""\[(?P<state>FIRING|RESOLVED)(?::\d+)?\]\ ?\W{0,4}
    # A rule's name, and not the first word of a sentence: DiskFull, disk_full, or a word with only labels after it.
    (?P<rule>[A-Z][A-Za-z\d]*[a-z][A-Z]\w* | [A-Za-z]+_\w+ | [A-Za-z]\w*(?=\ \(|\ *$))?""",
    re.VERBOSE | re.MULTILINE,
)


def parse(text: str) -> list[Notice]:
    if "Labels:\n" in text and (notices := parse_batch(text, "alertmanager", _HEADING, _ALERT_START)):
        return notices
    if not (first := _TITLE.match(text)):
        return []
    # A template may put a title on each alert. None may speak for another rule, or for one in another state.
    alerts = [_titled(it.strip(), title) for it in _TITLE_START.split(text) if (title := _TITLE.match(it))]
    return alerts if len({(it.job, it.status) for it in alerts}) > 1 else [_titled(text, first)]


def _titled(text: str, title: re.Match[str]) -> Notice:
    body = text.partition("]")[2].strip() or text
    status: Status = "resolved" if title["state"] == "RESOLVED" else "firing"
    return Notice(text, body, format="alertmanager", job=title["rule"] or "", status=status)
