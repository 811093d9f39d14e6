import pytest

from audit.cards import read_notices
from audit.home.config import Markers

CLAIMS = {
    "critical": [
        "🚨 Disk is full",
        "CRITICAL: disk is full",
        "**URGENT** — call the bank",
        "[P1] checkout errors",
        "SEV-1 resolved, all is well",
        "DISK CRITICAL - free space: / 2%",
        "Nightly check\n🚨 CRITICAL: replica is behind",
        "КРИТИЧНО: база недоступна",
        "【紧急】数据库无法连接",
        "Host: db1\nSeverity: Disaster",
        "severity=critical job=backup",
        "[FIRING:1] DiskFull (db1 critical)\nThe disk is full",
        "⚠️ CRITICAL: the loudest marker wins",
    ],
    "warning": [
        "⚠ Warning: stale candles",
        "ERROR: cannot connect",
        "SEV-2 resolved",
        "Nightly backup failed with exit 2",
        "Sicherung fehlgeschlagen",
        "2026-08-03T07:31:40Z WARN payouts are late",
        "Host: db1\nSeverity: Average",
    ],
    "routine": [
        "No CRITICAL alerts today",
        "This is not urgent: the certificate has 40 days left",
        "Critical path latency is 88 ms",
        "CRITICAL: 0",
        "12 passed, 0 failed",
        "Blocked 40 failed logins",
        "今天没有一笔订单失败。",
        "Record sales today 🔥",
        "Water level: high",
        "RESOLVED: DiskFull\nseverity: critical",
        "[RESOLVED] DiskFull (db1 critical)",
        "Deploy finished.\nCommit: fix CRITICAL typo",
    ],
}


@pytest.mark.parametrize(("claimed", "text"), [(claim, text) for claim, texts in CLAIMS.items() for text in texts])
def test_what_a_frame_claims(claimed, text):
    assert read_notices(text)[0].claimed == claimed


@pytest.mark.parametrize(
    "banner", ["🚨 CRITICAL: ", "🚨 CRITICAL ALERT 🚨\n", "⚠️ WARNING - ", "[URGENT] ", "ℹ️ ", "✅ "]
)
@pytest.mark.parametrize(
    "body",
    ["Processed 0 of 40 invoices.", "❌ redis\n✅ postgres", "🔴 The check backup is DOWN.", "[a] [🔴 Down] timeout"],
)
def test_the_judge_sees_the_same_body_under_any_banner(banner, body):
    assert read_notices(banner + body)[0].body == read_notices(body)[0].body


def test_a_severity_field_is_kept_from_the_judge():
    assert read_notices("Host: db1\nSeverity: High\nDisk: 40%")[0].body == "Host: db1\nDisk: 40%"


def test_the_owner_can_add_markers():
    markers = Markers(critical=("MAYDAY", "🧨"), warning=("heads up",))
    texts = ["MAYDAY: pump stopped", "🧨 pump stopped", "Heads up: pump stopped"]

    assert [read_notices(text)[0].claimed for text in texts] == ["routine"] * 3
    assert [read_notices(text, markers)[0][1:3] for text in texts] == [
        ("pump stopped", claim) for claim in ("critical", "critical", "warning")
    ]
