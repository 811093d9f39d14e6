import pytest

from audit.cards import formats, read_notices
from audit.cards.formats import silence
from tests.fleet import hermes


def labelled(name="DiskLow", severity="critical", **labels):
    pairs = "".join(
        f" - {key} = {value}\n" for key, value in {"alertname": name, "severity": severity, **labels}.items()
    )
    return f"Labels:\n{pairs}Annotations:\n - summary = Disk is nearly full\nSource: http://prom.example/graph\n"


def zabbix(headline, host="db-01", problem=71):
    return f"{headline}\nHost: {host}\nSeverity: High\nOriginal problem ID: {problem}"


def identity(text):
    (notice,) = read_notices(text)
    return notice.format, notice.job_id or notice.job, notice.subject


# Format: a firing card, its recovery, and a card about something else.
ALERTS = {
    "alertmanager": (
        "Alerts Firing:\n" + labelled(pod="cart-7d9f8b6c54-x2k9p"),
        "Alerts Resolved:\n" + labelled(pod="cart-7d9f8b6c54-bq4zt", severity="warning"),
        "Alerts Firing:\n" + labelled(pod="search-7d9f8b6c54-x2k9p"),
    ),
    "grafana": (
        "**Firing**\n\nValue: B=93\n" + labelled(mountpoint="/"),
        "**Resolved**\n\nValue: [no value]\n" + labelled(mountpoint="/"),
        "**Firing**\n\nValue: B=93\n" + labelled(mountpoint="/var"),
    ),
    "uptime-kuma": ("[Shop] [🔴 Down] timeout", "[Shop] [✅ Up] 200 - OK", "[Shop staging] [🔴 Down] timeout"),
    "zabbix": (
        zabbix("Problem: Load is 9.1"),
        zabbix("Resolved in 4m 2s: Load is 8.7", problem=72),
        zabbix("Problem: Load is 9.1", host="db-02"),
    ),
    "netdata": (
        "🔴 nas is critical - disk space usage\ndisk_space._home\nUsed = 98%",
        "✅ nas recovered - disk space usage\ndisk_space._home\nUsed",
        "⚠️ nas needs attention - disk space usage\ndisk_space._srv\nUsed = 85%",
    ),
    "healthchecks": (
        "🔴 The check db-dump is DOWN.\nLast Ping: Success",
        "🟢 The check db-dump is now UP.\n\nThe following checks are still down:\n• media",
        "🔴 The check media is DOWN.",
    ),
    "gatus": (
        "⛑ Gatus\nAn alert for core/auth has been triggered:\n✅ - [CONNECTED]",
        "⛑ Gatus\nAn alert for core/auth has been resolved:",
        "⛑ Gatus\nAn alert for core/search has been triggered:",
    ),
}


@pytest.mark.parametrize("format", ALERTS)
def test_a_recovery_shares_its_alerts_identity_and_another_subject_does_not(format):
    firing, recovery, other = ALERTS[format]
    assert identity(firing)[0] == format
    assert identity(firing) == identity(recovery) != identity(other)
    assert [read_notices(text)[0].status for text in ALERTS[format]] == ["firing", "resolved", "firing"]


def test_a_batch_is_one_notice_for_each_alert():
    text = f"Alerts Firing:\n{labelled(instance='a')}{labelled(instance='b')}Alerts Resolved:\n{labelled(instance='c')}"
    assert [(it.subject, it.status, it.claimed) for it in read_notices(text)] == [
        ("DiskLow instance=a", "firing", "critical"),
        ("DiskLow instance=b", "firing", "critical"),
        ("DiskLow instance=c", "resolved", "routine"),
    ]


@pytest.mark.parametrize(
    ("text", "job", "status"),
    [
        ("[FIRING:2] HighErrorRate (prod edge-1)", "HighErrorRate", "firing"),
        ("[RESOLVED] Watchdog\nIt works.", "Watchdog", "resolved"),
        ("[FIRING:1] Memory is nearly exhausted", "", "firing"),
        ("⚠️ Cron 'feed' failed: provider timeout. Try later.", "feed", "failed"),
        ('Cron job "digest" failed 3 times\nLast error: 401', "digest", "failed"),
        ("vzdump backup status (pve1): backup failed\nDetails", "vzdump on pve1", "failed"),
        ("vzdump backup status (pve1): backup successful\nDetails", "vzdump on pve1", None),
        ("Watchtower updates on dock1\n9 Scanned, 1 Updated, 0 Failed", "Watchtower updates on dock1", None),
        ("❌ Binance: Exiting SOL/USDT (#12)\nProfit: -1.2%", "trades", None),
        ("❌ Build #7 of acme/shop failure.\n\n📝 Commit by ana on main:\nTidy", "acme/shop main", "failed"),
    ],
)
def test_job_and_status(text, job, status):
    (notice,) = read_notices(text)
    assert (notice.job, notice.status) == (job, status)


def test_wrappers_footers_and_commit_messages_are_not_the_body():
    assert read_notices(hermes("digest", "Four new mails."))[0].body == "Four new mails."
    assert "media" not in read_notices(ALERTS["healthchecks"][1])[0].body
    build = "✅ Build #8 of acme/shop success.\n\n📝 Commit by ana on main:\nFix the outage"
    assert "outage" not in read_notices(build)[0].body


def test_an_unknown_bot_is_read_all_the_same():
    (notice,) = read_notices("Problem: the printer is out of paper")
    assert (notice.format, notice.body) == (None, "Problem: the printer is out of paper")


@pytest.mark.parametrize(
    ("text", "progress"),
    [
        ('💻 terminal: "grep CRITICAL app.log"\n🔍 web_search... (×2)', True),
        ("⏳ Working — 3 min — iteration 4/90, terminal", True),
        ("💾 Memory usage is at 97%", False),
        ("⚠️ Command Approval Required", False),
    ],
)
def test_progress_bubbles(text, progress):
    assert formats.is_progress(text) == progress


@pytest.mark.parametrize(
    ("text", "leak"),
    [("Replying [SILENT].", True), ("[NO_NEW_TENDERS]", True), ("BACKUP_FAILED", False), ("The fan is silent.", False)],
)
def test_silence_tokens(text, leak):
    assert silence.holds_token(text) == leak
