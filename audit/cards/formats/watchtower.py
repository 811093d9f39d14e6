"""Watchtower. Its log lines carry no level and it sends no recovery, so the judge must tell good runs from bad."""

import re

from audit.model.cards import Notice

_TITLE = re.compile(r"Watchtower updates on \S+")


def parse(text: str) -> list[Notice]:
    title = _TITLE.match(text)
    return [Notice(text, text, format="watchtower", job=title[0])] if title else []
