"""Findings: named patterns, each with its messages, one plain sentence and one next step. One module per kind."""

from audit.findings import (
    accepted_risk,
    alerted_once,
    bot_loop,
    burst,
    counted,
    duplicate,
    flapping,
    flat_severity,
    gone_quiet,
    muted_alarm,
    silence_leak,
    tool_chatter,
    unanswered,
)
from audit.findings.case import Case
from audit.model.audit import Finding

__all__ = ["Case", "find_all"]

_KINDS = (
    unanswered,
    muted_alarm,
    alerted_once,
    gone_quiet,
    flapping,
    counted,
    flat_severity,
    silence_leak,
    tool_chatter,
    burst,
    duplicate,
    bot_loop,
    accepted_risk,
)


def find_all(case: Case) -> tuple[Finding, ...]:
    """Most harmful first."""
    return tuple(sorted((found for kind in _KINDS for found in kind.find(case)), key=lambda found: -found.harm))
