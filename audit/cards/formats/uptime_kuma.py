"""Uptime Kuma. The error text can change within one outage, so only the monitor's name identifies it."""

import re

from audit.model.cards import Notice, Status

_STATE = re.compile(r"\[(?P<monitor>[^\n]{1,200}?)\] \[(?:🔴 Down|(?P<up>✅ Up))\]")
_CERTIFICATE = re.compile(r"\[(?P<monitor>[^\n]{1,200}?)\] ?\[[^\]\n]*\] [^\n]*?certificate (?P<name>.*?) will")
_DOMAIN = re.compile(r"Domain name (?P<name>\S+) will expire in")


def parse(text: str) -> list[Notice]:
    if not text.startswith(("[", "Domain name")):
        return []
    notice = Notice(text, text, format="uptime-kuma")
    if found := _STATE.match(text):
        status: Status = "resolved" if found["up"] else "firing"
        return [notice._replace(job=found["monitor"], subject="availability", status=status)]
    if found := _CERTIFICATE.match(text):
        return [notice._replace(job=found["monitor"], subject=f"certificate {found['name']}")]
    if found := _DOMAIN.match(text):
        return [notice._replace(job=found["name"], subject="domain")]
    return []
