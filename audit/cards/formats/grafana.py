"""Grafana alerting. The asterisks around its headings reach the reader as text."""

import re

from audit.cards.formats.labelled import parse_batch
from audit.model.cards import Notice

_HEADING = re.compile(r"^((?:\*\*)?(?:Firing|Resolved)(?:\*\*)?)$", re.MULTILINE)
_ALERT_START = re.compile(r"^(?=Value:)", re.MULTILINE)


def parse(text: str) -> list[Notice]:
    return parse_batch(text, "grafana", _HEADING, _ALERT_START) if "Labels:\n" in text else []
