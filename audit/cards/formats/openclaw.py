"""OpenClaw: failure notices and status bubbles. Its cron output has no wrapper to recognise."""

import re

from audit.model.cards import Notice

_FAILURE = re.compile(r'(?:Cron job|Automation) "(?P<job>[^\n]{1,200}?)" failed')

PROGRESS = re.compile(
    r"⚠\ufe0f? [\u2190-\u2bff\U0001f300-\U0001faff]\ufe0f? [A-Z][^\n]{0,300} failed[^\n]*\Z|🧹 Auto-compaction"
)
RESTART = re.compile(r"Gateway restart \S+ (?:ok|skipped)\b|GatewayRestart:")


def parse(text: str) -> list[Notice]:
    failure = _FAILURE.match(text)
    return [Notice(text, text, format="openclaw", job=failure["job"], status="failed")] if failure else []
