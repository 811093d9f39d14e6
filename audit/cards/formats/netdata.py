"""Netdata. One alarm moves between three states, and its chart tells mounts and devices apart."""

import re

from audit.model.cards import Notice

_HEADLINE = re.compile(
    r"(?P<host>\S+) (?P<state>needs attention|is critical|recovered) - (?P<alarm>.+)\n(?P<chart>[\w-]+\.\S+)"
)


def parse(text: str) -> list[Notice]:
    found = _HEADLINE.match(text)
    if not found:
        return []
    return [
        Notice(
            text,
            text,
            claimed="critical" if found["state"] == "is critical" else "routine",
            format="netdata",
            job=found["alarm"].strip(),
            subject=f"{found['host']} {found['chart']}",
            status="resolved" if found["state"] == "recovered" else "firing",
        )
    ]
