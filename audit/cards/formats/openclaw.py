"""OpenClaw: its scheduler's notices and status bubbles. A job's own output has no wrapper to recognise."""

import re

from audit.model.cards import Notice, Status

_NOTICE = re.compile(
    r'(?:Cron job|Automation) "(?P<job>[^\n]{1,200}?)" '
    r"(?P<event>failed|recovered|delivery failed|skipped|was auto-disabled)\b"
)
_EVENTS: dict[str, tuple[Status, str | None]] = {
    "failed": ("failed", None),
    "recovered": ("resolved", None),
    "delivery failed": ("failed", "delivery"),
    "skipped": ("failed", "skipped runs"),
    "was auto-disabled": ("disabled", "auto-disabled"),
}

PROGRESS = re.compile("🧹 Auto-compaction")
TOOL_FAILURE = re.compile(r"⚠\ufe0f? [\u2190-\u2bff\U0001f300-\U0001faff]\ufe0f? [A-Z][^\n]{0,300} failed[^\n]*\Z")
RESTART = re.compile(r'Gateway restart (?:\S+ )?(?:ok|skipped)\b|GatewayRestart:(?!(?s:.*)"status": ?"error")')


def parse(text: str) -> list[Notice]:
    notice = _NOTICE.match(text)
    if not notice:
        return []
    status, subject = _EVENTS[notice["event"]]
    return [Notice(text, text, format="openclaw", job=notice["job"], subject=subject, status=status)]
