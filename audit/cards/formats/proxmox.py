"""Proxmox VE. A backup's success and failure differ by a word or two in a long text."""

import re

from audit.model.cards import Notice

_BACKUP = re.compile(r"vzdump backup status \((?P<host>[^)\n]+)\) ?: backup (?P<outcome>successful|failed)")
_REPLICATION = re.compile(r"Replication Job: '(?P<id>[^'\n]+)' failed")
_PACKAGES = re.compile(r"New software packages available \((?P<host>[^)\n]+)\)")


def parse(text: str) -> list[Notice]:
    if found := _BACKUP.match(text):
        job, subject = f"vzdump on {found['host']}", found["outcome"]
    elif found := _REPLICATION.match(text):
        job, subject = f"replication {found['id']}", "failed"
    elif found := _PACKAGES.match(text):
        job, subject = f"packages on {found['host']}", "available"
    else:
        return []
    failed = subject == "failed"
    return [Notice(text, text, format="proxmox", job=job, subject=subject, status="failed" if failed else None)]
