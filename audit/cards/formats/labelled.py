"""What Alertmanager and Grafana share: firing and resolved sections, each a batch of alerts with labels."""

import re

from audit.cards.wording import word
from audit.model.cards import Notice

_PAIR = re.compile(r"^ ?- (\S+) = (.*)$", re.MULTILINE)
_SCAFFOLD = re.compile(r"^(?:Labels:|Annotations:|(?:Source|Silence|Dashboard|Panel):.*)$\n?", re.MULTILINE)
_RESOLVED = re.compile(r"\W*(?:Alerts )?Resolved", re.IGNORECASE)
_NOT_IDENTITY = ("alertname", "severity", "priority", "uid", "container_id")


def parse_batch(text: str, format: str, heading: re.Pattern[str], alert_start: re.Pattern[str]) -> list[Notice]:
    """`heading` captures a whole section heading; `alert_start` matches, with no width, where each alert begins."""
    _, *sections = heading.split(text)
    return [
        _notice(title, alert.strip(), format)
        for title, section in zip(sections[::2], sections[1::2], strict=True)
        for alert in _alerts(section, alert_start)
    ]


def _alerts(section: str, alert_start: re.Pattern[str]) -> list[str]:
    """An owner's template may say what happened above the labels. That stays with the first alert."""
    lead, *alerts = alert_start.split(section)
    pieces = [lead, *alerts] if "Labels:" in lead or not alerts else [lead + alerts[0], *alerts[1:]]
    return [piece for piece in pieces if "Labels:" in piece]


def _notice(heading: str, alert: str, format: str) -> Notice:
    labels = dict(_PAIR.findall(alert.partition("Annotations:")[0]))
    # A pod's name changes with every restart; the rest of the label set is the alert's identity.
    identity = (
        f"{key}={word(value).template if 'pod' in key or key == 'job_name' else value}"
        for key, value in sorted(labels.items())
        if key not in _NOT_IDENTITY
    )
    return Notice(
        f"{heading}\n{alert}",
        _SCAFFOLD.sub("", alert).strip() or alert,
        format=format,
        job=labels.get("rulename") or labels.get("alertname", ""),
        subject=" ".join([labels.get("alertname", ""), *identity]),
        status="resolved" if _RESOLVED.match(heading) else "firing",
    )
