"""Zabbix. Its problem id changes with every episode, so the event and the host identify a condition."""

import re

from audit.cards.wording import word
from audit.model.cards import Notice

_HEADLINE = re.compile(r"(?:Problem|(?P<resolved>Resolved)(?: in [^:\n]+)?|Updated problem[^:\n]*): (?P<event>.+)")
_HOST = re.compile(r"^Host: (.*)$", re.MULTILINE)
_UPDATE = re.compile(r"^Current problem status is (?:(?P<resolved>RESOLVED|OK)|PROBLEM)\b", re.MULTILINE)
"""A comment or an acknowledgement. It names the event and not the host."""
_BOOKKEEPING = re.compile(r"\n(?:Problem (?:started at|name:)|Original problem ID:).*")


def parse(text: str) -> list[Notice]:
    headline = _HEADLINE.match(text)
    if not headline:
        return []
    host, update = _HOST.search(text), _UPDATE.search(text)
    if not (host or update):
        return []
    return [
        Notice(
            text,
            _BOOKKEEPING.sub("", text),
            format="zabbix",
            job=headline["event"].strip(),
            job_id=word(headline["event"].strip()).template,
            subject=host[1].strip() if host else "",
            status="resolved" if headline["resolved"] or (update and update["resolved"]) else "firing",
        )
    ]
