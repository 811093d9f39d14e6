"""The default shapes of known senders, one module each. They are hints: a card that fits none is still read.

Each `parse` gets a message without its leading banner and returns its notices, or nothing if it is not that shape.
"""

from audit.cards.formats import (
    alertmanager,
    ci,
    forum_audit,
    freqtrade,
    gatus,
    grafana,
    healthchecks,
    hermes,
    netdata,
    openclaw,
    proxmox,
    uptime_kuma,
    watchtower,
    zabbix,
)
from audit.model.cards import Card, Notice

_PARSERS = (
    hermes.parse,
    forum_audit.parse,
    openclaw.parse,
    grafana.parse,
    alertmanager.parse,
    uptime_kuma.parse,
    zabbix.parse,
    netdata.parse,
    healthchecks.parse,
    gatus.parse,
    watchtower.parse,
    proxmox.parse,
    freqtrade.parse,
    ci.parse,
)


def parse(text: str) -> list[Notice]:
    for parser in _PARSERS:
        if notices := parser(text):
            return notices
    return []


def is_progress(text: str) -> bool:
    """Whether a message is one of an agent runtime's own status bubbles."""
    return bool(hermes.PROGRESS.match(text) or openclaw.PROGRESS.match(text))


def is_tool_failure(text: str) -> bool:
    """Whether a message says that an agent's tool call failed. From an unattended job, it may be all that is said."""
    return bool(openclaw.TOOL_FAILURE.match(text))


def is_failed_run(card: Card) -> bool:
    """Whether a runtime says that a whole run failed. A job's own "failed" may be about one of many things."""
    return card.wording.status == "failed" and (card.source.format == "openclaw" or hermes.is_failed_run(card.body))


def is_restart(text: str) -> bool:
    """Whether a message is a runtime's restart notice: chatter alone, a crash loop in numbers."""
    return "Gateway" in text and bool(hermes.RESTART.match(text) or openclaw.RESTART.match(text))
