"""Zabbix. Its problem id changes with every episode, so the event and the host identify a condition."""

import re

from audit.cards.wording import word
from audit.model.cards import Notice

_HEADLINE = re.compile(r"(?:Problem|(?P<resolved>Resolved)(?: in [^:\n]+)?|Updated problem[^:\n]*): (?P<event>.+)")
_HOST = re.compile(r"^Host: (.*)$", re.MULTILINE)
_BOOKKEEPING = re.compile(r"\n(?:Problem (?:started at|name:)|Original problem ID:).*")


def parse(text: str) -> list[Notice]:
    headline = _HEADLINE.match(text)
    host = _HOST.search(text) if headline else None
    if not (headline and host):
        return []
    return [
        Notice(
            text,
            _BOOKKEEPING.sub("", text),
            format="zabbix",
            job=headline["event"].strip(),
            job_id=word(headline["event"].strip()).template,
            subject=host[1].strip(),
            status="resolved" if headline["resolved"] else "firing",
        )
    ]
